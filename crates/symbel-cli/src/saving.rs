//! The part of `symbel run` that saves, restores and reloads.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use symbel::{Carried, ErrorKind, ReloadError, SaveError, SaveFolder, Vm};

use crate::commands::run::TICK_SECONDS;
use crate::failure::{Failure, Outcome, complain};

#[derive(clap::Args)]
pub struct SaveOptions {
    /// Save the game to this file when it stops, unless an error stops it.
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from this save in place of calling `main`.
    #[arg(long, value_name = "FILE", conflicts_with = "profile")]
    restore: Option<PathBuf>,
    /// Tick in real time, and reload the program whenever one of its files changes.
    #[arg(long, conflicts_with = "profile")]
    watch: bool,
    /// Leave out what a restore or a reload cannot carry over, in place of failing.
    #[arg(long)]
    drop_losses: bool,
    /// The folder for the script's `save` and `load` [default: `saves` beside the program]
    #[arg(long, value_name = "FOLDER")]
    save_folder: Option<PathBuf>,
}

impl SaveOptions {
    /// Calls `main` or restores a save.
    pub fn start(&self, vm: &mut Vm, program: &Path) -> Outcome<Option<Watcher>> {
        let folder = self.save_folder.clone().unwrap_or_else(|| program.with_file_name("saves"));
        vm.grant_slots(SaveFolder::new(folder).on_failure(|slot, error| match error {
            // A script may well try a slot to see whether it is there.
            symbel::SlotError::Io(error) if error.kind() == std::io::ErrorKind::NotFound => {}
            _ => complain(format_args!("warning: slot {slot:?}: {error}")),
        }));
        vm.drop_losses(self.drop_losses);
        match &self.restore {
            None => vm.start(&mut ())?,
            Some(path) => {
                let save = symbel::read_file(path, vm.largest_save());
                let save = save.map_err(|error| Failure::file(path.display(), error))?;
                warn_of(vm.restore(&mut (), &save).map_err(|error| failure(path, error))?);
            }
        }
        Ok(self.watch.then(|| Watcher { due: Instant::now() }))
    }

    /// Writes the save, if one is wanted.
    pub fn finish(&self, vm: &mut Vm) -> Outcome {
        let Some(path) = &self.save else { return Ok(()) };
        let save = vm.save(&mut ()).map_err(|error| failure(path, error))?;
        symbel::write_file(path, &save).map_err(|error| Failure::file(path.display(), error))
    }
}

fn failure(path: &Path, error: SaveError) -> Failure {
    match error {
        SaveError::Runtime(error) => Failure::Runtime(error),
        SaveError::Incompatible(_) => {
            Failure::file(path.display(), format_args!("{error}\n{DROP_HINT}"))
        }
        _ => Failure::file(path.display(), error),
    }
}

const DROP_HINT: &str =
    "help: declare a rename with `@was(old)`, or go on without these with --drop-losses";

fn warn_of(carried: Carried) {
    carried.restarted.iter().for_each(|state| complain(format_args!("warning: {state}")));
    carried.dropped.iter().for_each(|loss| complain(format_args!("warning: dropped: {loss}")));
}

/// Paces the ticks of `--watch`, and takes up edits between them.
pub struct Watcher {
    due: Instant,
}

impl Watcher {
    pub fn await_tick(&mut self, vm: &mut Vm) -> Outcome {
        std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
        let tick = Duration::from_secs_f64(TICK_SECONDS);
        self.due = (self.due + tick).max(Instant::now());
        match vm.reload_if_changed(&mut ()) {
            Ok(None) => {}
            Ok(Some(carried)) => {
                warn_of(carried);
                complain("reloaded");
            }
            Err(ReloadError::Carry(SaveError::Runtime(error)))
                if matches!(error.kind(), ErrorKind::Exit(_)) =>
            {
                return Err(error.into());
            }
            Err(error) => {
                match error {
                    ReloadError::Load(error) => _ = Failure::Load(error).report(),
                    ReloadError::Carry(SaveError::Incompatible(_)) => {
                        complain(format_args!("{error}\n{DROP_HINT}"))
                    }
                    ReloadError::Carry(_) => complain(error),
                }
                complain("not reloaded; the old code runs on");
            }
        }
        Ok(())
    }
}
