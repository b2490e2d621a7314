//! The samples, merged into a tree of calls, and the table of time by function.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use super::place::{Frame, Origin};

/// How many functions the table lists.
const TABLE_ROWS: usize = 25;

/// How deep the tree goes. The innermost frame of a deeper stack stands right on top of that many.
const MAX_LEVELS: usize = 100;

pub struct Tree {
    pub frames: Vec<Frame>,
    /// The first is the root.
    pub nodes: Vec<Node>,
    /// By frame.
    times: Vec<Times>,
    samples: usize,
}

#[derive(Default)]
pub struct Node {
    pub time: Duration,
    /// From a frame to its node.
    pub children: BTreeMap<usize, usize>,
}

#[derive(Clone, Default)]
struct Times {
    own: Duration,
    total: Duration,
    /// The latest sample in `total`, which counts a recursive function once.
    sample: usize,
}

impl Tree {
    pub fn new(frames: Vec<Frame>) -> Tree {
        let times = vec![Times::default(); frames.len()];
        Tree { frames, nodes: vec![Node::default()], times, samples: 0 }
    }

    /// Adds a sample, whose frames come outermost first.
    pub fn add<'a>(&mut self, stack: impl Iterator<Item = &'a usize>, time: Duration) {
        let mut stack: Vec<_> = stack.copied().collect();
        // Direct recursion is one frame, and so is all that the library does for one call.
        let is_library = |frame: usize| self.frames[frame].origin == Origin::Library;
        stack.dedup_by(|inner, outer| inner == outer || is_library(*inner) && is_library(*outer));
        let Some(&innermost) = stack.last() else { return };

        self.samples += 1;
        self.times[innermost].own += time;
        for &frame in &stack {
            let times = &mut self.times[frame];
            if std::mem::replace(&mut times.sample, self.samples) != self.samples {
                times.total += time;
            }
        }
        stack.drain(MAX_LEVELS.min(stack.len() - 1)..stack.len() - 1);
        let mut node = 0;
        self.nodes[node].time += time;
        for frame in stack {
            let next = self.nodes.len();
            node = *self.nodes[node].children.entry(frame).or_insert(next);
            self.nodes.resize_with(next.max(node + 1), Node::default);
            self.nodes[node].time += time;
        }
    }

    /// The part of all sampled time that `time` is.
    pub fn share(&self, time: Duration) -> f64 {
        time.div_duration_f64(self.nodes[0].time)
    }

    pub fn summary(&self) -> String {
        format!("{} samples over {} ms", self.samples, self.nodes[0].time.as_millis())
    }

    /// The functions that took longest by themselves.
    pub fn table(&self) -> String {
        if self.samples == 0 {
            return "Profile: the script ended before the first sample.".to_owned();
        }
        let mut rows: Vec<_> =
            self.times.iter().zip(&self.frames).filter(|row| row.0.sample > 0).collect();
        rows.sort_by_key(|&(times, frame)| (std::cmp::Reverse((times.own, times.total)), frame));
        let rest = rows.split_off(TABLE_ROWS.min(rows.len()));
        let width = rows.iter().map(|row| row.1.name.chars().count()).max().unwrap_or(0);
        let mut table = format!("Profile: {}\n   self   total  self ms  function", self.summary());
        for (times, frame) in rows {
            let [own, total] = [times.own, times.total].map(|time| 100.0 * self.share(time));
            let (millis, name, source) = (times.own.as_millis(), &frame.name, frame.source());
            let _ = write!(table, "\n{own:6.1}% {total:6.1}% {millis:8}  {name:width$}  {source}");
        }
        if !rest.is_empty() {
            let own = 100.0 * self.share(rest.iter().map(|row| row.0.own).sum());
            let _ = write!(table, "\n{own:6.1}% in {} more", rest.len());
        }
        table
    }
}
