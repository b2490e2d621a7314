//! Saves, reloads and checkpoints.

use std::ffi::{c_char, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::sync::Arc;

use symbel::{Carried, ReloadError, SaveError, SaveFolder, Slots, read_file, write_file};

use super::{Core, VmPointer};
use crate::error::{Failure, Result, Status, report};
use crate::ffi::{Buffer, Data, Text, c_string, given, produce, slice};
use crate::loader::Program;
use crate::sources::{Reader, ask};

impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Failure {
        Failure::new(Status::CannotCarry, error)
    }
}

fn file_failure(path: &str, error: io::Error) -> Failure {
    Failure::new(Status::CannotCarry, format_args!("{path}: {error}"))
}

impl Core {
    fn note(&mut self, Carried { restarted, dropped }: Carried) {
        let restarted = restarted.iter().map(|state| format!("restarted: {state}\n"));
        let dropped = dropped.iter().map(|loss| format!("dropped: {loss}\n"));
        self.notes = c_string(&restarted.chain(dropped).collect::<String>());
    }

    fn restore(&mut self, save: &[u8]) -> Result {
        let carried = self.vm.restore(&mut self.host, save)?;
        self.note(carried);
        Ok(())
    }
}

/// Saves the variables, all that they reach, the jobs, the time and the random state, as bytes that are
/// the same on every engine and platform.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_save(vm: VmPointer<'_>, save: Option<&mut MaybeUninit<Buffer>>) -> Status {
    produce(save, || vm.idle(|vm, host| Ok(vm.save(host)?.into())))
}

/// Saves to a file, which a crash or a full disk leaves as it was.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_save_file(vm: VmPointer<'_>, path: Text<'_>) -> Status {
    report(|| {
        let (path, save) = (path.get("the path")?, vm.idle(|vm, host| Ok(vm.save(host)?))?);
        write_file(path, &save).map_err(|error| file_failure(path, error))
    })
}

/// Goes on from a save of this program or an earlier version. After a failure nothing has changed.
/// After a success, the objects that the host has kept are refused, and are only good to release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn symbel_restore(
    vm: VmPointer<'_>,
    save: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the host passes that many bytes.
    report(|| vm.get()?.core()?.restore(unsafe { slice(save.cast(), size, "the save")? }))
}

/// As `symbel_restore`, from a file.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_restore_file(vm: VmPointer<'_>, path: Text<'_>) -> Status {
    report(|| {
        let (path, mut core) = (path.get("the path")?, vm.get()?.core()?);
        let save =
            read_file(path, core.vm.largest_save()).map_err(|error| file_failure(path, error))?;
        core.restore(&save)
    })
}

/// Goes on in an edited program. The values and functions that the host holds stay valid. After a
/// failure nothing has changed.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_reload(vm: VmPointer<'_>, program: Option<&Program>) -> Status {
    report(|| {
        let (program, core) = (given(program, "the program")?, &mut *vm.get()?.core()?);
        // The new program's initialisers may call the host already.
        let earlier = std::mem::replace(&mut core.host.registry, Arc::clone(&program.registry));
        let carried = core.vm.reload(&mut core.host, &program.inner);
        let carried = carried.inspect_err(|_| core.host.registry = earlier)?;
        core.note(carried);
        Ok(())
    })
}

/// Loads the program again and reloads, if one of its files has changed. Call it in every frame. A
/// broken edit fails once, and the old code runs on. `reloaded` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_reload_if_changed(
    vm: VmPointer<'_>,
    reloaded: Option<&mut MaybeUninit<bool>>,
) -> Status {
    produce(reloaded.or(Some(&mut MaybeUninit::uninit())), || {
        let core = &mut *vm.get()?.core()?;
        match core.vm.reload_if_changed(&mut core.host) {
            Ok(carried) => Ok(carried.map(|carried| core.note(carried)).is_some()),
            Err(ReloadError::Load(error)) => Err(error.into()),
            Err(ReloadError::Carry(error)) => Err(error.into()),
        }
    })
}

/// Sets whether a restore or a reload leaves out what cannot be carried over. By default it fails.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_drop_losses(vm: VmPointer<'_>, drops: bool) -> Status {
    report(|| vm.set(|vm| vm.drop_losses(drops)))
}

/// What the last restore or reload left out or started over, a line for each; "" if nothing. It lasts
/// until the next one.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_carry_notes(vm: VmPointer<'_>) -> *const c_char {
    let mut notes = c"".as_ptr();
    report(|| vm.get()?.core().map(|core| notes = core.notes.as_ptr()));
    notes
}

/// Grants the script `save(slot)` and `load(slot)`, with a file in `folder` for each slot.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_grant_save_folder(vm: VmPointer<'_>, folder: Text<'_>) -> Status {
    report(|| {
        let folder = SaveFolder::new(folder.get("the folder")?);
        vm.set(|vm| vm.grant_slots(folder))
    })
}

/// Keeps a save in place of the slot's last, and tells whether that worked.
pub type SlotWriter = Option<
    unsafe extern "C-unwind" fn(
        state: *mut c_void,
        slot: *const c_char,
        save: *const c_void,
        size: usize,
    ) -> bool,
>;

struct HostSlots(SlotWriter, Reader, Data);

impl Slots for HostSlots {
    fn write(&mut self, slot: &str, save: &[u8]) -> io::Result<()> {
        let is_kept = self.0.filter(|_| !slot.contains('\0')).is_some_and(|write| {
            // SAFETY: the host gave the callback for this, and the arguments last for the call.
            unsafe { write(self.2.0, c_string(slot).as_ptr(), save.as_ptr().cast(), save.len()) }
        });
        is_kept.then_some(()).ok_or(io::ErrorKind::Other.into())
    }

    fn read(&mut self, slot: &str, _: usize) -> io::Result<Vec<u8>> {
        ask(self.1, self.2, slot).map(|sink| sink.0.concat()).ok_or(io::ErrorKind::NotFound.into())
    }
}

/// Grants the script `save(slot)` and `load(slot)` in the host's own storage. The callbacks get the
/// VM's `state`, and the slot's name as the script gave it, unchecked.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_grant_slots(vm: VmPointer<'_>, write: SlotWriter, read: Reader) -> Status {
    report(|| {
        given(write.zip(read), "a function")?;
        let slots = HostSlots(write, read, vm.get()?.state);
        vm.set(|vm| vm.grant_slots(slots))
    })
}

/// A copy in memory of all that a script can change, for rollback.
#[derive(Default)]
pub struct Checkpoint(symbel::Checkpoint);

/// Makes an empty checkpoint.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_checkpoint_new(
    checkpoint: Option<&mut MaybeUninit<Option<Box<Checkpoint>>>>,
) -> Status {
    produce(checkpoint, || Ok(Some(Box::default())))
}

/// Copies a VM into a checkpoint, whose memory it uses again.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_checkpoint_take(
    vm: VmPointer<'_>,
    checkpoint: Option<&mut Checkpoint>,
) -> Status {
    report(|| {
        let checkpoint = given(checkpoint, "the checkpoint")?;
        vm.set(|vm| vm.checkpoint_into(&mut checkpoint.0))
    })
}

/// Takes a VM back, or forward, to one of its checkpoints. The host's own objects stay as they are.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_rollback(vm: VmPointer<'_>, checkpoint: Option<&Checkpoint>) -> Status {
    report(|| {
        let checkpoint = given(checkpoint, "the checkpoint")?;
        vm.idle(|vm, _| {
            vm.rollback(&checkpoint.0).map_err(|error| Failure::new(Status::Misuse, error))
        })
    })
}

/// Frees a checkpoint.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_checkpoint_free(checkpoint: Option<Box<Checkpoint>>) {
    drop(checkpoint);
}

/// Gives a number that is equal in VMs whose scripts are in the same state, on any engine and platform.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_state_hash(
    vm: VmPointer<'_>,
    hash: Option<&mut MaybeUninit<u64>>,
) -> Status {
    produce(hash, || vm.idle(|vm, host| Ok(vm.state_hash(host)?)))
}
