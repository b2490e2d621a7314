//! The order of the passes.
//!
//! First every function is *prepared*, callees before callers: inlined into and simplified. Then each
//! that is still called is *finished*: its loops are worked on and it becomes bytecode again. Callers
//! inline the prepared form, so no loop is peeled twice.
//!
//! A large program is shared among threads. A function sees only those that it leads to, which are
//! prepared either by the same thread or at a lower level, so the result never depends on timing.
//!
//! A step gives `None` if SSA form would be too large. That function is then left as it came.

use foldhash::{HashMap, HashSet};
use symbel_bytecode::analysis::{Cfg, Liveness};
use symbel_bytecode::{FuncId, Function, InitialValue, Verified, entry, parallel};

use crate::calls::Callees;
use crate::calls::devirtualise::{Reach, devirtualise};
use crate::calls::graph::{self, CallGraph};
use crate::calls::inline::Inliner;
use crate::calls::recursion;
use crate::calls::specialise::Variants;
use crate::emit::{emit, renumber};
use crate::ir::{Body, Flow, repair, tidy};
use crate::passes::{
    hoist, literals, peel, promote, prune, scalarise, select, sink, stores, thread,
};
use crate::program::{Program, Turn};
use crate::simplify::simplify;

/// How often passes that feed each other are repeated, at most.
const MAX_ROUNDS: usize = 6;
/// The steps that finding the live registers of a result may take. The verifier allows more.
const LIVENESS_BUDGET: usize = 1 << 24;

/// The new function for each id, the module's own and then those of copies; `None` if it is dead.
pub fn run(module: &Verified) -> Vec<Option<Function>> {
    let program = Program::new(module);
    let graph = CallGraph::new(&program);
    let mut runs_once = vec![false; module.functions.len()];
    let main = module.export(entry::MAIN).map(|main| main.function);
    let tests = module.tests.iter().map(|test| test.function);
    for function in graph::initialisers(module).chain(main).chain(tests) {
        runs_once[function.index()] = graph.call_counts[function.index()] == 0;
    }
    let mut is_root = vec![false; module.functions.len()];
    graph::roots(module).for_each(|function| is_root[function.index()] = true);
    let mut pipeline = Pipeline {
        is_root,
        callees: Callees::new(module.functions.len()),
        first_turns: graph.first_turns(module),
        runs_once,
        program,
        graph,
    };
    pipeline.prepare_all();
    pipeline.finish_all()
}

struct Pipeline<'a> {
    program: Program<'a>,
    graph: CallGraph,
    callees: Callees,
    is_root: Vec<bool>,
    first_turns: Vec<Turn>,
    runs_once: Vec<bool>,
}

impl Pipeline<'_> {
    fn prepare_all(&mut self) {
        let module = self.program.module;
        // A save may give these other values than their initialisers would.
        let kept: HashSet<_> = module.continuity.kept.iter().copied().collect();
        let mut computes: HashMap<FuncId, Vec<_>> = HashMap::default();
        for (turn, initialiser) in Turn::of_initialisers(module) {
            if let InitialValue::Computed(function) = initialiser.value
                && !kept.contains(&(initialiser.global, initialiser.symbol))
            {
                computes.entry(function).or_default().push((turn, initialiser));
            }
        }

        // The initialisers are the first roots. They take turns, as each may make a global constant.
        let mut groups = self.graph.bottom_up(graph::roots(module));
        let early = self.graph.bottom_up(graph::initialisers(module)).len();
        for function in groups.drain(..early).flat_map(|group| group.functions) {
            if let Some((body, all)) = self.prepare(function).zip(computes.get(&function)) {
                all.iter().for_each(|&(turn, it)| self.program.learn_from(turn, it, &body));
            }
        }

        groups.sort_by_key(|group| group.level);
        for level in groups.chunk_by(|a, b| a.level == b.level) {
            let micros = self.micros(level.iter().flat_map(|group| &group.functions));
            parallel::map(level, micros, |group| {
                group.functions.iter().for_each(|&function| _ = self.prepare(function));
            });
        }
    }

    /// About how long a stage takes for `functions`: a microsecond for each register.
    fn micros<'f>(&self, functions: impl Iterator<Item = &'f FuncId>) -> usize {
        let originals = functions.filter_map(|id| self.program.module.functions.get(id.index()));
        originals.map(|function| function.registers.len()).sum()
    }

    /// Adds a function to the callees, and returns its body.
    fn prepare(&self, function: FuncId) -> Option<Body> {
        let original = &self.program.module.functions[function.index()];
        let mut work = Work::new(self, function, Body::import(original));
        work.repair_ssa()?;
        work.prepare()?;
        renumber(&mut work.body);
        self.callees.insert(function, &work.body, &work.flow);
        Some(work.body)
    }

    /// Finishes the roots, then what they still call, and so on.
    fn finish_all(&self) -> Vec<Option<Function>> {
        let module = self.program.module;
        let mut variants = Variants::new(&self.program);
        let mut functions: Vec<Option<Function>> = vec![None; module.functions.len()];
        let mut seen = HashSet::default();
        let mut pending: Vec<FuncId> = graph::roots(module).filter(|&id| seen.insert(id)).collect();
        while !pending.is_empty() {
            let ids = std::mem::take(&mut pending);
            let micros = self.micros(ids.iter());
            let finished = parallel::map(&ids, micros, |&id| self.finish(id, &variants));
            for (id, mut function) in ids.into_iter().zip(finished) {
                variants.redirect_calls(&self.program, &self.callees, &mut function, |callee| {
                    pending.extend(seen.insert(callee).then_some(callee));
                });
                functions.resize(functions.len().max(id.index() + 1), None);
                functions[id.index()] = Some(function);
            }
        }
        functions
    }

    fn finish(&self, id: FuncId, variants: &Variants) -> Function {
        let variant = variants.get(id);
        let source = variant.map_or(id, |variant| variant.original);
        let original = &self.program.module.functions[source.index()];
        let work = match variant {
            Some(variant) => variant.body(&self.callees).and_then(|body| {
                let mut work = Work::new(self, source, body);
                work.prepare().map(|()| work)
            }),
            None => self.callees.get(id).map(|callee| Work::new(self, id, callee.body.unpack())),
        };
        let Some(mut work) = work else { return original.clone() };
        // A copy's own calls need not pass the types that it was made for.
        if work.finish(id == source).is_none() {
            return original.clone();
        }
        let function = emit(work.body, &work.flow, original);
        if has_tractable_liveness(&function) { function } else { original.clone() }
    }
}

/// Reusing values lengthens their lives, and the verifier refuses a function with far too many at once.
fn has_tractable_liveness(function: &Function) -> bool {
    function.registers.len().saturating_mul(function.blocks.len()) < LIVENESS_BUDGET
        || Liveness::within(function, &Cfg::of(function), LIVENESS_BUDGET).is_some()
}

/// One function under way.
struct Work<'a> {
    pipeline: &'a Pipeline<'a>,
    function: FuncId,
    body: Body,
    flow: Flow,
}

impl<'a> Work<'a> {
    fn new(pipeline: &'a Pipeline<'a>, function: FuncId, mut body: Body) -> Work<'a> {
        Work { pipeline, function, flow: tidy(&mut body), body }
    }

    fn inliner(&self) -> Inliner<'a> {
        let Pipeline { program, callees, graph, runs_once, is_root, .. } = self.pipeline;
        let runs_once = runs_once[self.function.index()];
        Inliner { program, callees, call_counts: &graph.call_counts, is_root, runs_once }
    }

    fn prepare(&mut self) -> Option<()> {
        let inliner = self.inliner();
        let mut budget = Inliner::budget(&self.body);
        for round in 0..MAX_ROUNDS {
            let mut changed = round == 0;
            if round > 0 && devirtualise(&inliner, &mut self.body, &self.flow, Reach::Certain) {
                changed = self.tidy();
            }
            if inliner.inline(&mut self.body, &self.flow, &mut budget) {
                changed = self.tidy();
            }
            if !changed && !self.restructure()? {
                break;
            }
            self.simplify();
        }
        Some(())
    }

    /// Scalarises and threads. Returns whether either did anything.
    fn restructure(&mut self) -> Option<bool> {
        let scalarised = scalarise::scalarise(&self.pipeline.program, &mut self.body)
            | literals::dissolve(&mut self.body);
        let threaded = thread::thread(&mut self.body, &self.flow) && self.tidy();
        if scalarised || threaded {
            self.repair_ssa()?;
        }
        Some(scalarised || threaded)
    }

    fn finish(&mut self, may_unfold: bool) -> Option<()> {
        if devirtualise(&self.inliner(), &mut self.body, &self.flow, Reach::Tested) {
            self.tidy();
            self.prepare()?;
        }
        let mut changed = false;
        let results = &self.pipeline.program.module.functions[self.function.index()].results;
        if may_unfold && recursion::unfold(&mut self.body, &self.flow, self.function, results) {
            self.tidy();
            self.simplify();
            changed = self.restructure()?;
        }
        if !self.flow.loops.all().is_empty() {
            self.optimise_loops()?;
            changed = true;
        }
        if select::convert(&mut self.body, &self.flow) {
            changed = self.tidy();
        }
        if changed {
            self.simplify();
        }
        stores::remove_overwritten(&mut self.body);
        if self.body.blocks.len() > 1 {
            sink::sink(&mut self.body, &self.flow);
        }
        Some(())
    }

    fn optimise_loops(&mut self) -> Option<()> {
        let program = &self.pipeline.program;
        self.hoist();
        if peel::peel(program, &mut self.body, &self.flow) {
            self.tidy();
            self.repair_ssa()?;
            self.simplify();
            if self.restructure()? {
                self.simplify();
            }
            self.hoist();
        }
        if promote::promote(program, &mut self.body, &self.flow) {
            self.repair_ssa()?;
        }
        Some(())
    }

    /// Leaves every loop with a preheader.
    fn hoist(&mut self) {
        if hoist::add_preheaders(&mut self.body, &self.flow) {
            self.flow = Flow::of(&self.body);
        }
        hoist::hoist(&self.pipeline.program, &mut self.body, &self.flow);
    }

    fn simplify(&mut self) {
        let turn = self.pipeline.first_turns[self.function.index()];
        let reshaped = simplify(&self.pipeline.program, &mut self.body, &self.flow, turn);
        if prune::prune(&mut self.body, &self.flow) || reshaped {
            self.tidy();
        }
    }

    /// Returns `true`, for callers that note a change.
    fn tidy(&mut self) -> bool {
        self.flow = tidy(&mut self.body);
        true
    }

    fn repair_ssa(&mut self) -> Option<()> {
        repair(&mut self.body, &self.flow)
    }
}
