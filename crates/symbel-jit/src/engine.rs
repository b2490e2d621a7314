//! Decides when code is compiled, and hands it to the VM.
//!
//! Two locks keep scripts from waiting: the compiler's is held for a whole batch, and the one that a
//! running script takes only to look up or to ask.

#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::JoinHandle;

use cranelift_codegen::isa::OwnedTargetIsa;
use foldhash::{HashMap, HashSet};
use symbel_bytecode::{BlockId, FuncId, Module};
use symbel_vm::Program;
use symbel_vm::abi::{Engine, Entry, LoopEntry, Mode};

use crate::backend::convention::Unit;
use crate::backend::{self, Backend};
use crate::plan::{self, CallGraph};
use crate::{Options, Policy, Unsupported};

/// How many calls or rounds make code hot.
const PATIENCE: u32 = 500;

/// The most waiting requests that share a batch, and so its pages.
const REQUESTS_PER_BATCH: usize = 8;

/// The stack that Cranelift is given.
const COMPILER_STACK: usize = 2 << 20;

/// The native engine of one [`Program`], which frees its code when it is dropped.
pub struct Jit {
    shared: Arc<Shared>,
}

/// What the background thread needs as well.
struct Shared {
    options: Options,
    isa: OwnedTargetIsa,
    compiler: Mutex<Option<Compiler>>,
    requests: Mutex<Requests>,
}

struct Compiler {
    backend: Backend,
    graph: CallGraph,
    attempted: HashSet<(Mode, Unit)>,
}

#[derive(Default)]
struct Requests {
    /// Every unit that was asked for, with the entry of each loop that is ready.
    known: HashMap<(Mode, Unit), Option<LoopEntry>>,
    queue: VecDeque<(Mode, Unit)>,
    /// By [`Mode`], whether its up-front batch has been chosen.
    prepared: [bool; 2],
    /// Whether a thread is emptying the queue.
    served: bool,
    /// The latest such thread.
    thread: Option<JoinHandle<()>>,
}

impl Jit {
    /// An engine for this machine.
    ///
    /// # Errors
    ///
    /// Where no code can be generated. A program without an engine is interpreted.
    pub fn new(options: Options) -> Result<Jit, Unsupported> {
        let isa = backend::host_isa()?;
        let shared =
            Shared { options, isa, compiler: Mutex::default(), requests: Mutex::default() };
        Ok(Jit { shared: Arc::new(shared) })
    }

    /// Compiles the first batch of `mode` on this thread, once.
    fn compile_up_front(&self, program: &Program, mode: Mode, choose: fn(&Module) -> Vec<FuncId>) {
        self.expect_owner(program);
        if std::mem::replace(&mut lock(&self.shared.requests).prepared[mode as usize], true) {
            return;
        }
        let functions = choose(program.module());
        if !functions.is_empty() {
            self.shared.compile(program, mode, |_| functions.into_iter().map(Unit::from).collect());
        }
    }

    /// Code that was published in any other program could outlive the engine, or meet foreign types.
    fn expect_owner(&self, program: &Program) {
        let is_owner = program.engine().is_some_and(|own| std::ptr::addr_eq(own, self));
        assert!(is_owner, "an engine serves only the program that owns it");
    }

    /// Has `unit` compiled, if nobody has asked before.
    fn request(&self, program: &Arc<Program>, mode: Mode, unit: Unit) {
        self.expect_owner(program);
        let mut requests = lock(&self.shared.requests);
        if requests.known.contains_key(&(mode, unit)) {
            return;
        }
        requests.known.insert((mode, unit), None);
        if self.shared.options.policy != Policy::Adaptive {
            drop(requests);
            return self.shared.compile(program, mode, |_| vec![unit]);
        }
        requests.queue.push_back((mode, unit));
        if !requests.served {
            let (shared, program) = (Arc::clone(&self.shared), Arc::downgrade(program));
            let thread = std::thread::Builder::new()
                .name("symbel-jit".to_owned())
                .stack_size(2 * COMPILER_STACK);
            requests.thread = thread.spawn(move || shared.serve(&program)).ok();
            requests.served = requests.thread.is_some();
        }
    }
}

// SAFETY: each entry is translated from the verified bytecode of the engine's owner. Its code belongs
// to the backend, which lives until the last of the engine and its thread is gone.
unsafe impl Engine for Jit {
    fn prepare(&self, program: &Arc<Program>, mode: Mode) {
        if self.shared.options.policy == Policy::Eager {
            let all = |module: &Module| (0..module.functions.len()).map(FuncId::new).collect();
            self.compile_up_front(program, mode, all);
        }
    }

    fn warm_up(&self, program: &Arc<Program>, mode: Mode) {
        if self.shared.options.policy == Policy::Adaptive {
            self.compile_up_front(program, mode, plan::up_front);
        }
    }

    fn stop_work(&self) {
        let mut requests = lock(&self.shared.requests);
        requests.queue.clear();
        let thread = requests.thread.take();
        drop(requests);
        // The panic hook has reported a batch that panicked.
        _ = thread.map(JoinHandle::join);
    }

    fn patience(&self) -> u32 {
        if self.shared.options.policy == Policy::Switching { 2 } else { PATIENCE }
    }

    fn function_is_hot(&self, program: &Arc<Program>, mode: Mode, function: FuncId) {
        self.request(program, mode, function.into());
    }

    fn loop_is_hot(
        &self,
        program: &Arc<Program>,
        mode: Mode,
        function: FuncId,
        header: BlockId,
    ) -> Option<LoopEntry> {
        let unit = Unit { function, header: Some(header) };
        let mut is_needed = true;
        if self.shared.options.policy == Policy::Adaptive {
            // Most hot loops end soon, and their function's next call is native. One that outlasts
            // the attempt to compile its function gets an entry of its own.
            self.request(program, mode, function.into());
            is_needed =
                program.entry(mode, function).is_some() || !lock(&self.shared.requests).served;
        }
        if is_needed {
            self.request(program, mode, unit);
        }
        lock(&self.shared.requests).known.get(&(mode, unit)).copied().flatten()
    }
}

impl Shared {
    /// Compiles what is asked for until nothing is, or the program is gone.
    fn serve(&self, program: &Weak<Program>) {
        while let Some(program) = program.upgrade() {
            let mut requests = lock(&self.requests);
            requests.served = !requests.queue.is_empty();
            let Some(&(mode, _)) = requests.queue.front() else { return };
            let count = requests
                .queue
                .iter()
                .take(REQUESTS_PER_BATCH)
                .take_while(|next| next.0 == mode)
                .count();
            let mut units: Vec<_> = requests.queue.drain(..count).map(|(_, unit)| unit).collect();
            drop(requests);
            self.compile(&program, mode, |compiler| {
                let is_new = |unit: Unit| !compiler.attempted.contains(&(mode, unit));
                units.retain(|&unit| is_new(unit));
                let hot = units.iter().map(|unit| unit.function);
                // A callee that has never run would only hold up the code that is hot.
                let is_wanted = |id: FuncId| is_new(id.into()) && program.has_interpreted(mode, id);
                let company = compiler.graph.company(program.module(), hot, is_wanted);
                units.extend(company.into_iter().map(Unit::from));
                units
            });
        }
    }

    /// Compiles the chosen units as one batch, and publishes their entries.
    fn compile(&self, program: &Program, mode: Mode, choose: impl FnOnce(&Compiler) -> Vec<Unit>) {
        let mut compiler = lock(&self.compiler);
        let compiler = compiler.get_or_insert_with(|| Compiler {
            backend: Backend::new(Arc::clone(&self.isa), program.module(), self.options.perf_map),
            graph: CallGraph::new(program.module()),
            attempted: HashSet::default(),
        });
        let mut units = choose(compiler);
        units.retain(|&unit| compiler.attempted.insert((mode, unit)));
        if units.is_empty() {
            return;
        }
        let compile = || compiler.backend.compile(program, mode, &units);
        // Without memory for the code, the interpreter carries on.
        for (unit, address) in
            stacker::maybe_grow(COMPILER_STACK, 2 * COMPILER_STACK, compile).unwrap_or_default()
        {
            // SAFETY: the backend gives the address of an executable stub with this signature.
            let entry = unsafe { std::mem::transmute::<*const (), Entry>(address) };
            if unit.header.is_some() {
                lock(&self.requests).known.insert((mode, unit), Some(entry));
            } else {
                // SAFETY: the entry is this function's in this mode, and the program owns the engine.
                unsafe { program.publish(mode, unit.function, entry) };
            }
        }
    }
}

/// A batch that panicked has published nothing, so what the lock guards is still sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
