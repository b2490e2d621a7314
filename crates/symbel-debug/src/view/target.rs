//! What is worked out once for the program that is being debugged.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use symbel_bytecode::debug::{DebugInfo, Routine};
use symbel_bytecode::{FileId, FuncId, GlobalId, Role, Type, TypeId, Verified, entry};
use symbel_vm::Program;

/// Gives the text of a file of the program.
pub type ReadSource = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

pub struct Target {
    program: Arc<Program>,
    pub info: Arc<DebugInfo>,
    /// By file id.
    pub files: Vec<File>,
    /// The parts of the scheduler, if the program has jobs.
    pub scheduler: Option<Scheduler>,
    /// By type, whether a value may lead to a job.
    pub leads_to_jobs: Vec<bool>,
    /// How many instructions and exits come before each function, and last how many there are.
    pub first_addresses: Vec<usize>,
    read_source: ReadSource,
}

pub struct File {
    /// Where it is, without links, if it is on this machine's disk.
    pub real_path: Option<PathBuf>,
    text: OnceLock<Option<String>>,
}

/// What the debugger reads of the library's scheduler, besides the fields of `job` and `__Layer`.
pub struct Scheduler {
    pub tick: FuncId,
    /// Gives the job that has its turn.
    pub running: FuncId,
    /// The counts of jobs that have been spawned, and of those among them that have not ended.
    pub counts: [GlobalId; 2],
}

impl Target {
    pub fn new(program: &Arc<Program>, read_source: &ReadSource) -> Target {
        let info = Arc::clone(program.debug_info().expect("only such a program is watched"));
        let module = program.module();
        let files = module.files.iter().map(|file| File {
            real_path: std::fs::canonicalize(&file.path).ok().filter(|_| !file.built_in),
            text: OnceLock::new(),
        });
        let sizes = module.functions.iter().map(|it| it.instrs().count() + it.blocks.len());
        let ends = sizes.scan(0, |sum, size| {
            *sum += size;
            Some(*sum)
        });
        Target {
            files: files.collect(),
            scheduler: Scheduler::find(module, &info),
            leads_to_jobs: leads_to_jobs(module),
            first_addresses: [0].into_iter().chain(ends).collect(),
            program: Arc::clone(program),
            info,
            read_source: Arc::clone(read_source),
        }
    }

    pub fn module(&self) -> &Verified {
        self.program.module()
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.module().files[file.index()].path
    }

    /// The function in which a statement lies.
    pub fn routine_of(&self, statement: usize) -> &Routine {
        let routine = self.info.routine(self.info.statements[statement].function);
        routine.expect("a statement has a source")
    }

    pub fn text(&self, file: FileId) -> Option<&str> {
        let text =
            self.files[file.index()].text.get_or_init(|| (self.read_source)(self.path(file)));
        text.as_deref().map(|text| text.strip_prefix('\u{feff}').unwrap_or(text))
    }

    /// The characters of a line, which is counted from 1.
    pub fn line(&self, file: FileId, line: u32) -> impl Iterator<Item = char> {
        let text = self.text(file).unwrap_or_default();
        text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default().chars()
    }

    /// The file that a client means by `path`.
    ///
    /// Where both are on this disk they must be the same file. Else, as for a game on another machine,
    /// the file whose path ends in the most of the same names is taken, if only one does.
    pub fn find_file(&self, path: &str) -> Option<FileId> {
        let real = [path.to_owned(), path.replace('\\', "/")].map(std::fs::canonicalize);
        let real = real.into_iter().flatten().next();
        let files = (0..).map(FileId).zip(&self.files);
        let files = files.filter(|&(id, _)| !self.module().files[id.index()].built_in);
        if let Some((id, _)) =
            files.clone().find(|(_, file)| real.is_some() && file.real_path == real)
        {
            return Some(id);
        }
        let is_vague = real.is_none() || Path::new(path).is_relative();
        let candidates = files.filter(|(_, file)| is_vague || file.real_path.is_none());
        let mut scores: Vec<_> =
            candidates.map(|(id, _)| (shared_ending(path, self.path(id)), id)).collect();
        scores.sort_unstable();
        let (best, id) = scores.pop()?;
        (best > 0 && scores.last().is_none_or(|&(second, _)| second < best)).then_some(id)
    }
}

/// In how many names two paths end alike.
fn shared_ending(a: &str, b: &str) -> usize {
    let [a, b] =
        [a, b].map(|path| path.rsplit(['/', '\\']).filter(|name| !matches!(*name, "" | ".")));
    a.zip(b).take_while(|(a, b)| a == b).count()
}

impl Scheduler {
    fn find(module: &Verified, info: &DebugInfo) -> Option<Scheduler> {
        let global = |name: &str| {
            let mut globals = module.globals.iter();
            globals
                .position(|global| global.internal && global.name.text == name)
                .map(GlobalId::new)
        };
        Some(Scheduler {
            tick: module.export(entry::TICK)?.function,
            running: info.callables.iter().find(|it| it.name == "__running")?.function,
            counts: [global("__spawned")?, global("__alive")?],
        })
    }
}

fn leads_to_jobs(module: &Verified) -> Vec<bool> {
    let (mut holders, mut found) = (vec![Vec::new(); module.types.len()], Vec::new());
    for (id, ty) in (0..).map(TypeId).zip(&module.types) {
        ty.parts().for_each(|part| holders[part.index()].push(id));
        if let Type::Object(object) = ty {
            holders[id.index()].extend(object.implements.iter().map(|given| given.interface));
            found.extend((object.role == Role::Job).then_some(id));
        }
    }
    let mut leads = vec![false; module.types.len()];
    while let Some(ty) = found.pop() {
        if !std::mem::replace(&mut leads[ty.index()], true) {
            found.extend(&holders[ty.index()]);
        }
    }
    leads
}
