//! The steps from a save to a context that can take the place of the running one.
//!
//! Until the last step has gone well, the running context has lent only things that it gets back.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::sync::Arc;

use symbel_bytecode::{Kind, entry};

use super::format::{Image, Input, Malformed};
use super::loss::{Loss, Teller};
use super::matching::Matching;
use super::places::Places;
use super::read::{Built, Lost, Patch, Reader, Stop};
use super::{Carried, Keeper, Options, SaveError};
use crate::abi::Context;
use crate::host::{HostFns, contain};
use crate::library::Random;
use crate::object::{Call, Object, View};
use crate::{ErrorKind, Fuel, Limits, Program, RuntimeError};

/// A third pass is needed only where objects are shared between places whose types now differ.
const MOST_PASSES: usize = 8;
/// The fuel of one pass: for any save, and for each of its bytes.
const LEAST_FUEL: u64 = 1 << 24;
const FUEL_PER_BYTE: u64 = 64;
/// The most losses that are listed one by one.
const MOST_LISTED: usize = 1000;

/// Where the values of the host's objects come from.
pub enum Hosts<'h, S> {
    Saved(&'h dyn Keeper<S>),
    /// The running context, whose roots have these slots in their table and these numbers in the save.
    Running {
        slots: &'h [usize],
        roots: &'h [u32],
    },
}

/// Replaces `context` with one of `program` that holds the save.
///
/// # Safety
///
/// `functions` are those of `program`, for a host whose state is an `S`.
pub unsafe fn replace<S>(
    context: &mut Box<Context>,
    (program, functions): (Arc<Program>, HostFns),
    state: &mut S,
    bytes: &[u8],
    hosts: Hosts<'_, S>,
    options: Options,
) -> Result<Carried, SaveError> {
    let (module, memory) = (program.module(), context.limits.memory);
    let image = Image::open(bytes, memory.unwrap_or(usize::MAX))?;
    let (mut places, mut lost) = (Places::default(), Lost::default());
    let matching = Matching::new(&image.schema, module, &mut places.aligner);
    let roots = if let Hosts::Running { roots, .. } = hosts { roots } else { &[] };

    let mut passes = 0..MOST_PASSES;
    let (mut new, built) = loop {
        passes.next().ok_or(Malformed)?;
        let mut new = Context::new(Arc::clone(&program), Arc::clone(&functions));
        let fuel = Fuel::Total(LEAST_FUEL + FUEL_PER_BYTE * image.len() as u64);
        new.set_limits(Limits { memory, fuel, ..Limits::default() });
        new.heap.is_paused = true;
        let reader =
            Reader::new(Call::new(&mut new), module, &image, &matching, &mut places, &lost);
        match reader.run(roots) {
            Ok(Ok(built)) => break (new, built),
            Ok(Err(more)) => lost.extend(more),
            Err(Stop::Malformed) => return Err(Malformed.into()),
            Err(Stop::Failed(failed)) => return Err(of_reading(new.catch(failed))),
        }
    };
    new.random = Random(image.schema.random);
    new.heap.release(size_of_val(&built.patches[..]));

    let mut carried = report(&built, Teller { schema: &image.schema, module });
    if !carried.dropped.is_empty() && !options.drops_losses {
        return Err(SaveError::Incompatible(carried.dropped));
    }
    new.heap.pinned.extend(built.hosts.iter().map(|host| host.0).chain(built.jobs.iter().copied()));
    new.heap.pinned.extend(built.patches.iter().map(|patch| patch.owner));
    match hosts {
        Hosts::Saved(keeper) => restore_hosts(&mut new, &built, keeper, state)?,
        Hosts::Running { slots, .. } => {
            new.heap.roots =
                context.heap.roots.moved(slots.iter().copied().zip(built.roots.iter().copied()));
        }
    }
    let trade = |old: &mut Context, new: &mut Context| {
        old.trade_settings(new);
        if let Hosts::Running { .. } = hosts {
            trade_hosts(old, new, &built);
        } else {
            new.slots.granted = old.slots.granted;
        }
    };

    new.heap.is_paused = false;
    new.set_stress(context.stress());
    trade(context, &mut new);
    new.state = std::ptr::from_mut(state).cast();
    // SAFETY: the state is lent, and the objects that `built` names are pinned.
    let outcome =
        unsafe { complete(&mut new, &built, image.object_count(), options, &mut carried) };
    (new.state, new.is_muted) = (std::ptr::null_mut(), false);
    if let Err(error) = outcome {
        trade(context, &mut new);
        return Err(error);
    }
    new.heap.pinned = Vec::new();
    *context = new;
    Ok(carried)
}

fn of_reading(error: RuntimeError) -> SaveError {
    match error.kind() {
        ErrorKind::Fuel => {
            SaveError::Unreadable("the save takes far too long to read for its size".to_owned())
        }
        _ => SaveError::Runtime(error),
    }
}

fn report(built: &Built<'_, '_>, teller: Teller<'_>) -> Carried {
    let mut carried = Carried::default();
    let mut unlisted = 0;
    for (&(holder, loss), &count) in &built.losses {
        let list =
            if let Loss::Restart(_) = loss { &mut carried.restarted } else { &mut carried.dropped };
        if list.len() < MOST_LISTED {
            list.push(teller.tell(holder, loss, count));
        } else if !matches!(loss, Loss::Restart(_)) {
            unlisted += 1;
        }
    }
    carried.dropped.extend((unlisted > 0).then(|| format!("and {unlisted} more")));
    carried
}

/// The index of the value of an object of the host that the reader has made.
fn host_index(context: &Context, object: u64) -> u64 {
    // SAFETY: it is pinned.
    match unsafe { Object::new(object) }.map(|object| object.view(&context.program)) {
        Some(View::Host(index)) => index,
        _ => unreachable!("the reader lists only objects of the host"),
    }
}

fn restore_hosts<S>(
    new: &mut Context,
    built: &Built<'_, '_>,
    keeper: &dyn Keeper<S>,
    state: &mut S,
) -> Result<(), SaveError> {
    for &(object, ty, bytes) in &built.hosts {
        let (name, index) = (new.program.module().type_name(ty), host_index(new, object));
        let value = contain(|| keeper.restore(state, &name, bytes));
        let value =
            value.map_err(|error| SaveError::Incompatible(vec![error.message().to_owned()]))?;
        new.heap.hosts.replace(index, value);
    }
    Ok(())
}

/// Exchanges the values of the host's objects, and its open requests. Doing it again undoes it.
fn trade_hosts(old: &mut Context, new: &mut Context, built: &Built<'_, '_>) {
    std::mem::swap(&mut old.slots, &mut new.slots);
    for &(object, _, bytes) in &built.hosts {
        let (from, to) =
            (Input(bytes).number().expect("a reload writes an index"), host_index(new, object));
        let value = old.heap.hosts.replace(from, Box::new(()));
        old.heap.hosts.replace(from, new.heap.hosts.replace(to, value));
    }
}

/// Runs the script's part: the initialisers of what the save lacks, then `reloaded()`.
///
/// # Safety
///
/// The host's state is lent, and the objects that `built` names are alive.
unsafe fn complete(
    context: &mut Context,
    built: &Built<'_, '_>,
    object_count: usize,
    options: Options,
    carried: &mut Carried,
) -> Result<(), SaveError> {
    let program = Arc::clone(&context.program);
    let module = program.module();
    // Assembly may export anything under these names.
    let export = |name: &str, params: &dyn Fn(&[Kind]) -> bool, results: &[Kind]| {
        let function = module.export(name)?.function;
        let code = &module.functions[function.index()];
        (params(code.param_kinds()) && code.results == results).then_some(function)
    };
    context.is_muted = true;
    // SAFETY: as the caller promises. Each function is given the arguments that it takes.
    unsafe {
        context.initialise_but(|step| built.restored.contains(&(step.global, step.symbol)))?;
        built.patches.iter().try_for_each(|patch| apply(context, patch))?;

        let mut is_stuck = false;
        for &job in built.jobs.iter().filter(|_| !built.losses.is_empty()) {
            let ty = Object::new(job).expect("a job is not null").ty();
            if let Some(mend) =
                export(entry::MEND, &|it| it == [Kind::Ref(ty), Kind::Int], &[Kind::Int])
            {
                let mut slots = [job, object_count as u64];
                context.enter(mend, slots.as_mut_ptr())?;
                is_stuck |= slots[0] == 0;
            }
        }
        // Otherwise the job may have ended for a loss that is listed already.
        if is_stuck && carried.dropped.is_empty() {
            carried
                .dropped
                .push("a state cannot start over, as it is now in another frame".to_owned());
            if !options.drops_losses {
                return Err(SaveError::Incompatible(std::mem::take(&mut carried.dropped)));
            }
        }

        context.is_muted = false;
        if let Some(reloaded) =
            export(entry::RELOADED, &<[_]>::is_empty, &[]).filter(|_| options.announces)
        {
            context.enter(reloaded, [0].as_mut_ptr())?;
        }
    }
    Ok(())
}

/// Computes the initial value of a field.
///
/// # Safety
///
/// As for [`complete`].
unsafe fn apply(context: &mut Context, patch: &Patch) -> Result<(), RuntimeError> {
    let mut slots = vec![0; context.program.signatures[patch.function.index()].words];
    // SAFETY: the function takes nothing, and gives a value of the field's type. Nothing collects
    // before that is stored, and an owner's words at an offset have one kind for all its life.
    unsafe {
        context.enter(patch.function, slots.as_mut_ptr())?;
        let value = Cell::from_mut(&mut slots[..]).as_slice_of_cells();
        Call::new(context).overwrite(patch.owner, patch.offset, patch.ty, value);
    }
    Ok(())
}
