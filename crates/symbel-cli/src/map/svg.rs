//! The picture of a map.

use std::collections::HashSet;

use html_escape::encode_safe;

use super::{Cell, Exit, World, layout};

type Point = (i32, i32);

const BOX: Point = (132, 56);
/// From one cell to the next.
const PITCH: Point = (196, 116);
const MARGIN: i32 = 56;
const HEADER: i32 = 44;
const MIN_WIDTH: i32 = 640;
const LINE_HEIGHT: i32 = 15;
const TITLE_COLUMNS: usize = 17;
const TITLE_LINES: usize = 3;

const PAPER: &str = "#faf6ec";
const INK: &str = "#33302a";
const PATH: &str = "#7d7462";
const ACCENT: &str = "#1f7a6d";
const WARNING: &str = "#c0392b";

/// The world as an SVG document.
pub fn draw(world: &World) -> String {
    let cells = layout::arrange(world);
    let centres: Vec<Point> = cells.iter().copied().map(centre).collect();
    let taken = cells.into_iter().collect();
    let far = centres.iter().fold((0, 0), |a, b| (b.0.max(a.0), b.1.max(a.1)));
    let width = (far.0 + BOX.0 / 2 + MARGIN).max(MIN_WIDTH);
    let mut y = far.1 + BOX.1 / 2 + MARGIN;

    let mut body = text((MARGIN, MARGIN), 24, INK, "start", &world.title);
    for (from, exit) in world.exits() {
        let back = world.way_back(from, exit);
        let is_pair = back.and_then(|back| world.way_back(exit.to, back));
        // A passage is drawn once, from its earlier room.
        if from <= exit.to || !is_pair.is_some_and(|forth| std::ptr::eq(forth, exit)) {
            body += &passage(centres[from], centres[exit.to], exit, back, &taken);
        }
    }
    for (index, &at) in centres.iter().enumerate() {
        body += &room(world, index, at);
    }
    let key = "green: start · shaded: dark · square: door · dashes: not by the compass";
    for (index, line) in std::iter::once(key.to_owned()).chain(world.report()).enumerate() {
        body += &text((MARGIN, y), 12, if index < 2 { PATH } else { WARNING }, "start", &line);
        y += 18;
    }
    let height = y + MARGIN / 2;
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Georgia, serif">
<title>{}</title>
<marker id="arrow" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L10 5L0 10z" fill="{WARNING}"/></marker>
<rect width="{width}" height="{height}" fill="{PAPER}"/>
{body}</svg>
"#,
        escape(&world.title)
    )
}

fn centre(cell: Cell) -> Point {
    (MARGIN + BOX.0 / 2 + cell.0 * PITCH.0, MARGIN + HEADER + BOX.1 / 2 + cell.1 * PITCH.1)
}

fn room(world: &World, index: usize, at: Point) -> String {
    let room = &world.rooms[index];
    let (fill, ink) = if room.is_dark { ("#4a4655", "#ffffff") } else { ("#ffffff", INK) };
    let outline = if index == world.start {
        format!(r#"stroke="{ACCENT}" stroke-width="4""#)
    } else if room.is_reachable {
        format!(r#"stroke="{INK}" stroke-width="1.5""#)
    } else {
        format!(r#"stroke="{WARNING}" stroke-width="2" stroke-dasharray="6 4""#)
    };
    let (x, y, (width, height)) = (at.0 - BOX.0 / 2, at.1 - BOX.1 / 2, BOX);
    let mut drawn = format!(
        r#"<g><title>{}</title><rect x="{x}" y="{y}" width="{width}" height="{height}" rx="8" fill="{fill}" {outline}/>"#,
        escape(&room.title)
    );
    let mut lines = textwrap::wrap(&room.title, TITLE_COLUMNS);
    if lines.len() > TITLE_LINES {
        lines.truncate(TITLE_LINES);
        lines[TITLE_LINES - 1] += "…";
    }
    let top = at.1 + 4 - (lines.len() as i32 - 1) * LINE_HEIGHT / 2;
    for (row, line) in (0..).zip(&lines) {
        drawn += &text((at.0, top + row * LINE_HEIGHT), 13, ink, "middle", line);
    }
    drawn + "</g>\n"
}

/// A curve that leaves each room on the side that its exit names.
fn passage(
    from: Point,
    to: Point,
    exit: &Exit,
    back: Option<&Exit>,
    taken: &HashSet<Cell>,
) -> String {
    let side = |exit: Option<&Exit>, from: Point, to: Point| match exit {
        Some(exit) if exit.step != (0, 0) => exit.step,
        _ if from == to => (1, -1),
        Some(exit) if exit.way == "up" => ((to.0 - from.0).signum(), -1),
        Some(exit) if exit.way == "down" => ((to.0 - from.0).signum(), 1),
        _ => ((to.0 - from.0).signum(), (to.1 - from.1).signum()),
    };
    let port = |at: Point, side: Cell| {
        // A rounded corner lies a little inside the box.
        let inset = if side.0 != 0 && side.1 != 0 { 3 } else { 0 };
        let edge = (at.0 + side.0 * (BOX.0 / 2 - inset), at.1 + side.1 * (BOX.1 / 2 - inset));
        (edge, (edge.0 + side.0 * 30, edge.1 + side.1 * 28))
    };
    let (a, b) = port(from, side(Some(exit), from, to));
    let (d, c) = port(to, side(back.filter(|_| from != to), to, from));
    let curve = detour([a, b, c, d], taken);
    let middle = along(curve, 0.5);

    let dashes = if exit.step == (0, 0) { r#" stroke-dasharray="5 4""# } else { "" };
    let (colour, arrow) = match back {
        Some(_) => (PATH, ""),
        None => (WARNING, r#" marker-end="url(#arrow)""#),
    };
    let [a_, b_, c_, d_] = curve.map(|(x, y)| format!("{x} {y}"));
    let mut drawn = format!(
        r#"<path d="M{a_}C{b_} {c_} {d_}" fill="none" stroke="{colour}" stroke-width="2"{dashes}{arrow}/>"#
    );
    if !exit.door.is_empty() {
        let (x, y, door) = (middle.0 - 5, middle.1 - 5, escape(&exit.door));
        drawn += &format!(
            r#"<rect x="{x}" y="{y}" width="10" height="10" fill="{PAPER}" stroke="{INK}" stroke-width="2"><title>{door}</title></rect>"#
        );
    }
    for (exit, edge, outward) in [(Some(exit), a, b), (back, d, c)] {
        let Some(exit) = exit.filter(|exit| exit.step == (0, 0)) else { continue };
        let (x, y, anchor) = match ((outward.0 - edge.0).signum(), (outward.1 - edge.1).signum()) {
            (0, 1) => (6, 14, "start"),
            (-1, 0) => (-6, -6, "end"),
            (0, _) | (_, 0) => (6, -6, "start"),
            (-1, _) => (-14, 4, "end"),
            _ => (14, 4, "start"),
        };
        drawn += &text((edge.0 + x, edge.1 + y), 11, ACCENT, anchor, &exit.way);
    }
    drawn + "\n"
}

/// The curve, bent as little as will keep it clear of the rooms, or of most of them.
fn detour([a, b, c, d]: [Point; 4], taken: &HashSet<Cell>) -> [Point; 4] {
    const SAMPLES: u8 = 32;
    let origin = centre((0, 0));
    let is_covered = |&(x, y): &Point| {
        let (x, y) = (x - origin.0 + PITCH.0 / 2, y - origin.1 + PITCH.1 / 2);
        let cell = (x.div_euclid(PITCH.0), y.div_euclid(PITCH.1));
        let off = (x.rem_euclid(PITCH.0) - PITCH.0 / 2, y.rem_euclid(PITCH.1) - PITCH.1 / 2);
        taken.contains(&cell) && off.0.abs() < BOX.0 / 2 + 8 && off.1.abs() < BOX.1 / 2 + 8
    };
    let hidden = |curve: &[Point; 4]| {
        let points = (3..SAMPLES - 2).map(|i| along(*curve, f32::from(i) / f32::from(SAMPLES)));
        points.filter(is_covered).count()
    };
    let shifts =
        [0, 40, -40, 80, -80, 130, -130, 200, -200].into_iter().flat_map(|n| [(0, n), (n, 0)]);
    let curves = shifts.map(|(x, y)| [a, (b.0 + x, b.1 + y), (c.0 + x, c.1 + y), d]);
    curves.min_by_key(hidden).expect("there are shifts")
}

/// A point of a cubic Bézier curve.
fn along(curve: [Point; 4], t: f32) -> Point {
    let u = 1.0 - t;
    let weights = [u * u * u, 3.0 * u * u * t, 3.0 * u * t * t, t * t * t];
    let mix = |axis: fn(Point) -> i32| {
        curve
            .into_iter()
            .zip(weights)
            .map(|(point, weight)| axis(point) as f32 * weight)
            .sum::<f32>()
    };
    (mix(|point| point.0).round() as i32, mix(|point| point.1).round() as i32)
}

fn text((x, y): Point, size: i32, colour: &str, anchor: &str, content: &str) -> String {
    let content = escape(content);
    format!(
        r#"<text x="{x}" y="{y}" font-size="{size}" fill="{colour}" text-anchor="{anchor}">{content}</text>"#
    )
}

/// XML has no way to write control characters, or the last two of the basic plane.
fn escape(content: &str) -> String {
    let is_unwritable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    encode_safe(&content.replace(is_unwritable, " ")).into_owned()
}
