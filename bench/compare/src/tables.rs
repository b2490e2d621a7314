//! The figures as Markdown tables.

use crate::contender::Contender::{
    self, Interp, Luajit, LuajitOff, Luau, LuauInterp, Native, Rhai, RhaiGrain, Rust,
};
use crate::results::{Figure, MEGABYTES, MILLISECONDS, Results, Row, Table, geometric_mean};

const PEERS: &[Contender] = &[Luajit, Luau, LuajitOff, LuauInterp];
const INTERPRETERS: &[Contender] = &[LuajitOff, LuauInterp];
const RHAIS: &[Contender] = &[Rhai, RhaiGrain];

/// A title, and the figure of each row that has one.
struct Column(&'static str, Box<OfRow>);
type OfRow = dyn Fn(&Row) -> Option<f64>;

/// The generated parts of the page, by name. A part that nothing was measured for is empty.
pub fn parts(results: &Results) -> [(&'static str, String); 5] {
    let Results { main, reduced, .. } = results;
    let speeds = || {
        [
            ratio("native ratio", MILLISECONDS, PEERS, Native),
            ratio("interp ratio", MILLISECONDS, INTERPRETERS, Interp),
        ]
    };
    let memories = [
        ratio("native / LuaJIT", MEGABYTES, &[Native], Luajit),
        ratio("interp / LuaJIT", MEGABYTES, &[Interp], Luajit),
    ];
    let over_rhai = [
        ratio("native ratio", MILLISECONDS, RHAIS, Native),
        ratio("interp ratio", MILLISECONDS, RHAIS, Interp),
    ];
    let rust = ratio("Rust ratio", MILLISECONDS, PEERS, Rust);
    [
        ("method", results.method.clone()),
        ("times", by_workload(main, "ms", MILLISECONDS, speeds(), |row| row.name.clone())),
        ("means", means(main, speeds().into_iter().chain([rust]).collect())),
        ("memory", by_workload(main, "peak MB", MEGABYTES, memories, |row| row.name.clone())),
        (
            "rhai",
            by_workload(reduced, "ms at a reduced size", MILLISECONDS, over_rhai, |row| {
                format!("{} {}", row.name, row.size)
            }),
        ),
    ]
}

fn ratio(
    title: &'static str,
    figure: Figure,
    above: &'static [Contender],
    below: Contender,
) -> Column {
    Column(title, Box::new(move |row| row.ratio(figure, above, below)))
}

/// A column for each contender and then the ratios, with a line for each workload and then the means.
fn by_workload(
    table: &Table,
    corner: &str,
    figure: Figure,
    ratios: [Column; 2],
    label: fn(&Row) -> String,
) -> String {
    let own = |&it: &Contender| Column(it.title(), Box::new(move |row| row.best(figure, &[it])));
    let mut lines: Vec<_> = table.rows.iter().map(|row| (label(row), vec![row])).collect();
    lines.push(("**geometric mean**".to_owned(), table.rows.iter().collect()));
    markdown(corner, table.contenders.iter().map(own).chain(ratios).collect(), &lines)
}

fn means(table: &Table, ratios: Vec<Column>) -> String {
    let (with, without): (Vec<_>, Vec<_>) =
        table.rows.iter().partition(|row| row.best(MILLISECONDS, &[Rust]).is_some());
    if with.is_empty() {
        return String::new();
    }
    let lines = [
        (format!("the {} that have a Rust version", with.len()), with),
        (format!("the other {}", without.len()), without),
    ];
    markdown("geometric mean", ratios, &lines)
}

/// A cell is the mean over its line's rows. Columns that would be empty are left out.
fn markdown(corner: &str, mut columns: Vec<Column>, lines: &[(String, Vec<&Row>)]) -> String {
    let cell = |column: &Column, rows: &[&Row]| geometric_mean(rows.iter().copied().map(&column.1));
    columns.retain(|column| lines.iter().any(|(_, rows)| cell(column, rows).is_some()));
    if columns.is_empty() {
        return String::new();
    }
    let width = lines.iter().map(|(label, _)| label.len()).fold(corner.len(), usize::max);
    let line = |first: &str, text: &dyn Fn(&Column) -> String| {
        let cells = columns.iter().map(|it| format!(" {:>1$} |", text(it), it.0.len().max(5)));
        format!("| {first:<width$} |{}\n", cells.collect::<String>())
    };
    let mut table = line(corner, &|it| it.0.to_owned()) + &line("---", &|_| "--:".to_owned());
    for (label, rows) in lines {
        table += &line(label, &|it| cell(it, rows).map_or_else(String::new, rounded));
    }
    table
}

/// A figure with at least two digits that count.
pub fn rounded(figure: f64) -> String {
    let decimals = (1.0 - figure.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{figure:.decimals$}")
}
