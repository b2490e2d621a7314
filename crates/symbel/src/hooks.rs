//! The environment of an embedded VM until the host replaces it.

use std::io::Write;

use crate::{Environment, Outcome, RuntimeError, Transition};

type OnOutput = Box<dyn FnMut(&str) + Send>;
type OnTransition = Box<dyn FnMut(Transition<'_>) + Send>;

/// Prints to standard output unless told otherwise, and grants nothing.
#[derive(Default)]
pub(crate) struct Hooks {
    pub output: Option<OnOutput>,
    pub transition: Option<OnTransition>,
}

impl Environment for Hooks {
    fn write(&mut self, text: &str) -> Outcome {
        let Some(hook) = &mut self.output else {
            let mut out = std::io::stdout().lock();
            let written = out.write_all(text.as_bytes()).and_then(|()| out.flush());
            return written
                .map_err(|error| RuntimeError::new(format!("cannot write the output: {error}")));
        };
        hook(text);
        Ok(())
    }

    fn wants_transitions(&self) -> bool {
        self.transition.is_some()
    }

    fn transition(&mut self, transition: Transition<'_>) {
        self.transition.iter_mut().for_each(|hook| hook(transition));
    }
}
