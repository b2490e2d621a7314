//! How the host's objects and pending tasks go into a save and come back.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;

use symbel::{Api, RuntimeError};

use super::declare::{add_once, offer};
use super::task::Task;
use super::{Class, Foreign, Host};
use crate::error::{Failure, Result, Status, report};
use crate::ffi::{Data, Sink, Text, given};
use crate::loader::Loader;

/// Adds the bytes that stand for an object of the host to `sink`, or gives false to fail the save.
pub type Saver = Option<
    unsafe extern "C-unwind" fn(state: *mut c_void, pointer: *mut c_void, sink: *mut Sink) -> bool,
>;

/// Makes an object from bytes of a save, which may be anything and are not aligned. Null fails the
/// restore.
pub type Restorer = Option<
    unsafe extern "C-unwind" fn(
        state: *mut c_void,
        bytes: *const c_void,
        size: usize,
    ) -> *mut c_void,
>;

/// Takes over a task that was pending in a save, with the bytes from there, which may be anything.
/// False leaves the task to the library, and fails the restore.
pub type Resumer = Option<
    unsafe extern "C-unwind" fn(
        state: *mut c_void,
        bytes: *const c_void,
        size: usize,
        task: *mut Task,
    ) -> bool,
>;

/// The hooks, none of which is null.
#[derive(Default)]
pub(super) struct Keepers {
    classes: BTreeMap<String, (Saver, Restorer)>,
    tasks: BTreeMap<String, Resumer>,
}

impl Keepers {
    pub(super) fn declare(&self, api: &mut Api<Host>, classes: &BTreeMap<String, Class>) -> Result {
        let refused = || RuntimeError::new("the host refused it");
        for (name, &(save, restore)) in &self.classes {
            let class = *classes.get(name).ok_or_else(|| {
                Failure::misuse(format_args!(
                    "the host has a saver for `{name}`, but no such class"
                ))
            })?;
            api.saves_named(
                name,
                Arc::new(move |host, value| {
                    let mut sink = Sink::default();
                    let saved =
                        save.zip(value.downcast_ref::<Foreign>()).is_some_and(|(save, object)| {
                            // SAFETY: the host gave the callback for the objects of this class.
                            unsafe { save(host.state.0, object.pointer(), &raw mut sink) }
                        });
                    saved.then(|| sink.0.concat()).ok_or_else(refused)
                }),
                Arc::new(move |host, bytes| {
                    // SAFETY: the host gave the callback for this.
                    let pointer = restore.map(|restore| unsafe {
                        restore(host.state.0, bytes.as_ptr().cast(), bytes.len())
                    });
                    let pointer =
                        pointer.filter(|pointer| !pointer.is_null()).ok_or_else(refused)?;
                    Ok(Box::new(Foreign { pointer: Data(pointer), class }))
                }),
            );
        }
        for (kind, &resume) in &self.tasks {
            api.resumes(kind, move |host, bytes| {
                let (resume, (pending, task)) =
                    (resume.ok_or_else(refused)?, Task::new(&host.store));
                let task = Box::into_raw(task);
                // SAFETY: the host gave the callback for this, and keeps the task only if it says so.
                unsafe {
                    if !resume(host.state.0, bytes.as_ptr().cast(), bytes.len(), task) {
                        drop(Box::from_raw(task));
                        return Err(refused());
                    }
                }
                Ok(pending)
            });
        }
        Ok(())
    }
}

/// Lets saves hold objects of one of the host's classes, as `SYMBEL_HOST_SAVER` does. The callbacks
/// get the VM's `state`, and cannot enter the VM.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_add_saver(
    loader: Option<&mut Loader>,
    class_name: Text<'_>,
    save: Saver,
    restore: Restorer,
) -> Status {
    report(|| {
        given(save.zip(restore), "a function")?;
        add_once(
            &mut offer(loader)?.keepers.classes,
            class_name.get("the name of the class")?,
            (save, restore),
        )
    })
}

/// Lets saves hold the tasks that `symbel_return_later_as` gives this `kind`, as `SYMBEL_HOST_RESUMER`
/// does.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_add_resumer(
    loader: Option<&mut Loader>,
    kind: Text<'_>,
    resume: Resumer,
) -> Status {
    report(|| {
        given(resume, "the function")?;
        add_once(&mut offer(loader)?.keepers.tasks, kind.get("the kind")?, resume)
    })
}
