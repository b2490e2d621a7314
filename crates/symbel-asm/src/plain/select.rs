//! Which instruction a statement is, given what its operands hold.

use smallvec::{SmallVec, smallvec};
use symbel_bytecode::{
    Immediate, Kind, Layout, Layouts, Native, Op, OpInfo, Operand, Slot, Type, TypeId, Verified,
};
use symbel_syntax::Span;

use super::infer::join;
use super::mnemonics::{self, Meaning};
use super::{Action, Comparison, Held, Known, Statement};
use crate::errors::{Fallible, fail};
use crate::scope::Scope;
use crate::syntax::Name;
use crate::typed;

pub(super) struct Selector<'s, 't> {
    pub scope: &'s mut Scope<'t>,
    /// The module before any code was read. The types that were added since are all composed ones.
    pub declared: &'s Verified,
    layouts: Layouts,
}

/// An instruction for a statement.
pub(super) struct Choice {
    pub op: Op,
    /// What each operand must be; `None` is any reference.
    pub wanted: SmallVec<[Option<Kind>; 4]>,
    pub results: SmallVec<[Held; 2]>,
    /// Operands that follow those of the statement.
    pub constants: SmallVec<[Operand; 1]>,
    /// An operation on the result and this integer, which gives the final result.
    pub then: Option<(Op, i64)>,
}

impl Choice {
    pub fn new(
        op: Op,
        wanted: impl IntoIterator<Item = Kind>,
        results: impl IntoIterator<Item = Kind>,
    ) -> Choice {
        let (wanted, results) =
            (wanted.into_iter().map(Some).collect(), results.into_iter().map(Some).collect());
        Choice { op, wanted, results, constants: SmallVec::new(), then: None }
    }
}

/// What the immediates of an operation make of the slots of its row.
#[derive(Default)]
struct Subject {
    ty: TypeId,
    /// The kinds of a `Leaf`, of `Leaves` or of `Params`.
    leaves: SmallVec<[Kind; 4]>,
    results: Vec<Kind>,
}

impl<'s, 't> Selector<'s, 't> {
    pub fn new(scope: &'s mut Scope<'t>, declared: &'s Verified) -> Self {
        Selector { scope, declared, layouts: declared.layouts().clone() }
    }

    /// Chooses for a statement that is no call, entry or exit, and checks its operands.
    pub fn select(&mut self, statement: &Statement<'_>, args: &[Known]) -> Fallible<Choice> {
        let first = args.first().and_then(|arg| arg.held);
        let with = |op, kind, constant| Choice {
            constants: smallvec![constant],
            ..Choice::new(op, [kind], [kind])
        };
        let choice = match (&statement.action, first) {
            (Action::Operation { row, first, leaf }, _) => {
                self.operation(statement, args, row, *first, *leaf)?
            }
            (Action::Library(native, types), _) => self.library(statement, args, *native, types)?,
            (Action::Compare(comparison), _) => self.comparison(statement, args, *comparison)?,
            (Action::Negate, Some(Kind::Float)) => Choice::new(Op::FNeg, first, first),
            (Action::Negate, Some(kind)) if kind.lanes().is_some() => {
                Choice::new(Op::VNeg, first, first)
            }
            (Action::Negate, _) => with(Op::Mul, Kind::Int, Operand::Int(-1)),
            (Action::Invert, _) => with(Op::Xor, Kind::Int, Operand::Int(-1)),
            (&Action::Step(by), Some(Kind::Float)) => {
                with(Op::FAdd, Kind::Float, Operand::float(by as f64))
            }
            (&Action::Step(by), _) => with(Op::Add, Kind::Int, Operand::Int(by)),
            _ => Choice {
                wanted: smallvec![first],
                results: smallvec![first],
                ..Choice::new(Op::Move, [], [])
            },
        };
        self.check(statement, args, &choice)?;
        Ok(choice)
    }

    pub fn layout(&mut self, ty: TypeId, span: Span) -> Fallible<&Layout> {
        let module = &self.scope.module;
        match self.layouts.extend(&module.types) {
            Ok(()) => Ok(self.layouts.value(ty)),
            Err((ty, error)) => fail(
                span,
                format!("type `{}` has no layout: {error}", module.type_name(ty)),
                "make it a class",
            ),
        }
    }

    /// The leaves of several values in a row.
    pub fn leaves(&mut self, types: &[TypeId], span: Span) -> Fallible<Vec<Kind>> {
        self.layout(TypeId::INT, span)?;
        Ok(self.layouts.leaves(types).take(symbel_bytecode::MAX_OBJECT_LEAVES + 1).collect())
    }

    fn comparison(
        &mut self,
        statement: &Statement<'_>,
        args: &[Known],
        comparison: Comparison,
    ) -> Fallible<Choice> {
        let index = comparison as usize;
        let is_order = matches!(comparison, Comparison::Less | Comparison::LessOrEqual);
        let binary = |op, kind| Choice::new(op, [kind, kind], [Kind::Int]);
        let held = join(args[0].held, args[1].held).unwrap_or(args[0].held);
        let has_identity = |ty: TypeId| {
            matches!(self.scope.module.types[ty.index()], Type::Object(_) | Type::Interface(_))
        };
        let by_identity = args.iter().any(|arg| arg.held.is_none())
            || held.and_then(Kind::referent).is_some_and(has_identity);
        let equality = match held {
            Some(Kind::Int) => {
                return Ok(binary([Op::Eq, Op::Ne, Op::Lt, Op::Le][index], Kind::Int));
            }
            Some(Kind::Float) => {
                return Ok(binary([Op::FEq, Op::FNe, Op::FLt, Op::FLe][index], Kind::Float));
            }
            Some(Kind::STRING) if is_order => {
                let then = Some((if comparison == Comparison::Less { Op::Lt } else { Op::Le }, 0));
                return Ok(Choice {
                    then,
                    ..self.library(statement, args, Native::StringCompare, &[])?
                });
            }
            _ if is_order => {
                let message = format!("`{}` has no order", self.scope.module.kind_name(held));
                return fail(
                    statement.args[0].span,
                    message,
                    "only integers, floats and strings have one",
                );
            }
            Some(kind) if kind.lanes().is_some() => binary(Op::VEq, kind),
            Some(Kind::STRING) => self.library(statement, args, Native::StringEquals, &[])?,
            Some(kind) if !by_identity => {
                let ty = self.scope.type_of(kind);
                self.library(statement, args, Native::Equals, &[ty])?
            }
            _ => Choice { wanted: smallvec![None, None], ..Choice::new(Op::Same, [], [Kind::Int]) },
        };
        Ok(Choice { then: (comparison == Comparison::Unequal).then_some((Op::Eq, 0)), ..equality })
    }

    fn operation(
        &mut self,
        statement: &Statement<'_>,
        args: &[Known],
        row: &'static OpInfo,
        first: Option<u32>,
        leaf: Option<&Name<'_>>,
    ) -> Fallible<Choice> {
        let lead = args.first().and_then(|arg| arg.held);
        let row = twin(row, lead).unwrap_or(row);
        let mut immediates: SmallVec<[u32; 2]> = first.into_iter().collect();
        if immediates.is_empty() && !row.immediates.is_empty() {
            let Some(ty) = lead.and_then(Kind::referent) else {
                return Err(self.mismatch(statement, args, 0, "a reference", None));
            };
            immediates.push(ty.0);
        }
        if row.immediates.len() > 1 {
            immediates.push(leaf.map_or(Ok(0), |name| self.leaf(row, immediates[0], name))?);
        }
        let op = typed::build(row, &immediates);
        let subject = self.subject(op, statement.span)?;

        let by_count = [Kind::Vec2, Kind::Vec3, Kind::Vec4][args.len().clamp(2, 4) - 2];
        // One float gives no count of lanes, so it fills the widest vector.
        let made = if op == Op::VSplat { Kind::Vec4 } else { by_count };
        let vector = args
            .iter()
            .filter_map(|arg| arg.held)
            .find(|kind| kind.lanes().is_some())
            .unwrap_or(made);
        let mut same = row
            .args
            .iter()
            .zip(args)
            .filter(|(slot, _)| matches!(slot.1, Slot::Same | Slot::SameOrNull))
            .map(|(_, arg)| arg.held);
        let same = same.next().and_then(|a| same.next().and_then(|b| join(a, b)).unwrap_or(a));
        let same = match same.and_then(Kind::referent) {
            Some(ty) if op == Op::Unwrap => Some(Kind::Ref(ty)),
            None if op == Op::Unwrap => {
                return Err(self.mismatch(statement, args, 0, "a reference", None));
            }
            _ => same,
        };
        let expand = |slot: Slot| -> SmallVec<[Option<Kind>; 4]> {
            let all = |kinds: &[Kind]| kinds.iter().copied().map(Some).collect();
            match slot {
                Slot::Int => all(&[Kind::Int]),
                Slot::Float => all(&[Kind::Float]),
                Slot::String => all(&[Kind::STRING]),
                Slot::Vector => all(&[vector]),
                Slot::Lanes => smallvec![Some(Kind::Float); args.len().clamp(2, 4)],
                Slot::AnyRef => smallvec![None],
                Slot::Same => smallvec![same],
                Slot::SameOrNull => smallvec![same.map(Kind::or_null)],
                Slot::Subject => all(&[Kind::Ref(subject.ty)]),
                Slot::SubjectOrNull => all(&[Kind::Nullable(subject.ty)]),
                Slot::Leaf | Slot::Leaves | Slot::Params => all(&subject.leaves),
                Slot::Results => all(&subject.results),
            }
        };
        let wanted = row.args.iter().flat_map(|&(_, slot)| expand(slot)).collect();
        let results = row.results.iter().flat_map(|&slot| expand(slot)).collect();
        Ok(Choice { wanted, results, ..Choice::new(op, [], []) })
    }

    /// The second immediate: a number, or the name of a field or a method.
    fn leaf(&self, row: &OpInfo, first: u32, name: &Name<'_>) -> Fallible<u32> {
        let ty = self
            .declared
            .types
            .get(first as usize)
            .filter(|_| row.immediates[0].1 == Immediate::TypeId);
        let (members, starts): (Vec<&String>, _) = match (name.number, ty) {
            (None, Some(Type::Object(object))) => {
                let fields = object.record.fields.iter().map(|field| &field.name.text);
                (fields.collect(), Some(&self.declared.body(TypeId(first)).fields[0]))
            }
            (None, Some(Type::Interface(interface))) => {
                (interface.methods.iter().map(|method| &method.name).collect(), None)
            }
            _ => return self.scope.entry(Immediate::Index, name),
        };
        match members.iter().position(|member| **member == name.text) {
            Some(index) => Ok(starts.map_or(index as u32, |starts| starts[index])),
            None => self.scope.errors.unknown(
                name.span,
                "member",
                &name.text,
                members,
                "write its name or its number",
            ),
        }
    }

    fn subject(&mut self, op: Op, span: Span) -> Fallible<Subject> {
        let declared = self.declared;
        let not_a = |this: &Self, ty, what: &str| {
            let (mnemonic, name) = (op.info().mnemonic, this.scope.module.type_name(ty));
            fail(
                span,
                format!("`{mnemonic}` works on {what}, not on `{name}`"),
                "the instruction reference has those of other types",
            )
        };
        let no_member = |what: &str, index: u32, count: usize| {
            fail(
                span,
                format!("there is no {what} {index}"),
                format!("there are {count}, numbered from 0"),
            )
        };
        let pick = |ty, leaves: &[Kind]| match op.immediates().get(1) {
            Some(&leaf) if leaf as usize >= leaves.len() => no_member("leaf", leaf, leaves.len()),
            Some(&leaf) => {
                Ok(Subject { ty, leaves: smallvec![leaves[leaf as usize]], ..Subject::default() })
            }
            None => Ok(Subject { ty, leaves: leaves.into(), ..Subject::default() }),
        };
        let (ty, params, results) = match op {
            Op::Cast { ty } => return Ok(Subject { ty, ..Subject::default() }),
            Op::New { ty } | Op::GetField { ty, .. } | Op::SetField { ty, .. } => {
                return match &self.scope.module.types[ty.index()] {
                    held @ (Type::Object(_) | Type::Enum(_)) if held.is_reference() => {
                        pick(ty, &declared.body(ty).leaves)
                    }
                    _ => not_a(self, ty, "an object"),
                };
            }
            Op::NewArray { ty }
            | Op::Len { ty }
            | Op::PushItem { ty }
            | Op::PopItem { ty }
            | Op::GetItem { ty, .. }
            | Op::SetItem { ty, .. } => {
                let Type::Array(item) = self.scope.module.types[ty.index()] else {
                    return not_a(self, ty, "an array");
                };
                return pick(ty, &self.layout(item, span)?.leaves);
            }
            Op::GetGlobal { global, .. }
            | Op::SetGlobal { global, .. }
            | Op::GetColumn { global, .. }
            | Op::SetColumn { global, .. } => {
                let ty = declared.globals[global.index()].ty;
                let mut subject = pick(ty, &declared.layouts().value(ty).leaves)?;
                subject.leaves[0] = subject.leaves[0].or_null();
                return Ok(subject);
            }
            Op::CallMethod { ty, method } => {
                let Some(Type::Interface(interface)) = declared.types.get(ty.index()) else {
                    return not_a(self, ty, "an interface");
                };
                let Some(method) = interface.methods.get(method as usize) else {
                    return no_member("method", method, interface.methods.len());
                };
                (ty, method.params.clone(), method.results.clone())
            }
            Op::CallTable { table } => {
                let table = &declared.tables[table.index()];
                (table.set, table.params.clone(), table.results.clone())
            }
            Op::CallImport { import } => {
                let import = &self.scope.module.imports[import.index()];
                (TypeId::INT, import.params.clone(), import.results.clone())
            }
            _ => return Ok(Subject::default()),
        };
        Ok(Subject {
            ty,
            leaves: self.leaves(&params, span)?.into(),
            results: self.leaves(&results, span)?,
        })
    }
}

/// The row that does for a float or a vector what `row` does for an integer: `fadd` for `add`.
fn twin(row: &OpInfo, held: Held) -> Option<&'static OpInfo> {
    let prefix = if held? == Kind::Float { 'f' } else { held?.lanes().map(|_| 'v')? };
    match mnemonics::lookup(&format!("{prefix}{}", row.mnemonic))? {
        Meaning::Operation(twin) if matches!(row.args.first(), Some((_, Slot::Int))) => Some(twin),
        _ => None,
    }
}
