//! The pages of a heap, by size class and by how far the sweep has come with them.

use std::ops::Range;

use super::image::Span;
use super::page::{PAGE_BYTES, Page};
use crate::abi::{CLASS_COUNT, CLASS_SIZES, Run};

#[derive(Clone, Default)]
struct Class {
    /// The page that the class's run lies in.
    current: Option<Page>,
    /// Swept, with free cells.
    open: Vec<Page>,
    full: Vec<Page>,
    unswept: Vec<Page>,
    /// The bytes that the latest sweep left free in `open`.
    freed: usize,
}

/// Owns every page of a heap.
#[derive(Clone, Default)]
pub struct Pages {
    /// Only as long as the largest class in use needs.
    classes: Vec<Class>,
    /// Empty pages, which any class may take.
    spare: Vec<Page>,
    /// The first class that may have unswept pages.
    sweeping: usize,
    count: usize,
    /// How many more free bytes this sweep may pass over.
    slack: usize,
    /// Whether sweeping overwrites what it frees.
    pub poisons: bool,
    /// A range in which they all lie.
    pub addresses: Range<u64>,
}

/// How many pages an allocation sweeps in search of room before it takes a new one.
const SEARCH: usize = 32;
/// The fewest cells in the average run of a page that is worth allocating from.
const SHORT_RUN: usize = 24;

impl Pages {
    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        self.count * PAGE_BYTES
    }

    /// What a copy needs of each page.
    pub fn spans(&mut self) -> impl Iterator<Item = Span> {
        let used = self.classes.iter_mut().flat_map(|class| {
            let swept = class.current.iter_mut().chain(&mut class.open).chain(&mut class.full);
            let unswept = class.unswept.iter_mut().map(|page| page.span(false));
            swept.map(|page| page.span(true)).chain(unswept)
        });
        used.chain(self.spare.iter_mut().map(|page| page.span(true)))
    }

    /// The next free cells of `class` in the pages at hand: see [`Page::take_run`].
    pub fn take_run(&mut self, class: usize, most: usize, marked: bool) -> Option<Run> {
        if self.classes.len() <= class {
            self.classes
                .resize_with((class + 1).next_multiple_of(8).min(CLASS_COUNT), Class::default);
        }
        let mut search = 0..SEARCH;
        loop {
            let pages = &mut self.classes[class];
            if let Some(run) = pages.current.as_mut().and_then(|page| page.take_run(most, marked)) {
                return Some(run);
            }
            pages.full.extend(pages.current.take());
            pages.current = pages.open.pop().or_else(|| {
                let mut page = self.spare.pop()?;
                page.divide(CLASS_SIZES[class].into());
                Some(page)
            });
            if pages.current.is_none() {
                search.next()?;
                (self.sweep_in(class) || self.sweep_one()).then_some(())?;
            }
        }
    }

    /// Adds a spare page, unless the system has none.
    pub fn grow(&mut self) -> Option<()> {
        let page = Page::new()?;
        let start =
            if self.count == 0 { page.start() } else { self.addresses.start.min(page.start()) };
        self.addresses = start..self.addresses.end.max(page.start() + PAGE_BYTES as u64);
        self.spare.push(page);
        self.count += 1;
        Some(())
    }

    /// Takes back the unused cells of every run, and gives their size.
    pub fn return_runs(&mut self, runs: &mut [Run], marked: bool) -> usize {
        let mut bytes = 0;
        for (class, run) in self.classes.iter_mut().zip(runs) {
            let run = std::mem::take(run);
            if let Some(page) = &mut class.current {
                page.return_run(run, marked);
                bytes += (run.limit - run.cursor) as usize;
            }
        }
        bytes
    }

    /// Makes every page wait for the sweep. No run may be out.
    ///
    /// Each run costs a slow path, so up to `slack` bytes that lie in short runs are left unused.
    pub fn begin_sweep(&mut self, slack: usize) {
        (self.sweeping, self.slack) = (0, slack);
        for class in &mut self.classes {
            std::mem::swap(&mut class.unswept, &mut class.full);
            class.unswept.append(&mut class.open);
            class.unswept.extend(class.current.take());
            class.freed = 0;
        }
    }

    /// Sweeps one page, if one is left.
    pub fn sweep_one(&mut self) -> bool {
        while self.sweeping < self.classes.len() {
            if self.sweep_in(self.sweeping) {
                return true;
            }
            self.sweeping += 1;
        }
        false
    }

    fn sweep_in(&mut self, class: usize) -> bool {
        let pages = &mut self.classes[class];
        let Some(mut page) = pages.unswept.pop() else { return false };
        if self.poisons {
            page.poison();
        }
        match page.sweep() {
            (0, _) => self.spare.push(page),
            (live, cells) if live == cells => pages.full.push(page),
            (live, cells) => {
                let free = (cells - live) * usize::from(CLASS_SIZES[class]);
                if free <= self.slack
                    && cells - live < SHORT_RUN * (page.stretches() - 1)
                    && !self.poisons
                {
                    self.slack -= free;
                    pages.full.push(page);
                } else {
                    pages.freed += free;
                    pages.open.push(page);
                }
            }
        }
        true
    }

    /// The bytes that the latest sweep left free in the partly used pages of `class`.
    pub fn freed_in(&self, class: usize) -> usize {
        self.classes.get(class).map_or(0, |class| class.freed)
    }

    /// Gives one spare page back to the system, if they take more than `keep` bytes.
    pub fn release_one(&mut self, keep: usize) -> bool {
        let released = self.spare.len() * PAGE_BYTES > keep && self.spare.pop().is_some();
        self.count -= usize::from(released);
        released
    }
}
