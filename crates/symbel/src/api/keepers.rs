//! How the host's own values and its pending tasks go into a save and come back.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use symbel_vm::Keeper;

use super::Api;
use super::check::TICKET;
use crate::value::{Lends, Shared, error, saved_ticket};
use crate::{Opaque, Outcome, Task, ToScript};

type Save<S> = Arc<dyn Fn(&mut S, &mut dyn Any) -> Outcome<Vec<u8>> + Send + Sync>;
type Restore<S> = Arc<dyn Fn(&mut S, &[u8]) -> Outcome<Box<dyn Any + Send>> + Send + Sync>;

/// The hooks of one host.
pub(crate) struct Keepers<S> {
    /// By the name of the type.
    values: BTreeMap<String, (Save<S>, Restore<S>)>,
    /// By the kind that a task was saved as.
    tasks: BTreeMap<String, Restore<S>>,
}

impl<S> Default for Keepers<S> {
    fn default() -> Self {
        Keepers { values: BTreeMap::new(), tasks: BTreeMap::new() }
    }
}

impl<S> Clone for Keepers<S> {
    fn clone(&self) -> Self {
        Keepers { values: self.values.clone(), tasks: self.tasks.clone() }
    }
}

impl<S: 'static> Api<S> {
    /// Lets saves hold values of `T`. The bytes that `restore` gets come from a file, and may be anything.
    pub fn saves<T: Opaque>(
        &mut self,
        save: impl Fn(&mut S, &T) -> Vec<u8> + Send + Sync + 'static,
        restore: impl Fn(&mut S, &[u8]) -> Outcome<T> + Send + Sync + 'static,
    ) -> &mut Self {
        let save: Save<S> = Arc::new(move |state, value| {
            let value = value.downcast_ref::<Shared<T>>();
            let value = value.ok_or_else(|| error(format_args!("it is no value of its type")))?;
            value.lend().map(|value| save(state, &value))
        });
        let restore: Restore<S> =
            Arc::new(move |state, bytes| Ok(Box::new(Shared::new(restore(state, bytes)?))));
        let name = T::describe(&mut self.types);
        self.saves_named(&name, save, restore)
    }

    /// As [`saves`](Self::saves), for a class that is declared at run time and whose values are made by
    /// [`Scope::new_host`](crate::Scope::new_host).
    pub fn saves_named(&mut self, class: &str, save: Save<S>, restore: Restore<S>) -> &mut Self {
        Arc::make_mut(&mut self.keepers).values.insert(class.to_owned(), (save, restore));
        self
    }

    /// Starts a task again that was pending in a save, from what [`Task::saved_as`] was given.
    pub fn resumes<T: ToScript + Send + 'static>(
        &mut self,
        kind: &str,
        resume: impl Fn(&mut S, &[u8]) -> Outcome<Task<T>> + Send + Sync + 'static,
    ) -> &mut Self {
        let own_kind = kind.to_owned();
        let resume: Restore<S> = Arc::new(move |state, bytes| {
            Ok(resume(state, bytes)?.or_saved_as(&own_kind, bytes).into_ticket::<S>())
        });
        Arc::make_mut(&mut self.keepers).tasks.insert(kind.to_owned(), resume);
        self
    }
}

/// The bytes of a task are its kind, a byte that UTF-8 never has, and its data.
const SEPARATOR: u8 = 0xff;

impl<S: 'static> Keeper<S> for Keepers<S> {
    fn save(&self, state: &mut S, ty: &str, value: &mut dyn Any) -> Outcome<Vec<u8>> {
        if ty == TICKET {
            let saved = saved_ticket::<S>(value).filter(|(kind, _)| self.tasks.contains_key(kind));
            let problem = "a pending task of the host needs `Task::saved_as` and `Api::resumes`";
            let (kind, data) = saved.ok_or_else(|| error(format_args!("{problem}")))?;
            return Ok([kind.as_bytes(), &[SEPARATOR], data].concat());
        }
        let unknown = || error(format_args!("the host's `{ty}` needs a hook from `Api::saves`"));
        self.values.get(ty).ok_or_else(unknown)?.0(state, value)
    }

    fn restore(&self, state: &mut S, ty: &str, bytes: &[u8]) -> Outcome<Box<dyn Any + Send>> {
        if ty == TICKET {
            let mut parts = bytes.splitn(2, |&byte| byte == SEPARATOR);
            let kind = String::from_utf8_lossy(parts.next().unwrap_or_default());
            let unknown =
                || error(format_args!("the host cannot resume a task of the kind {kind:.100?}"));
            return self.tasks.get(&*kind).ok_or_else(unknown)?(
                state,
                parts.next().unwrap_or_default(),
            );
        }
        let unknown = || error(format_args!("the host has no hook to restore its `{ty}`"));
        self.values.get(ty).ok_or_else(unknown)?.1(state, bytes)
    }
}
