//! Checks what a restore trusts when it builds objects.

use super::declarations::check_initial_value;
use super::{Check, Verified, ensure, lookup};
use crate::continuity::Routine;
use crate::{Field, InitialValue, Role, Type, TypeId};

pub(super) fn check(module: &Verified) -> Check {
    let continuity = &module.continuity;
    for default in &continuity.defaults {
        let fields = match lookup(&module.types, default.ty, "type")? {
            Type::Struct(record) => &record.fields[..],
            Type::Object(object) => &object.record.fields,
            _ => &[],
        };
        let field = field(fields, default.field)?;
        check_initial_value(module, &default.value, field.ty, &field.name.text)?;
    }
    for member in continuity.families.iter().flat_map(|family| &family.members) {
        member.value.map(|ty| fields_of(module, ty, Role::Closure)).transpose()?;
        member.frame.map(|ty| fields_of(module, ty, Role::Task)).transpose()?;
    }
    continuity.routines.iter().try_for_each(|routine| check_routine(module, routine))
}

fn check_routine(module: &Verified, routine: &Routine) -> Check {
    let fields = fields_of(module, routine.frame, Role::Task)?;
    for counter in [0].into_iter().chain(routine.armed) {
        ensure!(field(fields, counter)?.ty == TypeId::INT, "a frame's field {counter} is no `int`");
    }
    ensure!(
        routine.lines.iter().zip(0..).skip(1).all(|(line, index)| line.parent < index)
            && routine.points.iter().all(|point| (point.line as usize) < routine.lines.len()),
        "the lines of `{}` are out of order",
        module.type_name(routine.frame)
    );
    for held in &routine.slots {
        let ty = field(fields, held.field)?.ty;
        if let Some(initial) = held.initial {
            check_initial_value(module, &InitialValue::Constant(vec![initial]), ty, &held.name)?;
        }
    }
    Ok(())
}

fn fields_of(module: &Verified, ty: TypeId, role: Role) -> Check<&[Field]> {
    match lookup(&module.types, ty, "type")? {
        Type::Object(object) if object.role == role => Ok(&object.record.fields),
        _ => Err(format!("type {} does not have the role {role:?}", ty.0)),
    }
}

fn field(fields: &[Field], position: u32) -> Check<&Field> {
    fields.get(position as usize).ok_or_else(|| format!("there is no field {position}"))
}
