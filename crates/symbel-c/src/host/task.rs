//! Host functions that finish later.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::Arc;

use symbel::{Finisher, RuntimeError};

use super::call::{Call, in_call};
use crate::error::{Result, Status, report};
use crate::ffi::{Text, given, slice};
use crate::value::{Held, Store, Value};

/// A task of the host for which a job waits. Any thread may use it, also after its VM is freed.
pub struct Task {
    finisher: Finisher<Held>,
    store: Arc<Store>,
}

impl Task {
    /// A task as a job waits for it, and as the host holds it.
    pub(super) fn new(store: &Arc<Store>) -> (symbel::Task<Held>, Box<Task>) {
        let (pending, finisher) = symbel::Task::new();
        (pending, Box::new(Task { finisher, store: Arc::clone(store) }))
    }
}

/// Ends a host function that is declared as a `task`. The job waits until the host passes `*task` to
/// `symbel_task_finish` or `symbel_task_fail`, which it must do once.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_return_later(
    call: Option<NonNull<Call>>,
    task: Option<&mut MaybeUninit<Option<Box<Task>>>>,
) -> Status {
    return_later(call, task, Ok)
}

/// As `symbel_return_later`, and lets the job be saved while it waits. A restore gives a copy of the
/// bytes to the resumer of `kind`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn symbel_return_later_as(
    call: Option<NonNull<Call>>,
    kind: Text<'_>,
    bytes: *const c_void,
    size: usize,
    task: Option<&mut MaybeUninit<Option<Box<Task>>>>,
) -> Status {
    return_later(call, task, |pending| {
        // SAFETY: the host passes that many bytes.
        let bytes = unsafe { slice(bytes.cast::<u8>(), size, "the content")? };
        Ok(pending.saved_as(kind.get("the kind")?, bytes))
    })
}

fn return_later(
    call: Option<NonNull<Call>>,
    task: Option<&mut MaybeUninit<Option<Box<Task>>>>,
    describe: impl FnOnce(symbel::Task<Held>) -> Result<symbel::Task<Held>>,
) -> Status {
    let place = task.map(|task| task.write(None));
    in_call(call, |frame| {
        let (place, (pending, task)) =
            (given(place, "the place for the task")?, Task::new(&frame.vm.store));
        if !frame.spelled.is_task {
            return Err(frame.misuse("cannot return later, as it is not declared as a `task`"));
        }
        frame.give(describe(pending)?).map(|()| *place = Some(task))
    })
}

/// Frees a task, and lets its job go on with a copy of `result` in its next turn. A result of the
/// wrong type fails the job.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_task_finish(task: Option<Box<Task>>, result: Value) -> Status {
    report(|| {
        let Task { finisher, store } = *given(task, "the task")?;
        match Held::new(&store, &result) {
            Ok(result) => finisher.finish(result),
            Err(failure) => {
                finisher.fail(RuntimeError::from(failure.clone()));
                return Err(failure);
            }
        }
        Ok(())
    })
}

/// Frees a task, and fails its job with this message.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_task_fail(task: Option<Box<Task>>, message: Text<'_>) -> Status {
    report(|| given(task, "the task").map(|task| task.finisher.fail(message.lossy())))
}

/// Whether nothing waits for a task any more. It must be finished or failed all the same.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_task_is_cancelled(task: Option<&Task>) -> bool {
    task.is_none_or(|task| task.finisher.is_cancelled())
}
