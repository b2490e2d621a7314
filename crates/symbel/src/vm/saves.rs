//! Saving, restoring and reloading a VM.

use std::io;
use std::thread::{self, JoinHandle};

use symbel_vm::{SaveOptions, SlotRequest};

use super::Vm;
use crate::loader::Watch;
use crate::{Carried, Program, ReloadError, SaveError, SlotError, Slots};

/// What the host has chosen about saves and reloads.
pub(super) struct Settings<S> {
    drops_losses: bool,
    slots: Option<Box<dyn Slots>>,
    /// The files as they were at the last attempt to reload, if there has been one.
    watch: Option<Watch>,
    /// Loads the running program once more, with the optimiser.
    optimising: Option<JoinHandle<Option<Program<S>>>>,
}

impl<S> Default for Settings<S> {
    fn default() -> Self {
        Settings { drops_losses: false, slots: None, watch: None, optimising: None }
    }
}

impl<S: 'static> Vm<S> {
    /// Its variables, all that they reach, its jobs, the time and the random state, as bytes that are
    /// the same on every engine and platform. [`write_file`](crate::write_file) stores them safely.
    pub fn save(&mut self, state: &mut S) -> Result<Vec<u8>, SaveError> {
        self.scope(state)?;
        self.inner.save(state, &*self.program.keepers)
    }

    /// Goes on from a save, of this program or of an earlier version, and then runs `reloaded()`.
    ///
    /// After an error nothing has changed. After a success, the objects, callbacks and handles that
    /// the host kept belong to the game that was replaced, and are refused.
    pub fn restore(&mut self, state: &mut S, save: &[u8]) -> Result<Carried, SaveError> {
        let carried =
            self.inner.restore(state, save, &*self.program.keepers, self.options(true))?;
        self.initialised = true;
        Ok(carried)
    }

    /// Goes on in an edited program, and then runs its `reloaded()`. All that the host holds stays valid.
    ///
    /// After an error nothing has changed.
    pub fn reload(&mut self, state: &mut S, program: &Program<S>) -> Result<Carried, SaveError> {
        self.carry_into(state, program, true)
    }

    /// As [`reload`](Self::reload), but the script is not told: for the same source on another engine.
    pub fn switch_program(
        &mut self,
        state: &mut S,
        program: &Program<S>,
    ) -> Result<Carried, SaveError> {
        self.carry_into(state, program, false)
    }

    fn carry_into(
        &mut self,
        state: &mut S,
        program: &Program<S>,
        announces: bool,
    ) -> Result<Carried, SaveError> {
        self.scope(state)?;
        let carried = self.inner.reload(state, &program.linked, self.options(announces))?;
        (self.program, self.saves.watch, self.saves.optimising) = (program.clone(), None, None);
        Ok(carried)
    }

    /// Loads the program again and [reloads](Self::reload), if a file that it was loaded from has
    /// changed. It is meant to be called in every frame.
    ///
    /// A broken edit gives its error once, and the old code runs on until the next change. An edit of
    /// a large program runs unoptimised at first. A thread optimises it, and a later call switches to that.
    pub fn reload_if_changed(&mut self, state: &mut S) -> Result<Option<Carried>, ReloadError> {
        let Some(origin) = self.program.origin.clone() else { return Ok(None) };
        let watch = self.saves.watch.get_or_insert_with(|| origin.watch.clone());
        if !origin.has_changed(watch) {
            let thread = self.saves.optimising.take_if(|thread| thread.is_finished());
            if let Some(program) = thread.and_then(|thread| thread.join().ok()?) {
                let watch = self.saves.watch.clone();
                self.switch_program(state, &program)?;
                self.saves.watch = watch;
            }
            return Ok(None);
        }
        let defers = origin.is_slow_to_optimise() && !cfg!(target_family = "wasm");
        let (program, seen) = origin.loader.load_watched(&origin.path, !defers);
        *watch = seen.clone();
        let carried = self.reload(state, &program?)?;
        if defers {
            let optimise = move || {
                let (program, again) = origin.loader.load_watched(&origin.path, true);
                program.ok().filter(|_| again.agrees_with(&seen))
            };
            self.saves.optimising = thread::Builder::new().spawn(optimise).ok();
        }
        Ok(Some(carried))
    }

    /// Whether a restore or a reload leaves out what cannot be carried over. By default it fails.
    pub fn drop_losses(&mut self, drops: bool) {
        self.saves.drops_losses = drops;
    }

    fn options(&self, announces: bool) -> SaveOptions {
        SaveOptions { drops_losses: self.saves.drops_losses, announces }
    }

    /// Grants the script the tasks `save(slot)` and `load(slot)`, which happen as a tick ends.
    pub fn grant_slots(&mut self, slots: impl Slots) {
        self.saves.slots = Some(Box::new(slots));
        self.inner.grant_slots();
    }

    pub(super) fn serve_slots(&mut self, state: &mut S) {
        let Some(mut slots) = self.saves.slots.take() else { return };
        for request in self.inner.slot_requests() {
            match self.serve(state, &mut *slots, &request) {
                // The other requests were those of the game that is gone.
                Ok(()) if request.loads => break,
                Ok(()) => self.inner.answer_slot_request(&request, true),
                Err(SlotError::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => {
                    slots.failed(&request.slot, &error);
                    self.inner.answer_slot_request(&request, false);
                }
            }
        }
        self.saves.slots = Some(slots);
    }

    fn serve(
        &mut self,
        state: &mut S,
        slots: &mut dyn Slots,
        request: &SlotRequest,
    ) -> Result<(), SlotError> {
        if !request.loads {
            return Ok(slots.write(&request.slot, &self.save(state)?)?);
        }
        let save = slots.read(&request.slot, self.largest_save())?;
        Ok(self.restore(state, &save).map(drop)?)
    }

    /// The most bytes that a save can have under its memory cap.
    pub fn largest_save(&self) -> usize {
        symbel_vm::largest_save(self.limits())
    }
}
