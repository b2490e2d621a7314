//! The recording of a run: stretches of tape, each of which starts with a call from the host.
//!
//! The first stretch has a checkpoint, and so do as many others as fit half of the budget. They thin out
//! with age, since most steps back are short. When the tapes fill the rest, more of them give way, and
//! then the oldest stretches are dropped.

use std::any::Any;
use std::collections::VecDeque;

use super::past::Moment;
use super::tape::{Act, Tape};
use crate::abi::Context;

/// What a recording may take. Only a heap of over a quarter of this makes it take more.
pub const HISTORY_BYTES: usize = 64 << 20;

/// The statements after which a stretch ends, which take some hundredths of a second to replay.
const STRETCH_STATEMENTS: u64 = 2_000_000;
/// The size of a tape at which its stretch ends.
const STRETCH_BYTES: usize = 1 << 20;
/// The most checkpoints, however small they are.
const MOST_CHECKPOINTS: usize = 64;
/// With this many, dropping the oldest stretch loses only a small part of the recording.
const ENOUGH_CHECKPOINTS: usize = 12;

#[derive(Default)]
pub struct History {
    pub is_wanted: bool,
    /// The oldest is first.
    pub stretches: VecDeque<Stretch>,
    /// What all but the last tape take.
    settled_bytes: usize,
}

pub struct Stretch {
    /// The time just before its first call.
    pub since: u64,
    pub moment: Option<Moment>,
    pub tape: Tape,
}

impl History {
    pub fn clear(&mut self) {
        *self = History { is_wanted: self.is_wanted, ..History::default() };
    }

    pub fn is_wanted_but_missing(&self) -> bool {
        self.is_wanted && self.stretches.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.settled_bytes + self.stretches.back().map_or(0, |last| last.tape.bytes())
    }

    /// The times at which a replay can start.
    pub fn starts(&self) -> impl Iterator<Item = u64> {
        self.checkpoints().map(|index| self.stretches[index].since + 1)
    }

    fn checkpoints(&self) -> impl Iterator<Item = usize> {
        (0..self.stretches.len()).filter(|&index| self.stretches[index].moment.is_some())
    }

    pub fn write(&mut self, act: Act, handles: usize, parts: &[&[u64]]) {
        let Some(last) = self.stretches.back_mut() else { return };
        let fits = last.tape.write(act, handles, parts);
        // One call has filled the budget all by itself.
        if !fits || last.tape.bytes() > HISTORY_BYTES / 4 * 3 {
            self.clear();
        }
        while self.bytes() > HISTORY_BYTES && (self.spare_checkpoint() || self.drop_oldest()) {}
    }

    pub fn keep(&mut self, answer: impl Any + Send, bytes: usize) {
        if let Some(last) = self.stretches.back_mut() {
            last.tape.keep(answer, bytes);
        }
    }

    /// Drops a checkpoint in favour of tape, if enough of them stay.
    fn spare_checkpoint(&mut self) -> bool {
        let is_plenty = self.checkpoints().count() > ENOUGH_CHECKPOINTS
            && self.checkpoint_bytes() > HISTORY_BYTES / 8;
        let now = self.stretches.back().map_or(0, |last| last.since);
        let has_spared = is_plenty && self.thin(now);
        self.settle();
        has_spared
    }

    /// Drops all before the second checkpoint, if there are more than two or they are small.
    fn drop_oldest(&mut self) -> bool {
        let is_heavy = self.checkpoint_bytes() > HISTORY_BYTES / 2;
        let second = self.checkpoints().nth(1);
        let Some(second) = second.filter(|_| !is_heavy || self.tape_bytes() > HISTORY_BYTES / 2)
        else {
            return false;
        };
        self.stretches.drain(..second);
        self.settle();
        true
    }

    /// Drops the checkpoint whose loss leaves the shortest gap for its age, but not the first or last.
    fn thin(&mut self, now: u64) -> bool {
        let kept: Vec<usize> = self.checkpoints().collect();
        let since = |index: usize| self.stretches[index].since;
        let cost = |three: &&[usize]| {
            let (gap, age) = (since(three[2]) - since(three[0]), now - since(three[1]));
            // The square root keeps the oldest gaps short too, and with them what is dropped at once.
            gap / (age + 1).isqrt()
        };
        let least = kept.windows(3).min_by_key(cost).map(|three| three[1]);
        least.map(|index| self.stretches[index].moment = None).is_some()
    }

    fn checkpoint_bytes(&self) -> usize {
        self.stretches.iter().flat_map(|stretch| &stretch.moment).map(Moment::bytes).sum()
    }

    fn tape_bytes(&self) -> usize {
        self.stretches.iter().map(|stretch| stretch.tape.bytes() + size_of::<Stretch>()).sum()
    }

    fn settle(&mut self) {
        let last = self.stretches.back().map_or(0, |last| last.tape.bytes());
        self.settled_bytes = self.checkpoint_bytes() + self.tape_bytes() - last;
    }
}

impl Context {
    /// Starts a new stretch if one is due. No call is active.
    pub(super) fn keep_history(&mut self) {
        let (now, history) = (self.watching.now(), &self.watching.history);
        let is_due = history.stretches.back().map_or(history.is_wanted, |last| {
            // Copying a large heap must stay a small share of the time.
            let copied = last.moment.as_ref().map_or(0, Moment::bytes);
            now - last.since > STRETCH_STATEMENTS.max(copied as u64 / 2)
                || last.tape.bytes() > STRETCH_BYTES
        });
        if is_due {
            self.begin_history(now);
        }
    }

    /// Starts a stretch with the call that comes after the time `since`.
    pub(super) fn begin_history(&mut self, since: u64) {
        let moment = Some(Moment::of(self));
        let history = &mut self.watching.history;
        history.stretches.push_back(Stretch { since, moment, tape: Tape::default() });
        while (history.checkpoint_bytes() > HISTORY_BYTES / 2
            || history.checkpoints().count() > MOST_CHECKPOINTS)
            && history.thin(since)
        {}
        history.settle();
    }
}
