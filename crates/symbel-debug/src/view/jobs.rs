//! Jobs as threads, and their stacks.
//!
//! The scheduler is a script, so jobs are found as objects in the heap. One that has its turn has frames
//! in the interpreter. Any other has a chain of heap frames, and so has each state that another covers.

use std::collections::HashSet;

use symbel_bytecode::{GlobalId, Role, SiteId, Type};
use symbel_vm::Cursor;

use super::{Value, View};

/// The thread of the host's calls. That of a job has one more than the job's number.
pub const MAIN_THREAD: u64 = 1;

/// One call that has a source.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The statement that it is in.
    pub statement: usize,
    /// Its level in the interpreter, while it is active.
    pub level: Option<usize>,
    /// Its heap frame, while it is suspended.
    pub object: Option<u64>,
    /// Where it is, if that is past the start of the statement.
    pub site: Option<SiteId>,
}

pub struct Job {
    pub thread: u64,
    object: Value,
}

impl View<'_, '_> {
    /// The thread that is running.
    pub fn current_thread(&mut self) -> u64 {
        let running = self.running_job();
        running.and_then(|job| self.as_job(job)).map_or(MAIN_THREAD, |job| job.thread)
    }

    fn running_job(&mut self) -> Option<Value> {
        let mut slots = [0];
        self.stop.call(self.target.scheduler.as_ref()?.running, &mut slots).ok()?;
        Some(Value::new(self.stop.type_of(slots[0]).ok()?, slots.into()))
    }

    fn as_job(&mut self, object: Value) -> Option<Job> {
        Some(Job { thread: MAIN_THREAD + self.field(&object, "order")?.word(), object })
    }

    /// How many jobs have ended so far.
    pub fn ended_jobs(&mut self) -> u64 {
        let Some(scheduler) = &self.target.scheduler else { return 0 };
        let [spawned, alive] =
            scheduler.counts.map(|id| self.global(id, 0).map_or(0, |it| it.word()));
        spawned.wrapping_sub(alive)
    }

    /// The jobs that have not ended, in spawn order. One that is paused is in no list of the scheduler,
    /// so this searches all that may lead to a job.
    pub fn jobs(&mut self) -> Vec<Job> {
        let leads = |value: &Value| self.target.leads_to_jobs[value.ty.index()];
        let mut unvisited = Vec::from_iter(self.running_job());
        for (id, global) in (0..).map(GlobalId).zip(&self.module().globals) {
            let symbols =
                global.set.map_or(0..=0, |set| 1..=self.module().symbol_count(set) as u32);
            let symbols = symbols.filter(|_| self.target.leads_to_jobs[global.ty.index()]);
            unvisited.extend(symbols.filter_map(|symbol| self.global(id, symbol).ok()));
        }
        let (mut seen, mut jobs) = (HashSet::new(), Vec::new());
        while let Some(value) = unvisited.pop() {
            let Some(value) = Some(value).filter(leads).and_then(|it| self.content(&it)) else {
                continue;
            };
            let declared = self.declared(value.ty);
            if declared.is_reference() && !seen.insert(self.stop.identity(value.word()).ok()) {
                continue;
            }
            match *declared {
                Type::Array(ty) => {
                    unvisited.extend((0..).map_while(|at| self.item(value.word(), ty, at).ok()))
                }
                Type::Map(..) => {
                    let cursor = &mut Cursor::default();
                    let entries = std::iter::from_fn(|| self.entry(&value, cursor));
                    unvisited.extend(entries.flat_map(<[Value; 2]>::from));
                }
                _ => unvisited
                    .extend(self.record(&value).unwrap_or_default().1.into_iter().map(|it| it.1)),
            }
            if matches!(declared, Type::Object(object) if object.role == Role::Job)
                && self.field(&value, "routine").is_some()
            {
                jobs.extend(self.as_job(value));
            }
        }
        // A job that is cancelling itself has ended, and still runs.
        let running = self.running_job().and_then(|job| self.as_job(job));
        jobs.extend(running);
        jobs.sort_by_key(|job| job.thread);
        jobs.dedup_by_key(|job| job.thread);
        jobs
    }

    /// A job's number, and its states from the top or else its task.
    pub fn job_name(&mut self, job: &Job) -> String {
        let (layers, mut names) = (self.layers(job), Vec::new());
        for layer in &layers {
            let state = self.field(layer, "state");
            names.extend(state.and_then(|state| self.stop.display(state.ty, &state.words).ok()));
        }
        let root = match layers.last() {
            Some(lowest) => self.field(lowest, "covered"),
            None => self.field(&job.object, "routine"),
        };
        names.extend(root.map(|root| self.module().type_name(root.ty).replacen("task ", "", 1)));
        format!("job {}: {}", job.thread - MAIN_THREAD, names.join(" < "))
    }

    fn layers(&mut self, job: &Job) -> Vec<Value> {
        let top = self.field(&job.object, "layer");
        std::iter::successors(top, |layer| self.field(layer, "below")).collect()
    }

    /// The active calls of the running thread, from the innermost, and lazily.
    pub fn running_frames(&self, is_job: bool) -> impl Iterator<Item = Frame> {
        let tick =
            self.target.scheduler.as_ref().map(|scheduler| scheduler.tick).filter(|_| is_job);
        let own =
            self.stop.frames().enumerate().take_while(move |(_, it)| Some(it.function) != tick);
        own.filter_map(|(level, active)| {
            let statement =
                self.target.info.statement_at(active.function, active.block, active.index)?;
            let start = self.target.info.statements[statement];
            let site =
                ((start.block, start.index) != (active.block, active.index)).then_some(active.site);
            Some(Frame { statement, level: Some(level), object: None, site })
        })
    }

    /// The calls of the main thread, or of `job`, from the innermost.
    pub fn stack(&mut self, job: Option<&Job>) -> Vec<Frame> {
        let current = self.current_thread();
        let Some(job) = job else {
            let in_job = if current == MAIN_THREAD { 0 } else { self.running_frames(true).count() };
            return self.running_frames(false).skip(in_job).collect();
        };
        let mut frames = match self.field(&job.object, "routine") {
            Some(routine) if job.thread != current => self.suspended_frames(routine),
            _ => self.running_frames(true).collect(),
        };
        for layer in self.layers(job) {
            if let Some(covered) = self.field(&layer, "covered") {
                frames.extend(self.suspended_frames(covered));
            }
        }
        frames
    }

    /// The call that `routine` is, and those that it waits for, from the innermost.
    fn suspended_frames(&mut self, routine: Value) -> Vec<Frame> {
        let (mut frames, mut next) = (Vec::new(), Some(routine));
        while let Some(routine) = next.take() {
            let Type::Object(declared) = self.declared(routine.ty) else { break };
            let fields = self.record(&routine).unwrap_or_default().1;
            let resume = declared.implements.first().and_then(|given| given.methods.first());
            if let Some(source) = resume.and_then(|&resume| self.target.info.routine(resume)) {
                let point = fields.first().map_or(0, |(_, point)| point.word() as usize);
                let waits_in = source.suspensions.get(point).copied().flatten();
                let statement = waits_in.unwrap_or(source.statements.start);
                frames.push(Frame {
                    statement,
                    level: None,
                    object: Some(routine.word()),
                    site: None,
                });
            }
            // The field for a callee is named after the type of its frame.
            let callees = fields.iter().filter(|(name, field)| {
                name.strip_prefix('$') == self.declared(field.ty).name().map(|ty| &ty.text[..])
            });
            next = callees.filter_map(|(_, callee)| self.content(callee)).find(|callee| {
                matches!(self.declared(callee.ty), Type::Object(object) if object.role == Role::Task)
            });
        }
        frames.reverse();
        frames
    }
}
