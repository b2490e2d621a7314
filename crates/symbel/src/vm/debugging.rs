//! Lets a debugger attach to a VM.
//!
//! Attaching and leaving are changes of the program, so they happen as the host is about to call it.

use std::io;

use super::Vm;
use crate::debug::Debugger;

impl<S: 'static> Vm<S> {
    /// Lets debuggers attach at `address`: a port on loopback, or `host:port`. Port 0 is any free one.
    ///
    /// This returns at once. The script runs as before until a client attaches, and again after it has left.
    pub fn debug(&mut self, address: &str) -> io::Result<&Debugger> {
        // The old one may have that very address.
        self.set_debugger(None);
        Ok(self.debugger.insert(Debugger::listen(address)?))
    }

    /// Replaces its debugger, and gives the old one. Dropping that ends its session.
    pub fn set_debugger(&mut self, debugger: Option<Debugger>) -> Option<Debugger> {
        self.inner.watch(None);
        std::mem::replace(&mut self.debugger, debugger)
    }

    /// Comes before a call of the script, and before the function to call is looked up. Only a host
    /// that calls the script through [`scope`](Self::scope) has to call this itself.
    #[inline(always)]
    pub fn attend(&mut self, state: &mut S) {
        if self.debugger.as_ref().is_some_and(|it| it.is_attached() != self.inner.is_watched()) {
            self.attach_or_detach(state);
        }
    }

    #[cold]
    #[inline(never)]
    fn attach_or_detach(&mut self, state: &mut S) {
        let attaches = !self.inner.is_watched();
        self.inner.watch(None);
        let built = self.rebuild(state, attaches);
        match (&self.debugger, built) {
            (Some(debugger), Ok(())) if attaches => {
                self.inner.watch(Some(debugger.watcher(self.program.texts())))
            }
            (Some(debugger), Err(problem)) if attaches => {
                debugger.refuse(&format!("cannot debug this game: {problem}"))
            }
            // If the usual build fails, the script runs on in the debugger's.
            _ => {}
        }
    }

    fn rebuild(&mut self, state: &mut S, debug_info: bool) -> Result<(), String> {
        if self.program.code().debug_info().is_some() != debug_info {
            let program = self.program.rebuilt(debug_info).map_err(|error| error.to_string())?;
            self.switch_program(state, &program).map_err(|error| error.to_string())?;
        }
        Ok(())
    }
}
