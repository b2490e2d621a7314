//! The boundary between a watched script and its host. In the present, what crosses it is logged. In a
//! replay nothing crosses it: the log plays the host's part.

use std::any::Any;

use symbel_bytecode::{FuncId, GlobalId, TypeId};

use super::stop::{Lent, scope_of};
use super::tape::{self, Act, Record};
use super::{EVALUATION_STATEMENTS, Replayed, Why};
use crate::abi::{Binding, Context, Status};
use crate::error::Outcome;
use crate::host::Input;
use crate::{Cursor, Environment, RuntimeError, Scope};

type Result<T = ()> = std::result::Result<T, RuntimeError>;

impl Context {
    /// Logs what the host is about to do, if a recording is under way.
    #[cold]
    pub(crate) fn log(&mut self, act: Act, parts: &[&[u64]]) {
        let watching = &mut self.watching;
        if !watching.is_stopped && !watching.is_replaying() {
            watching.history.write(act, self.heap.pinned.len(), parts);
        }
    }

    #[cold]
    pub(crate) fn log_text(&mut self, act: Act, text: &str) {
        self.log(act, &[&tape::pack(text)]);
    }

    /// Comes before each call that the host, or a watcher, makes into a watched script.
    #[cold]
    pub(crate) fn announce_call(&mut self, act: Act, parts: &[&[u64]]) -> Result {
        if self.watching.is_stopped {
            self.watching.countdown = EVALUATION_STATEMENTS;
            return Ok(());
        }
        if self.nesting == 0 && !self.watching.is_replaying() {
            self.keep_history();
        }
        self.log(act, parts);
        if self.nesting > 0 {
            return Ok(());
        }
        self.show(self.watching.now() + 1, Why::Entry).map_err(|failed| self.catch(failed))?;
        // The watcher may just have asked for a recording, which then starts with this very call.
        if !self.watching.is_replaying() && self.watching.history.is_wanted_but_missing() {
            self.begin_history(self.watching.now() - 1);
            self.log(act, parts);
        }
        Ok(())
    }

    /// [`ask`](Context::ask) in a watched VM.
    #[cold]
    pub(crate) fn ask_watched<R: Clone + Send + 'static>(
        &mut self,
        question: impl FnOnce(&mut dyn Environment) -> Result<R>,
    ) -> Outcome<R> {
        let answer = if self.watching.is_replaying() {
            let Some(answer) = self.replay_answer() else {
                return Err(self.end_replay(Replayed::Diverged));
            };
            answer
        } else {
            let answer = crate::host::contain(|| question(&mut *self.environment));
            self.log_answer(&answer);
            answer
        };
        answer.map_err(|error| self.throw(error))
    }

    fn log_answer<R: Clone + Send + 'static>(&mut self, answer: &Result<R>) {
        if self.watching.is_stopped {
            // Whether the host listens to transitions is asked all the time, and changes nothing.
            if !(answer as &dyn Any).is::<Result<bool>>() {
                self.watching.forget();
            }
        } else if (answer as &dyn Any).downcast_ref::<Result>().is_some_and(Result::is_ok) {
            self.log(Act::Done, &[]);
        } else {
            self.watching.history.keep(answer.clone(), owned_bytes(answer));
            self.log(Act::Answer, &[]);
        }
    }

    fn replay_answer<R: Clone + 'static>(&mut self) -> Option<Result<R>> {
        let plain = |answer: &dyn Any| answer.downcast_ref::<R>().cloned().map(Ok);
        if self.watching.is_stopped {
            return plain(&false).or_else(|| Some(Err(not_in_the_past())));
        }
        match self.next_record()?.act {
            Act::Done => plain(&()),
            Act::Answer => self.next_answer(),
            _ => None,
        }
    }
}

/// About how much memory an answer of the environment owns.
fn owned_bytes<R: 'static>(answer: &Result<R>) -> usize {
    let answer: &dyn Any = match answer {
        Ok(answer) => answer,
        Err(error) => return error.size(),
    };
    match (answer.downcast_ref(), answer.downcast_ref(), answer.downcast_ref::<Option<Vec<u8>>>()) {
        (Some(Some::<String>(text)), ..) | (_, Some(Input::Line(text)), _) => text.len(),
        (.., Some(Some(bytes))) => bytes.len(),
        _ => answer
            .downcast_ref::<Option<RuntimeError>>()
            .into_iter()
            .flatten()
            .map(RuntimeError::size)
            .sum(),
    }
}

fn not_in_the_past() -> RuntimeError {
    RuntimeError::new("the host cannot be called in the past")
}

/// Calls a function of the host for a watched script.
///
/// # Safety
///
/// The arguments are those of the import, and `function` runs the host's code with them.
#[cold]
pub(crate) unsafe fn call_host(
    context: *mut Context,
    slots: *mut u64,
    binding: &Binding,
    function: impl FnOnce() -> Status,
) -> Status {
    let signature = &binding.signature;
    // SAFETY: as the caller promises. The context is not borrowed while `function` runs.
    unsafe {
        if (*context).watching.is_replaying() {
            let slots = std::slice::from_raw_parts_mut(slots, signature.words);
            let outcome = {
                let mut scope = scope_of(&mut *context);
                scope.context.export(&signature.params, slots);
                play_function(&mut scope, slots)
                    .and_then(|()| scope.context.import(&signature.results, slots))
            };
            return outcome.map_err(|error| (*context).throw(error)).into();
        }
        let (status, context) = (function(), &mut *context);
        if context.watching.is_stopped {
            context.watching.forget();
        } else if let Some(error) = context.failure.error().filter(|_| status != Status::Ok) {
            context.watching.history.keep(error.clone(), error.size());
            context.log(Act::Fail, &[]);
        } else if signature.is_scalar {
            // Any other logs its results itself, while they are still handles.
            context.log(Act::Return, &[std::slice::from_raw_parts(slots, signature.results.words)]);
        }
        status
    }
}

/// Does what the log says that a function of the host did.
fn play_function(scope: &mut Scope<'_, Lent>, slots: &mut [u64]) -> Result {
    if scope.context.watching.is_stopped {
        return Err(not_in_the_past());
    }
    while let Some(record) = scope.context.next_record() {
        match record.act {
            Act::Return if record.words.len() <= slots.len() => {
                slots[..record.words.len()].copy_from_slice(&record.words);
                return Ok(());
            }
            Act::Fail => match scope.context.next_answer() {
                Some(error) => return Err(error),
                None => break,
            },
            _ if play(scope, record) => {}
            _ => break,
        }
    }
    let failed = scope.context.end_replay(Replayed::Diverged);
    Err(scope.context.catch(failed))
}

/// Does again what the host did, errors and all. Tells whether it is something that a host does.
pub(super) fn play(
    scope: &mut Scope<'_, Lent>,
    Record { act, handles, mut words }: Record,
) -> bool {
    if handles > scope.context.heap.pinned.len() {
        return false;
    }
    scope.context.heap.pinned.truncate(handles);
    let room = |count: u64| vec![0; count as usize];
    let (ty, global) = (|id: u64| TypeId(id as u32), |id: u64| GlobalId(id as u32));
    let _ = match (act, &mut words[..]) {
        (Act::Call, &mut [function, ref mut slots @ ..]) => {
            scope.call(FuncId(function as u32), slots)
        }
        (Act::Initialise, _) => scope.initialise(),
        (Act::Root, &mut [handle, index]) => scope.root(handle).map(|root| {
            let replay = scope.context.watching.replay.as_mut();
            replay.and_then(|replay| replay.roots.insert(index as usize, root));
        }),
        (Act::Local, &mut [index]) => {
            let replay = scope.context.watching.replay.as_ref();
            match replay.and_then(|replay| replay.roots.get(&(index as usize)).cloned()) {
                Some(root) => scope.local(&root).map(drop),
                None => return false,
            }
        }
        (Act::NewString, text) => scope.new_string(tape::unpack(text)).map(drop),
        (Act::Word, text) => scope.word(tape::unpack(text)).map(drop),
        (Act::NewArray, &mut [id, capacity]) => {
            scope.new_array(ty(id), capacity as usize).map(drop)
        }
        (Act::ArrayRead, &mut [array, start, count, slots]) => {
            scope.array_read(array, start as usize, count as usize, &mut room(slots))
        }
        (Act::ArraySet, &mut [array, index, ref value @ ..]) => {
            scope.array_set(array, index as usize, value)
        }
        (Act::ArrayExtend, &mut [array, count, ref values @ ..]) => {
            scope.array_extend(array, count as usize, values)
        }
        (Act::NewMap, &mut [id]) => scope.new_map(ty(id)).map(drop),
        (Act::MapSet, &mut [map, key_words, ref entry @ ..]) => {
            let (key, value) = entry.split_at(key_words as usize);
            scope.map_set(map, key, value)
        }
        (Act::MapNext, &mut [map, position, stamp, key, value]) => {
            let cursor = &mut Cursor { position, stamp };
            scope.map_next(map, cursor, &mut room(key), &mut room(value)).map(drop)
        }
        (Act::NewObject, &mut [id, ref fields @ ..]) => scope.new_object(ty(id), fields).map(drop),
        (Act::Fields, &mut [object, count]) => scope.fields(object, &mut room(count)),
        (Act::SetFields, &mut [object, ref fields @ ..]) => scope.set_fields(object, fields),
        (Act::NewHost, &mut [id]) => scope.new_host(ty(id), Box::new(())).map(drop),
        (Act::Global, &mut [id, symbol, count]) => {
            scope.global(global(id), symbol as u32, &mut room(count))
        }
        (Act::SetGlobal, &mut [id, symbol, ref value @ ..]) => {
            scope.set_global(global(id), symbol as u32, value)
        }
        _ => return false,
    };
    true
}
