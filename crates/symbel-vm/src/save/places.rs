//! Where a saved frame goes on in the program's version of its task, and what it takes there.

use std::rc::Rc;

use foldhash::HashMap;
use symbel_bytecode::continuity::{Held, Routine};
use symbel_bytecode::{Operand, TypeId};

use super::align::Aligner;
use super::format::{SavedId, Waits};
use super::loss::Loss;
use super::matching::{Matching, Target};

/// How the frames that wait at one point are rebuilt.
pub struct Resumption<'m> {
    /// The words that the program decides, by offset: the point, the pending deferred statements, and
    /// the variables that are new.
    pub fixed: Vec<(usize, Operand)>,
    /// The saved values in order, each with its position among the saved slots and its type.
    pub values: Vec<(u32, SavedId, Option<Slot<'m>>)>,
}

pub struct Slot<'m> {
    pub target: Target<'m>,
    /// Whether the code may read it from here on.
    pub is_needed: bool,
}

type Found<'m> = Result<Rc<Resumption<'m>>, Loss<'m>>;

/// The points that have been looked for.
#[derive(Default)]
pub struct Places<'m> {
    pub aligner: Aligner,
    found: HashMap<(SavedId, u32), Found<'m>>,
}

impl<'m> Places<'m> {
    /// `saved` is a type of frame with these `waits`, which has become `ty`.
    pub fn find(
        &mut self,
        matching: &Matching<'m>,
        (saved, waits, point): (SavedId, &Waits, u32),
        ty: TypeId,
    ) -> Found<'m> {
        let find = || {
            let routine = matching.catalogue.routine(ty).ok_or(Loss::Place(saved))?;
            let new = follow(&mut self.aligner, waits, routine, point).ok_or(Loss::Place(saved))?;
            resume(matching, (saved, waits, point), routine, new).map(Rc::new)
        };
        self.found.entry((saved, point)).or_insert_with(find).clone()
    }
}

/// The point of `new` that stands for one of `old`: the same among those of the same statement.
fn follow(aligner: &mut Aligner, old: &Waits, new: &Routine, point: u32) -> Option<u32> {
    aligner.spend(old.points.len() + old.slots.len() + new.points.len() + new.slots.len())?;
    let old_line = old.points[point as usize];
    let new_line = aligner.line(&old.lines, &new.lines, old_line)?;
    let before: Vec<u32> =
        (0..).zip(&old.points).filter(|it| *it.1 == old_line).map(|it| it.0).collect();
    let after: Vec<u32> =
        (0..).zip(&new.points).filter(|it| it.1.line == new_line).map(|it| it.0).collect();
    let found = after.get(before.binary_search(&point).ok()?)?;
    (point == 0 || before.len() == after.len()).then_some(*found)
}

fn resume<'m>(
    matching: &Matching<'m>,
    (saved, old, old_point): (SavedId, &Waits, u32),
    routine: &'m Routine,
    point: u32,
) -> Result<Resumption<'m>, Loss<'m>> {
    let target = |field: u32| matching.target(routine.frame, 0, field as usize);
    let slot =
        |held: &Held| Slot { target: target(held.field), is_needed: held.needed.contains(&point) };
    let held = routine.slots.iter().filter(|held| held.points.contains(&point));
    let (operands, variables): (Vec<_>, Vec<_>) = held.partition(|held| held.name.is_empty());

    // A name that occurs twice, as where a variable hides a capture, is paired in order.
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::default();
    for (index, held) in variables.iter().enumerate().rev() {
        by_name.entry(&held.name).or_default().push(index);
    }
    let (mut operands, mut variables) =
        (operands.into_iter(), Vec::from_iter(variables.into_iter().map(Some)));
    let mut values = Vec::new();
    for ((name, ty, _), index) in old.slots.iter().zip(0..).filter(|it| it.0.2.contains(&old_point))
    {
        let held = match &**name {
            "" => Some(operands.next().ok_or(Loss::Place(saved))?),
            name => by_name.get_mut(name).and_then(Vec::pop).and_then(|at| variables[at].take()),
        };
        values.push((index, *ty, held.map(slot)));
    }
    if operands.next().is_some() {
        return Err(Loss::Place(saved));
    }

    let mut fixed = vec![(0, Operand::Int(point.into()))];
    let armed = Operand::Int(routine.points[point as usize].armed.into());
    fixed.extend(routine.armed.map(|field| (target(field).offset, armed)));
    for held in variables.into_iter().flatten() {
        match held.initial {
            Some(initial) => fixed.push((target(held.field).offset, initial)),
            None if slot(held).is_needed => return Err(Loss::Variable(saved, &held.name)),
            None => {}
        }
    }
    Ok(Resumption { fixed, values })
}
