//! Finds a statement or a closure again after an edit, from fingerprints alone.
//!
//! Two lists are aligned as a diff aligns lines, with more credit for a closer likeness. An item is
//! found only if every best alignment agrees on it. Its position alone never counts.

use std::ops::Range;

use foldhash::HashMap;
use symbel_bytecode::continuity::{Fingerprint, Line};

use super::names::{Pairing, Twins};

/// The most pairs that one search compares, and that all searches of a restore do.
const MOST_PAIRS: usize = 1 << 22;
const BUDGET: usize = 1 << 28;
/// What counting an item costs, in pairs.
const COUNTING: usize = 16;

/// What is left of the work that a restore may spend on edits. Without any, nothing more is found.
pub struct Aligner(usize);

impl Default for Aligner {
    fn default() -> Aligner {
        Aligner(BUDGET)
    }
}

impl Aligner {
    pub fn spend(&mut self, work: usize) -> Option<()> {
        let left = self.0.checked_sub(work);
        self.0 = left.unwrap_or(0);
        left.map(drop)
    }

    /// The new line that stands for the old one at `at`, and is within those that stand for its holders.
    pub fn line(&mut self, old: &[Line], new: &[Line], at: u32) -> Option<u32> {
        self.spend(at as usize)?;
        let is_same = |index: usize| {
            new.get(index).is_some_and(|line| {
                (line.parent, line.print.head) == (old[index].parent, old[index].print.head)
            })
        };
        // All that has run so far is as it was.
        if (0..=at as usize).all(is_same) {
            return Some(at);
        }
        let holders = std::iter::successors(Some(at), |&line| Some(old[line as usize].parent));
        let path: Vec<u32> = holders.take_while(|&line| line != 0).collect();
        let children = |lines: &[Line], parent: u32| -> (Vec<u32>, Vec<Fingerprint>) {
            let all = (0..).zip(lines).skip(1).filter(|(_, line)| line.parent == parent);
            all.map(|(index, line)| (index, line.print)).unzip()
        };
        path.iter().rev().try_fold(0, |holder, line| {
            self.spend(old.len() + new.len())?;
            let (before, after) =
                (children(old, old[*line as usize].parent), children(new, holder));
            let found = self.item(&before.1, &after.1, before.0.binary_search(line).ok()?)?;
            Some(after.0[found])
        })
    }

    /// Pairs items whose order means nothing: closures, or unnamed symbols.
    pub fn unordered(&mut self, old: &[Fingerprint], new: &[Fingerprint]) -> Vec<Option<u32>> {
        let mut pairing = Pairing::new(old.len(), new.len());
        let both = |print: Fingerprint| (print.whole, print.head);
        pairing.round(Twins::Balanced, |at| both(old[at]), |at| [both(new[at])]);
        pairing.round(Twins::None, |at| old[at].whole, |at| [new[at].whole]);
        for at in 0..old.len() {
            if pairing.partners[at].is_none() {
                self.item(old, new, at).into_iter().for_each(|found| pairing.pair(at, found));
            }
        }
        let counts = Counts::new(old, new, |print| print.head);
        let lone_head = |at: usize| counts.is_unique(new[at].head).then_some(new[at].head);
        pairing.round(Twins::None, |at| old[at].head, lone_head);
        pairing.partners
    }

    /// The position in `new` of the item at `at` in `old`.
    fn item(&mut self, old: &[Fingerprint], new: &[Fingerprint], at: usize) -> Option<usize> {
        self.spend(COUNTING * (old.len() + new.len()))?;
        let is_same = |(a, b): &(&Fingerprint, &Fingerprint)| a.whole == b.whole;
        let prefix = old.iter().zip(new).take_while(is_same).count();
        let suffix = old.iter().rev().zip(new.iter().rev()).take_while(is_same).count();
        if at < prefix {
            return Some(at);
        }
        // One stretch was added or removed before it, and nothing else has changed.
        if at >= old.len() - suffix && prefix + suffix >= old.len().min(new.len()) {
            return Some(new.len() - (old.len() - at));
        }

        // The nearest items on either side that occur once in each list fence the search in.
        let counts = Counts::new(old, new, |print| print.whole);
        let anchor = |index: usize| Some((index, counts.only_new(old[index].whole)?));
        let before = (0..at).rev().find_map(anchor).map_or((0, 0), |(old, new)| (old + 1, new + 1));
        let after = (at + 1..old.len()).find_map(anchor).unwrap_or((old.len(), new.len()));
        let (start, end) =
            if before.1 <= after.1 { (before, after) } else { ((0, 0), (old.len(), new.len())) };
        let items = |prints: &[Fingerprint], range: Range<usize>, side: usize| -> Vec<Item> {
            let item =
                |&print: &Fingerprint| Item { print, is_spare: counts.has_more(print.whole, side) };
            prints[range].iter().map(item).collect()
        };
        let (old, new) = (items(old, start.0..end.0, 0), items(new, start.1..end.1, 1));
        self.between(&old, &new, at - start.0).map(|found| start.1 + found)
    }

    fn between(&mut self, old: &[Item], new: &[Item], at: usize) -> Option<usize> {
        let pairs = old.len().saturating_mul(new.len());
        if pairs > MOST_PAIRS {
            let is_alike =
                |(a, b): (&Item, &Item)| a.print.shape == b.print.shape && credit(a, b) > 0;
            return (old.len() == new.len() && old.iter().zip(new).all(is_alike)).then_some(at);
        }
        self.spend(pairs)?;
        let earlier = best_credits(old[..at].iter(), new.iter());
        let mut later = best_credits(old[at + 1..].iter().rev(), new.iter().rev());
        later.reverse();
        let without = earlier.iter().zip(&later).map(|(a, b)| a + b).max()?;
        let with = |index: usize| match credit(&old[at], &new[index]) {
            0 => 0,
            own => earlier[index] + own + later[index + 1],
        };
        let best = (0..new.len()).map(with).max().filter(|&best| best > 0 && best >= without)?;
        let mut found = (0..new.len()).filter(|&index| with(index) == best);
        let first = found.next()?;
        // Where the rest is in doubt, the item still follows what it followed before.
        let follows =
            first == at && (0..=at).all(|index| old[index].print.whole == new[index].print.whole);
        (follows || best > without && found.next().is_none()).then_some(first)
    }
}

/// How often each hash occurs in the old list and the new, and where it last does in the new.
struct Counts(HashMap<u32, ([u32; 2], usize)>);

impl Counts {
    fn new(old: &[Fingerprint], new: &[Fingerprint], hash: impl Fn(&Fingerprint) -> u32) -> Counts {
        let mut counts: HashMap<u32, ([u32; 2], usize)> = HashMap::default();
        for (side, prints) in [old, new].into_iter().enumerate() {
            for (index, print) in prints.iter().enumerate() {
                let entry = counts.entry(hash(print)).or_default();
                (entry.0[side], entry.1) = (entry.0[side] + 1, index);
            }
        }
        Counts(counts)
    }

    fn only_new(&self, hash: u32) -> Option<usize> {
        self.0.get(&hash).filter(|(counts, _)| *counts == [1, 1]).map(|&(_, index)| index)
    }

    fn is_unique(&self, hash: u32) -> bool {
        self.only_new(hash).is_some()
    }

    fn has_more(&self, hash: u32, side: usize) -> bool {
        self.0.get(&hash).is_some_and(|(counts, _)| counts[side] > counts[1 - side])
    }
}

struct Item {
    print: Fingerprint,
    /// Whether its own list has more that are just like it than the other has.
    is_spare: bool,
}

/// What it counts for that `new` stands for `old`. Zero rules it out.
fn credit(old: &Item, new: &Item) -> u64 {
    let (a, b) = (old.print, new.print);
    // What is still there, or was there before, has moved and not changed. Numbers recur by chance.
    let may_have_changed = match a.has_text || b.has_text {
        true => old.is_spare && new.is_spare,
        false => old.is_spare || new.is_spare,
    };
    match () {
        () if a.whole == b.whole && a.has_text => 1 << 24,
        () if a.whole == b.whole => 10,
        () if !may_have_changed => 0,
        () if a.head == b.head => 8,
        () if a.shape == b.shape => 4,
        () => (a.bare == b.bare).into(),
    }
}

/// For each count of `new` items, the credit of their best alignment with all of `old`.
fn best_credits<'i>(
    old: impl Iterator<Item = &'i Item>,
    new: impl ExactSizeIterator<Item = &'i Item> + Clone,
) -> Vec<u64> {
    let mut row = vec![0; new.len() + 1];
    for old in old {
        let mut diagonal = 0;
        for (index, new) in new.clone().enumerate() {
            let best = (diagonal + credit(old, new)).max(row[index]).max(row[index + 1]);
            diagonal = std::mem::replace(&mut row[index + 1], best);
        }
    }
    row
}
