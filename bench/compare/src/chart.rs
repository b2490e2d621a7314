//! The figures as an SVG chart: the mean speeds as bars, then each workload's speed and peak memory.
//!
//! It paints its own background, so it is legible whatever the page's. A colour stands for a language, and
//! a hollow mark for its plainer mode.

use crate::contender::Contender::{self, *};
use crate::results::{MEGABYTES, MILLISECONDS, Results, Row, geometric_mean};
use crate::tables::rounded;

const WIDTH: f64 = 880.0;
/// Where the labels end and the plots begin.
const LEFT: f64 = 150.0;
const LINE: f64 = 20.0;
const STYLE: &str = "
svg { font: 13px system-ui, sans-serif }
text { fill: #1f2328 }
.title { font-size: 15px; font-weight: 600 }
.note { font-size: 12px; opacity: 0.8 }
.label { text-anchor: end }
.tick { font-size: 12px; text-anchor: middle }
.paper { fill: #ffffff }
.band { fill: #f3f5f7 }
.grid { stroke: #d8dee4 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .paper { fill: #14181e }
  .band { fill: #1d232b }
  .grid { stroke: #39414b }
}
";

/// The chart of a complete run.
pub fn draw(results: &Results) -> String {
    let mut chart = Chart::default();
    let contenders: Vec<_> = Contender::all().iter().copied().filter(|&it| it != Rust).collect();
    let rows = &results.main.rows;
    // Each is compared with LuaJIT at the size at which it ran.
    let speed = |index: usize, contender: Contender| {
        let table = if contender.is_slow() { &results.reduced } else { &results.main };
        table.rows[index].ratio(MILLISECONDS, &[Luajit], contender)
    };

    let title = format!("Speed in the geometric mean of {} workloads (LuaJIT = 1)", rows.len());
    chart.text("title", 20.0, 26.0, &title);
    let mean = |it| Some((it, geometric_mean((0..rows.len()).map(|index| speed(index, it)))?));
    let bottom = chart.bars(54.0, contenders.iter().copied().filter_map(mean).collect());

    let top = bottom + 64.0;
    for (index, row) in rows.iter().enumerate() {
        let y = top + LINE * index as f64;
        if index % 2 == 0 {
            chart.rectangle("class='band'", 20.0, y, WIDTH - 40.0, LINE);
        }
        chart.text("label", LEFT - 30.0, y, &row.name);
    }
    let title = "Speed on each (LuaJIT = 1)";
    chart.dots(title, [LEFT, 570.0], top, rows, &contenders, speed);
    chart.rectangle(
        "class='paper'",
        584.0,
        top + LINE * 0.5 * (rows.len() - 1) as f64,
        22.0,
        LINE * rows.len() as f64,
    );
    let title = "Peak memory in MB";
    let memory = |index: usize, it| rows[index].best(MEGABYTES, &[it]);
    chart.dots(title, [620.0, WIDTH - 34.0], top, rows, &contenders, memory);

    let height = top + LINE * rows.len() as f64 + 24.0;
    let note = "* Rhai ran about a twentieth of each workload, and is compared with LuaJIT at that size. \
                The two lower scales are logarithmic.";
    chart.text("note", 20.0, height - 18.0, note);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' \
         viewBox='0 0 {WIDTH} {height}' role='img'>\n\
         <title>The speed and peak memory of Symbel and its peers</title>\n<style>{STYLE}</style>\n\
         <rect class='paper' width='100%' height='100%' rx='8'/>\n{}\n</svg>\n",
        chart.elements.join("\n")
    )
}

#[derive(Default)]
struct Chart {
    elements: Vec<String>,
}

impl Chart {
    /// Draws the bars, which are the legend too, and gives the place of the line after them.
    fn bars(&mut self, top: f64, mut bars: Vec<(Contender, f64)>) -> f64 {
        bars.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut y = top;
        for &(contender, speed) in &bars {
            let length = speed / bars[0].1 * (WIDTH - LEFT - 70.0);
            let star = if contender.is_slow() { "*" } else { "" };
            self.text("label", LEFT - 30.0, y, &format!("{}{star}", contender.title()));
            self.mark(contender, LEFT - 15.0, y);
            self.rectangle(&format!("fill='{}'", colour(contender)), LEFT, y, length, LINE - 6.0);
            self.text("figure", LEFT + length + 6.0, y, &rounded(speed));
            y += LINE;
        }
        y
    }

    /// Draws a mark for each figure, on a logarithmic scale that just holds them all.
    fn dots(
        &mut self,
        title: &str,
        [left, right]: [f64; 2],
        top: f64,
        rows: &[Row],
        contenders: &[Contender],
        figure: impl Fn(usize, Contender) -> Option<f64>,
    ) {
        // Symbel comes last, so that nothing hides it.
        let pairs =
            (0..rows.len()).flat_map(|row| contenders.iter().rev().map(move |&it| (row, it)));
        let marks: Vec<_> =
            pairs.filter_map(|(row, it)| Some((row, it, figure(row, it)?))).collect();
        let low = marks.iter().map(|mark| mark.2).fold(f64::MAX, f64::min) / 1.1;
        let high = marks.iter().map(|mark| mark.2).fold(0.0, f64::max) * 1.1;
        let x = |figure: f64| left + (figure / low).ln() / (high / low).ln() * (right - left);

        self.text("title", left, top - 44.0, title);
        let ticks =
            [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0];
        for tick in ticks.into_iter().filter(|tick| (low..high).contains(tick)) {
            let (x, y, length) = (x(tick), top - LINE / 2.0, LINE * rows.len() as f64);
            self.elements.push(format!("<path class='grid' d='M{x:.1} {y}v{length}'/>"));
            self.text("tick", x, top - LINE, &tick.to_string());
        }
        for (row, contender, figure) in marks {
            self.mark(contender, x(figure), top + LINE * row as f64);
        }
    }

    /// The languages differ in shape too, for readers who cannot tell their colours apart.
    fn mark(&mut self, contender: Contender, x: f64, y: f64) {
        let outline = match contender {
            Native | Interp => "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0",
            Luajit | LuajitOff => "m-3.5 -3.5h7v7h-7",
            Luau | LuauInterp => "m0 -5l5 5l-5 5l-5 -5",
            Lua54 => "m0 -4.5l4.5 8h-9",
            Rhai | RhaiGrain | Rust => "m0 4.5l4.5 -8h-9",
        };
        let colour = colour(contender);
        let fill = if contender.is_compiled() { colour } else { "none" };
        self.elements.push(format!(
            "<path d='M{x:.1} {y}{outline}z' fill='{fill}' stroke='{colour}' stroke-width='1.6'/>"
        ));
    }

    /// Here and in `text`, `y` is the middle.
    fn rectangle(&mut self, paint: &str, x: f64, y: f64, width: f64, height: f64) {
        let y = y - height / 2.0;
        self.elements
            .push(format!("<rect {paint} x='{x}' y='{y}' width='{width:.1}' height='{height}'/>"));
    }

    fn text(&mut self, class: &str, x: f64, y: f64, text: &str) {
        self.elements
            .push(format!("<text class='{class}' x='{x:.1}' y='{y}' dy='.35em'>{text}</text>"));
    }
}

fn colour(contender: Contender) -> &'static str {
    match contender {
        Native | Interp => "#2f81f7",
        Luajit | LuajitOff => "#d9730d",
        Luau | LuauInterp => "#1f9e6e",
        Lua54 => "#c061cb",
        Rhai | RhaiGrain | Rust => "#848d97",
    }
}
