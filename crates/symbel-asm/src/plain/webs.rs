//! Webs: a read of a place belongs with every write that can reach it.
//!
//! Each place is traced back from its reads, through just the blocks where it is live. A trace that
//! arrives at the entry has found a read of something unset.

use indexmap::IndexMap;
use symbel_bytecode::BlockId;
use symbel_bytecode::analysis::Cfg;
use symbel_syntax::{Diagnostic, Span};

use super::{Access, Body, Place};
use crate::scope::Scope;

/// The steps that one function may take: enough for 5,000 registers that live across 10,000 branches.
const BUDGET: usize = 1 << 27;

/// Numbers the webs of all functions, and returns a bound on those numbers.
pub(super) fn number(bodies: &mut [Body<'_>], scope: &mut Scope<'_>) -> usize {
    let mut sets = Sets::default();
    for body in bodies.iter_mut().filter(|body| body.is_live()) {
        let cfg = Cfg::new(body.blocks.len(), |block| {
            body.blocks[block.index()].targets().iter().copied()
        });
        let places = scan(body, &mut sets);
        let mut tracer = Tracer::new(&cfg, &mut sets);
        for (&place, uses) in &places {
            if let Some(read) = tracer.trace(uses) {
                scope.errors.push(unset(scope.source, place, read, uses));
            }
            if tracer.steps > BUDGET {
                let message =
                    format!("too many values are live across too many jumps in `{}`", body.name);
                let span = body.blocks[0].statements[0].span;
                scope.errors.push(Diagnostic::error(span, message).with_help("split the function"));
                body.is_broken = true;
                break;
            }
        }
        for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
            let accesses = statement.args.iter_mut().chain(&mut statement.results);
            for access in accesses.filter(|access| !matches!(access.place, Place::Constant(_))) {
                access.web = sets.find(access.web);
            }
        }
    }
    sets.0.len()
}

/// An access that matters beyond its block.
#[derive(Clone, Copy)]
struct Use {
    block: BlockId,
    web: usize,
    span: Span,
}

/// What the blocks do with one place.
#[derive(Default)]
struct Uses {
    /// The reads that no write in their block comes before.
    reads: Vec<Use>,
    /// The last write of each block.
    writes: Vec<Use>,
}

/// Gives each write a web, which the reads after it in its block share.
fn scan(
    body: &mut Body<'_>,
    sets: &mut Sets,
) -> IndexMap<Place, Uses, foldhash::fast::RandomState> {
    let mut places = IndexMap::<Place, Uses, _>::default();
    for (index, code) in body.blocks.iter_mut().enumerate() {
        let block = BlockId::new(index);
        let latest =
            |uses: &[Use]| uses.last().filter(|last| last.block == block).map(|last| last.web);
        let mut start = |uses: &mut Vec<Use>, access: &Access| {
            let web = sets.add();
            uses.pop_if(|last| last.block == block);
            uses.push(Use { block, web, span: access.span });
            web
        };
        for statement in &mut code.statements {
            for arg in
                statement.args.iter_mut().filter(|arg| !matches!(arg.place, Place::Constant(_)))
            {
                let uses = places.entry(arg.place).or_default();
                arg.web = latest(&uses.writes)
                    .or(latest(&uses.reads))
                    .unwrap_or_else(|| start(&mut uses.reads, arg));
            }
            for result in &mut statement.results {
                result.web = start(&mut places.entry(result.place).or_default().writes, result);
            }
        }
    }
    places
}

struct Tracer<'a> {
    cfg: &'a Cfg,
    sets: &'a mut Sets,
    /// Counts the places. A mark with an older count is stale, so that none needs clearing.
    round: usize,
    /// The web that the place has at the start of each block, and the one that it is given in it.
    entered: Vec<(usize, usize)>,
    written: Vec<(usize, usize)>,
    steps: usize,
}

impl<'a> Tracer<'a> {
    fn new(cfg: &'a Cfg, sets: &'a mut Sets) -> Tracer<'a> {
        let marks = vec![(0, 0); cfg.block_count()];
        Tracer { cfg, sets, round: 0, entered: marks.clone(), written: marks, steps: 0 }
    }

    /// Joins the webs of one place, and returns the first read that may find it unset.
    fn trace(&mut self, uses: &Uses) -> Option<Span> {
        self.round += 1;
        for write in &uses.writes {
            self.written[write.block.index()] = (self.round, write.web);
        }
        let mut unset = None;
        let mut pending = Vec::new();
        for read in &uses.reads {
            pending.push(read.block);
            while let Some(block) = pending.pop() {
                let (round, web) =
                    std::mem::replace(&mut self.entered[block.index()], (self.round, read.web));
                if round == self.round {
                    self.sets.join(web, read.web);
                    continue;
                } else if block == BlockId(0) {
                    unset.get_or_insert(read.span);
                }
                for &before in self.cfg.predecessors(block) {
                    self.steps += 1;
                    match self.written[before.index()] {
                        (round, web) if round == self.round => self.sets.join(web, read.web),
                        _ => pending.push(before),
                    }
                }
            }
        }
        unset
    }
}

fn unset(source: &str, place: Place, read: Span, uses: &Uses) -> Diagnostic {
    let Place::Register(_) = place else {
        return Diagnostic::error(read, "this takes more from the stack than is on it")
            .with_help("push each argument first");
    };
    let name = &source[read.range()];
    match uses.writes.iter().rev().find(|write| write.span.start < read.start) {
        Some(write) => Diagnostic::error(read, format!("`{name}` may be read before it is written"))
            .with_secondary(write.span, "not every path goes through this write")
            .with_help(format!("give it a value before the paths part, as in `mov {name}, 0`")),
        None => Diagnostic::error(read, format!("`{name}` is read before it is written"))
            .with_help(format!("each function has its own registers: start with `mov {name}, 0`, or `pop {name}` for a parameter")),
    }
}

/// Disjoint sets, as the parent of each member.
#[derive(Default)]
struct Sets(Vec<usize>);

impl Sets {
    fn add(&mut self) -> usize {
        self.0.push(self.0.len());
        self.0.len() - 1
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }
}
