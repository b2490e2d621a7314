//! Draws a tree of calls as SVG: each call is a bar as wide as its time, below its caller.

use std::fmt::Write;

use html_escape::encode_text;

use super::place::{Frame, Origin};
use super::tree::Tree;

const WIDTH: f64 = 1200.0;
const ROW_HEIGHT: usize = 20;
/// Of the 12-pixel monospace font.
const LETTER_WIDTH: f64 = 7.3;
const NARROWEST_BAR: f64 = 0.2;

pub fn draw(tree: &Tree) -> String {
    let (mut bars, mut rows) = (String::new(), 1);
    let mut pending = vec![(0, 0.0, 1)];
    while let Some((node, mut x, row)) = pending.pop() {
        for (&frame, &child) in &tree.nodes[node].children {
            let (frame, time) = (&tree.frames[frame], tree.nodes[child].time);
            let (width, y) = (WIDTH * tree.share(time), row * ROW_HEIGHT);
            if width < NARROWEST_BAR {
                continue;
            }
            let (percent, millis) = (100.0 * tree.share(time), time.as_millis());
            let title = format!("{} {}: {percent:.1}%, {millis} ms", frame.name, frame.source());
            let _ = writeln!(
                bars,
                "<g><title>{}</title><rect x='{x:.1}' y='{y}' width='{width:.1}' height='{ROW_HEIGHT}' \
                 fill='{}'/><text x='{:.1}' y='{}'>{}</text></g>",
                xml_text(&title),
                colour(frame),
                x + 4.0,
                y + 14,
                xml_text(&label(&frame.name, width)),
            );
            pending.push((child, x, row + 1));
            (x, rows) = (x + width, rows.max(row + 1));
        }
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {}' font-family='monospace' \
         font-size='12' preserveAspectRatio='xMinYMin' style='background: white'>\n\
         <style>rect {{ stroke: white; stroke-width: .5 }} g:hover rect {{ stroke: black }}</style>\n\
         <text x='4' y='14'>{}; blue is the built-in library; point at a bar for its time</text>\n\
         {bars}</svg>\n",
        rows * ROW_HEIGHT,
        tree.summary(),
    )
}

/// XML has no way to write most control characters.
fn xml_text(text: &str) -> String {
    encode_text(text).replace(char::is_control, " ")
}

fn label(name: &str, width: f64) -> String {
    match ((width - 6.0) / LETTER_WIDTH) as usize {
        room if name.chars().count() <= room => name.to_owned(),
        0..3 => String::new(),
        room => name.chars().take(room - 1).chain(['…']).collect(),
    }
}

/// The same for a function in every graph, so that two are easy to compare.
fn colour(frame: &Frame) -> String {
    let shade = frame.name.bytes().fold(0, |shade, byte| (shade * 31 + u32::from(byte)) % 41);
    let hue = if frame.origin == Origin::Library { 180 } else { 8 } + shade;
    format!("hsl({hue}, 80%, 70%)")
}
