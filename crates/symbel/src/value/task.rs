//! Host functions that finish later.
//!
//! The script holds a ticket, which is a host object, and asks about it once a turn.

use std::any::Any;
use std::error::Error;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use symbel_bytecode::TypeId;

use super::{ToScript, Types, Value, error};
use crate::api::Signature;
use crate::{Outcome, Scope};

/// The result of a host function that scripts call as a task: the job waits until its [`Finisher`] is used.
pub struct Task<T = ()>(Arc<Mutex<Option<Outcome<T>>>>, Option<Saved>);

/// The kind and the data that a save holds for a task.
type Saved = (String, Vec<u8>);

/// Finishes a [`Task`], from any thread. Dropping it unused fails the job that waits.
pub struct Finisher<T = ()>(Weak<Mutex<Option<Outcome<T>>>>);

impl<T> Task<T> {
    /// A pending task, and the means to finish it.
    pub fn new() -> (Task<T>, Finisher<T>) {
        let result = Arc::new(Mutex::new(None));
        let finisher = Finisher(Arc::downgrade(&result));
        (Task(result, None), finisher)
    }

    /// A task that has finished already, so that the job does not wait.
    pub fn ready(value: T) -> Task<T> {
        Task(Arc::new(Mutex::new(Some(Ok(value)))), None)
    }

    /// Lets a job be saved while it waits for this. A restore gives `data` to the hook that
    /// [`Api::resumes`](crate::Api::resumes) has for `kind`.
    pub fn saved_as(self, kind: &str, data: impl Into<Vec<u8>>) -> Task<T> {
        Task(self.0, Some((kind.to_owned(), data.into())))
    }

    pub(crate) fn or_saved_as(self, kind: &str, data: &[u8]) -> Task<T> {
        if self.1.is_some() { self } else { self.saved_as(kind, data) }
    }
}

impl<T> Finisher<T> {
    /// Lets the job go on with `value` in its next turn.
    pub fn finish(mut self, value: T) {
        self.settle(|| Ok(value));
    }

    /// Fails the job.
    pub fn fail(mut self, reason: impl Into<Box<dyn Error>>) {
        self.settle(|| Err(error(format_args!("{}", reason.into()))));
    }

    /// Whether nothing waits any more, as after `cancel()`.
    pub fn is_cancelled(&self) -> bool {
        self.0.strong_count() == 0
    }

    fn settle(&mut self, outcome: impl FnOnce() -> Outcome<T>) {
        if let Some(result) = std::mem::take(&mut self.0).upgrade() {
            *result.lock().unwrap_or_else(PoisonError::into_inner) = Some(outcome());
        }
    }
}

impl<T> Drop for Finisher<T> {
    fn drop(&mut self) {
        self.settle(|| Err(error(format_args!("the host dropped a task without finishing it"))));
    }
}

/// Writes the answer of a poll, and tells whether the task is done.
type Poll<S> = dyn Fn(&mut Scope<'_, S>, Option<TypeId>, &mut [u64]) -> Outcome<bool> + Send + Sync;

/// The value of a ticket; empty once the task is over.
struct Ticket<S>(Option<Arc<Poll<S>>>, Option<Saved>);

/// What a save holds for the value of a ticket.
pub(crate) fn saved_ticket<S: 'static>(value: &dyn Any) -> Option<&Saved> {
    value.downcast_ref::<Ticket<S>>()?.1.as_ref()
}

impl<T: Value> Value for Task<T> {
    const WORDS: Option<usize> = Some(1);

    fn describe(types: &mut Types) -> String {
        format!("task {}", T::describe(types))
    }
}

impl<T: ToScript + Send + 'static> ToScript for Task<T> {
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        scope.new_host(ty, self.into_ticket::<S>()).map(|ticket| slots[0] = ticket)
    }
}

impl<T: ToScript + Send + 'static> Task<T> {
    pub(crate) fn into_ticket<S: 'static>(self) -> Box<dyn Any + Send> {
        let poll = move |scope: &mut Scope<'_, S>, optional: Option<TypeId>, slots: &mut [u64]| {
            let value = self.0.lock().unwrap_or_else(PoisonError::into_inner).take().transpose()?;
            let done = value.is_some();
            optional.map_or(Ok(()), |ty| value.write(scope, ty, slots)).map(|()| done)
        };
        Box::new(Ticket::<S>(Some(Arc::new(poll)), self.1))
    }
}

fn ticket<'a, S: 'static>(scope: &'a mut Scope<'_, S>, handle: u64) -> Outcome<&'a mut Ticket<S>> {
    scope
        .host(handle)?
        .downcast_mut()
        .ok_or_else(|| error(format_args!("the object is no task of the host")))
}

/// The import `name.poll`, which gives whether the task is done and, if it has one, its optional result.
pub(crate) fn poll_ticket<S: 'static>(
    scope: &mut Scope<'_, S>,
    signature: &Signature,
    slots: &mut [u64],
) -> Outcome {
    let poll = ticket(scope, slots[0])?
        .0
        .clone()
        .ok_or_else(|| error(format_args!("the host's task has already ended")))?;
    let optional = Some(signature.result).filter(|&last| last != TypeId::BOOL);
    let done = poll(scope, optional, &mut slots[1..]);
    if done != Ok(false) {
        // After a rollback the job may ask again, and must not wait for ever.
        ticket(scope, slots[0])?.0 = None;
    }
    done.map(|done| slots[0] = done.into())
}

/// The import `name.cancel`.
pub(crate) fn cancel_ticket<S: 'static>(
    scope: &mut Scope<'_, S>,
    _: &Signature,
    slots: &mut [u64],
) -> Outcome {
    ticket(scope, slots[0]).map(|ticket| ticket.0 = None)
}
