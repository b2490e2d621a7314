//! One run of a program. It goes as under `symbel run`, but hands control back whenever it would wait.

use std::collections::VecDeque;

use symbel::bytecode::{file, verify};
use symbel::{
    Environment, ErrorKind, Fuel, Input, Limits, Loader, Outcome, RuntimeError, SaveError, Vm,
};

use crate::protocol::{Failure, Place, Problem, Progress, RunOptions};
use crate::slots::PageSlots;
use crate::{Channel, Files, Page, Reply};

const TICK_SECONDS: f64 = 1.0 / 60.0;
/// A wasm32 memory has 4 GiB at most, never shrinks, and also holds what the cap does not count.
const MOST_MEMORY: u64 = 1 << 30;

pub struct Session {
    vm: Vm,
    slots: PageSlots,
    /// Its exit status, once it is over.
    status: Option<i64>,
}

impl Session {
    pub fn new(
        page: Page,
        files: &Files,
        bytecode: &[u8],
        options: RunOptions,
    ) -> Result<Session, String> {
        let module = file::decode(bytecode).map_err(|error| error.to_string())?;
        let module = verify(module).map_err(|error| format!("invalid bytecode: {error}"))?;
        let program = Loader::new().link("the program", module).map_err(|error| match error {
            symbel::Error::Load { message, .. } => message,
            other => other.to_string(),
        })?;
        let mut vm = Vm::new(&program);
        let limits = vm.limits();
        vm.set_limits(Limits {
            fuel: options.fuel.map_or(Fuel::Unlimited, Fuel::Total),
            memory: options.memory.map(|bytes| bytes.min(MOST_MEMORY) as usize).or(limits.memory),
            ..limits
        });
        vm.seed(options.seed);
        vm.set_environment(Browser {
            page,
            files: files.clone(),
            args: options.args,
            lines: options.lines,
            input: VecDeque::new(),
            input_ended: false,
            reading: false,
            failed: false,
        });
        let slots = PageSlots::new(page);
        vm.grant_slots(slots.clone());
        Ok(Session { vm, slots, status: None })
    }

    pub fn start(&mut self) -> Reply {
        self.advance(|session| session.vm.start(&mut ()))
    }

    pub fn tick(&mut self, most: u32) -> Reply {
        self.advance(|Session { vm, slots, .. }| {
            for _ in 0..most {
                let may_load = slots.has_answer();
                browser(vm).reading = false;
                let mut errors = vm.tick(&mut (), TICK_SECONDS);
                slots.forget_answer();
                // The failures of jobs have been reported, so an error here ended the tick itself.
                errors.pop().map_or(Ok(()), Err)?;
                // After a load, the job that waited for a line belongs to the game that is gone.
                browser(vm).reading &= !may_load;
                if browser(vm).reading || slots.errand().is_some() || vm.job_count(&mut ())? == 0 {
                    break;
                }
            }
            Ok(())
        })
    }

    pub fn give(&mut self, line: Option<String>) {
        let browser = browser(&mut self.vm);
        browser.input_ended |= line.is_none();
        browser.input.extend(line);
    }

    pub fn answer(&mut self, bytes: Option<Vec<u8>>) -> Reply {
        self.slots.answer(bytes);
        self.resume()
    }

    pub fn save(&mut self) -> Result<Vec<u8>, SaveError> {
        self.vm.save(&mut ())
    }

    pub fn restore(&mut self, save: &[u8]) -> Result<Reply, SaveError> {
        self.vm.restore(&mut (), save)?;
        self.status = None;
        Ok(self.resume())
    }

    fn resume(&mut self) -> Reply {
        browser(&mut self.vm).reading = false;
        self.advance(|_| Ok(()))
    }

    /// Calls `run` unless the program is over, and tells where it stands then.
    fn advance(&mut self, run: impl FnOnce(&mut Session) -> Outcome) -> Reply {
        if let Some(status) = self.status {
            return Reply::Progress(Progress::Ended { status });
        }
        let jobs = run(self).and_then(|()| self.vm.job_count(&mut ()));
        let browser = browser(&mut self.vm);
        let status = match jobs {
            Ok(0) => browser.failed.into(),
            Ok(jobs) => {
                let reading = browser.reading.then_some(Progress::Reading { alone: jobs == 1 });
                return Reply::Progress(
                    self.slots.errand().or(reading).unwrap_or(Progress::Running),
                );
            }
            Err(error) => match error.kind() {
                ErrorKind::Exit(code) => code,
                _ => {
                    browser.job_failed(error);
                    1
                }
            },
        };
        self.status = Some(status);
        Reply::Progress(Progress::Ended { status })
    }
}

fn browser(vm: &mut Vm) -> &mut Browser {
    vm.environment().expect("the session has set it")
}

/// What a page grants a script: output, input, the clock, and the files that it was given.
struct Browser {
    page: Page,
    files: Files,
    args: Vec<String>,
    lines: bool,
    input: VecDeque<String>,
    input_ended: bool,
    /// Whether a job found no line in the latest tick.
    reading: bool,
    failed: bool,
}

impl Environment for Browser {
    fn write(&mut self, text: &str) -> Outcome {
        (self.page.send)(Channel::Output, text.as_bytes());
        Ok(())
    }

    fn wants_lines(&self) -> bool {
        self.lines
    }

    fn args(&self) -> Vec<String> {
        self.args.clone()
    }

    fn poll_line(&mut self) -> Outcome<Input> {
        Ok(match self.input.pop_front() {
            Some(line) => Input::Line(line),
            None if self.input_ended => Input::Ended,
            None => {
                self.reading = true;
                Input::Pending
            }
        })
    }

    fn read_file(&mut self, path: &str, _most: usize) -> Outcome<Option<String>> {
        let text = self.files.get(path).and_then(|bytes| str::from_utf8(bytes).ok());
        Ok(text.map(|text| text.strip_prefix('\u{feff}').unwrap_or(text).to_owned()))
    }

    fn clock(&mut self) -> Outcome<f64> {
        Ok((self.page.clock)())
    }

    fn job_failed(&mut self, error: RuntimeError) -> Option<RuntimeError> {
        self.failed = true;
        let (file, at) = error.trace().first().map_or_else(Default::default, |frame| {
            (frame.file.clone(), Place { line: frame.line, column: frame.column })
        });
        let problem = Problem { message: error.message().to_owned(), file, from: at, to: at };
        self.page
            .send_json(Channel::Error, &Failure { problem, report: format!("error: {error}\n") });
        None
    }
}
