//! The hash of a VM's state, which is that of a save.

use super::{SaveError, write};
use crate::Vm;
use crate::object::Call;

impl<S> Vm<S> {
    /// A hash of all that a save holds, but for the content of snapshots and of the host's objects.
    /// Its globals are initialised.
    pub fn state_hash(&mut self) -> Result<u64, SaveError> {
        let call = Call::new(&mut self.context);
        let (bytes, _) = write::write(call, &[], false, &mut |_, _, _| Ok(Vec::new()))?;
        Ok(twox_hash::XxHash64::oneshot(0, &bytes))
    }
}
