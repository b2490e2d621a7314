//! The figures of one run.

use serde::{Deserialize, Serialize};

use crate::contender::Contender;

/// All that the tables and the chart are made from.
#[derive(Serialize, Deserialize)]
pub struct Results {
    pub method: String,
    /// Whether every contender ran every workload, and not at the small sizes.
    pub is_complete: bool,
    pub main: Table,
    /// Rhai, and those that it is compared with.
    pub reduced: Table,
}

/// The workloads at one scale.
#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    pub contenders: Vec<Contender>,
    pub rows: Vec<Row>,
}

/// The samples of one workload. A contender that has no version of it has none.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub size: String,
    pub samples: Vec<(Contender, Sample)>,
}

/// What one process took.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Sample {
    pub seconds: f64,
    pub peak_bytes: u64,
}

/// One of the two things that a sample tells. Less is better.
pub type Figure = fn(Sample) -> f64;
pub const MILLISECONDS: Figure = |sample| sample.seconds * 1e3;
pub const MEGABYTES: Figure = |sample| sample.peak_bytes as f64 / 1e6;

impl Row {
    /// The least figure of any of these contenders, in any round.
    pub fn best(&self, figure: Figure, among: &[Contender]) -> Option<f64> {
        let samples = self.samples.iter().filter(|(contender, _)| among.contains(contender));
        samples.map(|&(_, sample)| figure(sample)).reduce(f64::min)
    }

    /// The best figure among `above`, divided by that of `below`.
    pub fn ratio(&self, figure: Figure, above: &[Contender], below: Contender) -> Option<f64> {
        Some(self.best(figure, above)? / self.best(figure, &[below])?)
    }
}

/// None unless every figure is there, so that means in one line are over the same workloads.
pub fn geometric_mean(figures: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let logs: Vec<f64> = figures.map(|figure| figure.map(f64::ln)).collect::<Option<_>>()?;
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}
