//! Times one row after another, in batches that a script can run as well as Rust.

use cpu_time::ThreadTime;

/// A batch that is shorter than this only shows that the next must be larger.
const LEAST_SECONDS: f64 = 0.0005;
/// The best of so many counts.
const BATCHES: u32 = 7;

#[derive(Default)]
pub struct Row {
    pub section: String,
    pub label: String,
    growth: String,
}

#[derive(Default)]
pub struct Stopwatch {
    pub rows: Vec<Row>,
    /// The column to print the times in. Without one, each row runs once.
    column: Option<&'static str>,
    filter: String,
    start: Option<ThreadTime>,
    calls: u32,
    calls_left: u32,
    batches_left: u32,
    best: f64,
}

impl Stopwatch {
    /// It skips the rows whose section and label lack `filter`.
    pub fn new(column: &'static str, filter: &str) -> Stopwatch {
        Stopwatch { column: Some(column), filter: filter.to_owned(), ..Stopwatch::default() }
    }

    pub fn untimed() -> Stopwatch {
        Stopwatch::default()
    }

    /// Times a row whose action is in Rust.
    pub fn time<T>(
        &mut self,
        section: &str,
        label: &str,
        growth: &str,
        mut action: impl FnMut() -> T,
    ) {
        self.begin(section, label, growth);
        while let Some(calls) = self.next_batch() {
            (0..calls).for_each(|_| drop(std::hint::black_box(action())));
        }
    }
}

#[symbel::api]
impl Stopwatch {
    /// Starts a row.
    fn begin(&mut self, section: &str, label: &str, growth: &str) {
        let is_kept = format!("{section} {label}").contains(&self.filter);
        (self.start, self.calls, self.calls_left, self.best) = (None, 1, 0, f64::MAX);
        self.batches_left = if is_kept { BATCHES } else { 0 };
        self.rows.push(Row { section: section.into(), label: label.into(), growth: growth.into() });
    }

    /// Ends a batch, and gives the number of calls in the next, if the row needs another.
    fn next_batch(&mut self) -> Option<u32> {
        if let Some(start) = self.start.take() {
            let (seconds, column) = (start.elapsed().as_secs_f64(), self.column?);
            if seconds < LEAST_SECONDS {
                self.calls *= 2;
            } else {
                self.best = self.best.min(seconds * 1e9 / f64::from(self.calls));
                self.batches_left -= 1;
            }
            if self.batches_left == 0 {
                let Row { section, label, growth } = self.rows.last()?;
                println!("{section}\t{label}\t{growth}\t{column}\t{}", self.best);
            }
        }
        self.start = (self.batches_left > 0).then(ThreadTime::now);
        self.start.map(|_| self.calls)
    }

    /// Whether to make one more call, for a script that cannot count them.
    fn again(&mut self) -> bool {
        self.calls_left = self
            .calls_left
            .checked_sub(1)
            .filter(|&left| left > 0)
            .or_else(|| self.next_batch())
            .unwrap_or(0);
        self.calls_left > 0
    }
}
