//! A VM as its watcher sees it.

use std::ops::{Deref, DerefMut};

use symbel_bytecode::{Kind, Reg, Role, Type, TypeId};

use super::{Activation, Past};
use crate::abi::Context;
use crate::interp::inspect;
use crate::object::Call;
use crate::{RuntimeError, Scope};

/// Stands for the host's state, which a watcher passes on to the script's calls but cannot see.
pub struct Lent(());

/// A stopped VM. It is a [`Scope`], whose handles last until the VM goes on.
///
/// A call through it stops nowhere and takes no time. If it reaches the host, the recording starts over.
pub struct Stop<'a> {
    scope: Scope<'a, Lent>,
    now: u64,
    wake: u64,
}

impl<'a> Deref for Stop<'a> {
    type Target = Scope<'a, Lent>;

    fn deref(&self) -> &Self::Target {
        &self.scope
    }
}

impl DerefMut for Stop<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.scope
    }
}

/// A scope that lends the state that `context` has been lent already.
///
/// # Safety
///
/// The state stays lent for as long as the scope lasts.
pub(super) unsafe fn scope_of(context: &mut Context) -> Scope<'_, Lent> {
    // SAFETY: `Lent` has no size, and its address, which is all that a scope passes on, is the state's.
    unsafe {
        let state = &mut *context.state.cast::<Lent>();
        Scope::new(context, state)
    }
}

impl<'a> Stop<'a> {
    /// # Safety
    ///
    /// As for [`scope_of`].
    pub(super) unsafe fn new(context: &'a mut Context, now: u64, wake: u64) -> Stop<'a> {
        // SAFETY: as the caller promises.
        Stop { scope: unsafe { scope_of(context) }, now, wake }
    }

    /// Gives the time at which the watcher wants to be called.
    pub(super) fn end(self) -> u64 {
        self.wake
    }

    /// The time of this moment.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Has the watcher called at `time`, whatever is armed.
    pub fn wake_at(&mut self, time: u64) {
        self.wake = time;
    }

    /// Has the watcher called at these statements, and no others.
    pub fn arm(&mut self, statements: impl IntoIterator<Item = usize>) {
        let armed = &mut self.scope.context.watching.armed;
        armed.fill(false);
        statements.into_iter().for_each(|statement| armed[statement] = true);
    }

    /// Hands the host the output that is waiting. A failure shows again at the script's next write.
    pub fn flush(&mut self) {
        let context = &mut *self.scope.context;
        if let Err(failed) = context.flush() {
            context.catch(failed);
        }
    }

    /// How many calls are active.
    pub fn depth(&self) -> usize {
        let context = &*self.scope.context;
        u64::from(context.limits.depth).saturating_sub(context.depth) as usize
    }

    /// The active calls, from the innermost, which is at level 0.
    pub fn frames(&self) -> impl Iterator<Item = Activation> {
        inspect::activations(self.scope.context)
    }

    /// Adds the words of a variable's register to `words`. Tells whether the frame has such a register.
    pub fn register(&mut self, level: usize, register: Reg, words: &mut Vec<u64>) -> bool {
        let context = &mut *self.scope.context;
        let Some((slot, kind)) = inspect::slot(context, level, register) else { return false };
        // SAFETY: the stack of a program with debug information starts as zeros, and a pinned reference
        // is cleared on entry and a root from then on.
        let slot = unsafe { &*slot };
        match kind.referent() {
            Some(_) => words.push(context.handle(slot[0])),
            None => words.extend(slot),
        }
        true
    }

    /// Writes what [`register`](Self::register) reads.
    pub fn set_register(
        &mut self,
        level: usize,
        register: Reg,
        words: &[u64],
    ) -> Result<(), RuntimeError> {
        let context = &mut *self.scope.context;
        let slot = inspect::slot(context, level, register);
        let (slot, kind) = slot
            .filter(|(slot, _)| slot.len() == words.len())
            .ok_or_else(|| RuntimeError::new("the frame has no such variable"))?;
        // SAFETY: the slot is the register's own, and a reference is checked against its kind.
        unsafe {
            match kind {
                Kind::Ref(_) | Kind::Nullable(_) => (*slot)[0] = context.resolve(words[0], kind)?,
                _ => (*slot).copy_from_slice(words),
            }
        }
        Ok(())
    }

    /// [`Scope::set_fields`] for an object of any kind that code can change: also a cell or a frame.
    pub fn set_body(&mut self, object: u64, slots: &[u64]) -> Result<(), RuntimeError> {
        let context = &mut *self.scope.context;
        let object = context.object(object)?;
        let ty = &context.program.module().types[object.ty().index()];
        if !matches!(ty, Type::Object(declared) if declared.role != Role::Closure) {
            return Err(RuntimeError::new("this value cannot be changed in part"));
        }
        context.operate(|call: &mut Call<'_>| {
            let words = call.checked(call.program.module().body(object.ty()), slots)?;
            // SAFETY: the words are checked, and their handles keep their objects alive.
            unsafe { call.set_record(object, &words) };
            Ok(())
        })
    }

    /// What `==` gives for two values of type `ty`.
    pub fn equal(&mut self, ty: TypeId, a: &[u64], b: &[u64]) -> Result<bool, RuntimeError> {
        self.scope.context.operate(|call| {
            let (mut a_words, mut b_words) = Default::default();
            let mut call = Call::new(call);
            let (a, b) = (call.value(ty, a, &mut a_words)?, call.value(ty, b, &mut b_words)?);
            call.equal(a, b)
        })
    }

    /// A number that is the same for all handles to one object, until the VM goes on.
    pub fn identity(&self, handle: u64) -> Result<u64, RuntimeError> {
        Ok(self.scope.context.object(handle)?.word())
    }

    /// Whether this moment is being replayed.
    pub fn is_past(&self) -> bool {
        self.scope.context.watching.is_replaying()
    }

    /// Starts the recording with the host's next call, or ends it.
    pub fn record(&mut self, records: bool) {
        let watching = &mut self.scope.context.watching;
        if !records {
            watching.forget();
        }
        watching.history.is_wanted = records;
    }

    /// The time at which the recording starts, if there is one.
    pub fn recorded_since(&self) -> Option<u64> {
        self.scope.context.watching.history.starts().next()
    }

    /// Sets the present aside for as long as `visit` runs. Gives `None` if this is the past already, or
    /// nothing is recorded.
    pub fn visit_past<R>(&mut self, visit: impl FnOnce(&mut Past<'_>) -> R) -> Option<R> {
        let possible = !self.is_past() && self.recorded_since().is_some();
        possible.then(|| visit(&mut Past::new(self.scope.context, self.now)))
    }
}
