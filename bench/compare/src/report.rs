//! Prints the samples and their ratios as Markdown tables.

use crate::contender::Contender::{
    self, Interp, Luajit, LuajitOff, Luau, LuauInterp, Native, Rust,
};
use crate::{Row, Sample};

/// A column of the second table: the best figure of `peers`, divided by that of `subject`.
struct Ratio {
    title: &'static str,
    subject: Contender,
    peers: &'static [Contender],
    figure: fn(Sample) -> f64,
}

const TIME: fn(Sample) -> f64 = |sample| sample.seconds;
const MEMORY: fn(Sample) -> f64 = |sample| sample.peak_bytes as f64;
const ALL_PEERS: &[Contender] = &[Luajit, Luau, LuajitOff, LuauInterp];
const RATIOS: [Ratio; 5] = [
    Ratio { title: "native, times the best peer", subject: Native, peers: ALL_PEERS, figure: TIME },
    Ratio {
        title: "interp, times the best interpreter",
        subject: Interp,
        peers: &[LuajitOff, LuauInterp],
        figure: TIME,
    },
    Ratio { title: "Rust, times the best peer", subject: Rust, peers: ALL_PEERS, figure: TIME },
    Ratio {
        title: "LuaJIT's peak memory / native's",
        subject: Native,
        peers: &[Luajit],
        figure: MEMORY,
    },
    Ratio {
        title: "LuaJIT's peak memory / interp's",
        subject: Interp,
        peers: &[Luajit],
        figure: MEMORY,
    },
];

impl Row {
    fn sample(&self, contender: Contender) -> Option<Sample> {
        self.samples.iter().find(|entry| entry.0 == contender).map(|entry| entry.1)
    }
}

impl Ratio {
    fn of(&self, row: &Row) -> Option<f64> {
        let best = self
            .peers
            .iter()
            .filter_map(|&peer| row.sample(peer))
            .map(self.figure)
            .reduce(f64::min)?;
        Some(best / (self.figure)(row.sample(self.subject)?))
    }

    fn geometric_mean(&self, rows: &[Row]) -> Option<f64> {
        let logs: Vec<f64> = rows.iter().filter_map(|row| self.of(row)).map(f64::ln).collect();
        (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }
}

pub fn print(contenders: &[Contender], rows: &[Row]) {
    let milliseconds =
        |row: &Row, contender| row.sample(contender).map(|sample| sample.seconds * 1e3);
    let times = rows
        .iter()
        .map(|row| (&row.name[..], contenders.iter().map(|&c| milliseconds(row, c)).collect()));
    print_table("ms", contenders.iter().map(|contender| contender.title()).collect(), times, 1);

    let ratios: Vec<&Ratio> =
        RATIOS.iter().filter(|ratio| ratio.geometric_mean(rows).is_some()).collect();
    if !ratios.is_empty() {
        let lines = rows
            .iter()
            .map(|row| (&row.name[..], ratios.iter().map(|ratio| ratio.of(row)).collect()));
        let means =
            ("geometric mean", ratios.iter().map(|ratio| ratio.geometric_mean(rows)).collect());
        println!();
        print_table(
            "ratio",
            ratios.iter().map(|ratio| ratio.title).collect(),
            lines.chain([means]),
            2,
        );
    }
}

fn print_table<'a>(
    corner: &str,
    titles: Vec<&str>,
    lines: impl Iterator<Item = (&'a str, Vec<Option<f64>>)>,
    decimals: usize,
) {
    let print_line = |first: &str, cell: &dyn Fn(usize) -> String| {
        let cells = titles
            .iter()
            .enumerate()
            .map(|(column, title)| format!(" {:>1$} |", cell(column), title.len().max(6)));
        println!("| {first:<14} |{}", cells.collect::<String>());
    };
    print_line(corner, &|column| titles[column].to_owned());
    print_line("---", &|_| "--:".to_owned());
    for (name, figures) in lines {
        print_line(name, &|column| {
            figures[column].map_or_else(String::new, |figure| format!("{figure:.decimals$}"))
        });
    }
}
