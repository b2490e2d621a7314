//! Host functions that finish later.

use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::Arc;

use symbel::{Finisher, RuntimeError};

use super::call::{Call, in_call};
use crate::error::{Status, report};
use crate::ffi::{Text, given};
use crate::value::{Held, Store, Value};

/// A task of the host for which a job waits. Any thread may use it, also after its VM is freed.
pub struct Task {
    finisher: Finisher<Held>,
    store: Arc<Store>,
}

/// Ends a host function that is declared as a `task`. The job waits until the host passes `*task` to
/// `symbel_task_finish` or `symbel_task_fail`, which it must do once.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_return_later(
    call: Option<NonNull<Call>>,
    task: Option<&mut MaybeUninit<Option<Box<Task>>>>,
) -> Status {
    let task = task.map(|task| task.write(None));
    in_call(call, |frame| {
        let (task, (pending, finisher)) =
            (given(task, "the place for the task")?, symbel::Task::new());
        if !frame.spelled.is_task {
            return Err(frame.misuse("cannot return later, as it is not declared as a `task`"));
        }
        frame.give(pending)?;
        *task = Some(Box::new(Task { finisher, store: Arc::clone(&frame.vm.store) }));
        Ok(())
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
