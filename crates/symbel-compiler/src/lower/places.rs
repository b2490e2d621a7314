//! Places: where a value, or a part of one, is stored.
//!
//! Finding a place evaluates its operands and reads nothing else. A field of a struct only moves the
//! offset, so `items[i].pos.x` loads or stores one leaf.

use smallvec::SmallVec;
use symbel_bytecode::{Fault, GlobalId, Kind, Native, Op, Operand, Reg, TypeId};
use symbel_syntax::Span;

use super::body::{Body, Variable};
use super::builder::{Registers, operands};
use super::{Value, deeper};
use crate::hir::{Callee, ExprId, ExprKind, LocalId, Program, Stmt, StmtKind, TyKind};

/// A run of the leaves of a [`Root`].
pub(super) struct Place {
    root: Root,
    /// What an error in reaching the root points at.
    span: Span,
    /// The first leaf of the run.
    offset: u32,
    ty: TypeId,
    /// Whether the root may hold null where `ty` has a reference.
    nullable: bool,
    /// The one lane that is meant, of a vector.
    lane: Option<u32>,
    /// The tags of the optionals that it lies within, which must still be set when it is stored.
    tags: SmallVec<[u32; 2]>,
}

enum Root {
    /// A variable or a temporary. A volatile one is copied as it is read.
    Operands {
        value: Value,
        volatile: bool,
    },
    Object {
        ty: TypeId,
        object: Operand,
    },
    Item {
        ty: TypeId,
        array: Operand,
        index: Operand,
    },
    Global(GlobalId),
    Column(GlobalId, Operand),
    /// `types` are those of the map, its keys and its values; `args` the map and the key.
    Entry {
        types: [TypeId; 3],
        args: Value,
    },
}

impl Place {
    fn new(root: Root, ty: TypeId, span: Span) -> Place {
        let nullable = matches!(root, Root::Global(_) | Root::Column(..));
        Place { root, span, offset: 0, ty, nullable, lane: None, tags: SmallVec::new() }
    }

    /// A value that starts at a leaf of an object.
    pub(super) fn field(owner: TypeId, object: Operand, leaf: u32, ty: TypeId, at: Span) -> Place {
        Place { offset: leaf, ..Place::new(Root::Object { ty: owner, object }, ty, at) }
    }

    pub(super) fn item(
        array_ty: TypeId,
        [array, index]: [Operand; 2],
        ty: TypeId,
        at: Span,
    ) -> Place {
        Place::new(Root::Item { ty: array_ty, array, index }, ty, at)
    }

    pub(super) fn global(global: GlobalId, symbol: Option<Operand>, ty: TypeId, at: Span) -> Place {
        Place::new(symbol.map_or(Root::Global(global), |id| Root::Column(global, id)), ty, at)
    }

    /// Notes that its references are stored as nullable.
    pub(super) fn nullable(self) -> Place {
        Place { nullable: true, ..self }
    }

    fn part(self, leaf: u32, ty: TypeId) -> Place {
        Place { offset: self.offset + leaf, ty, ..self }
    }

    /// The opcodes that read and write a leaf of a root in memory, with their first operands.
    fn access(&self, leaf: u32) -> (Op, Op, Value) {
        let (get, set, args): (_, _, &[Operand]) = match self.root {
            Root::Object { ty, object } => {
                (Op::GetField { ty, leaf }, Op::SetField { ty, leaf }, &[object])
            }
            Root::Item { ty, array, index } => {
                (Op::GetItem { ty, leaf }, Op::SetItem { ty, leaf }, &[array, index])
            }
            Root::Global(global) => {
                (Op::GetGlobal { global, leaf }, Op::SetGlobal { global, leaf }, &[])
            }
            Root::Column(global, id) => {
                (Op::GetColumn { global, leaf }, Op::SetColumn { global, leaf }, &[id])
            }
            Root::Operands { .. } | Root::Entry { .. } => unreachable!("no opcode reaches these"),
        };
        (get, set, Value::from_slice(args))
    }
}

impl Body<'_, '_> {
    /// The place of any expression; a temporary if it has no other.
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        deeper(|| self.find_place(id))
    }

    fn find_place(&mut self, id: ExprId) -> Place {
        let (expr, ty) = (&self.program[id], self.type_at(id));
        let span = expr.span;
        match expr.kind {
            ExprKind::Local(local) => self.local(local, span),
            ExprKind::Global(global) => Place::global(GlobalId(global.0), None, ty, span),
            ExprKind::Column(global, symbol) => {
                Place::global(GlobalId(global.0), Some(self.scalar(symbol)), ty, span)
            }
            ExprKind::Field(owner, field) => self.member(owner, 0, field, ty, span),
            ExprKind::Payload { value, variant, field } => {
                self.member(value, variant, field, ty, span).nullable()
            }
            ExprKind::Lane(vector, lane) => Place { lane: Some(lane), ..self.place(vector) },
            ExprKind::Item(array, index) => {
                let args = [self.scalar(array), self.scalar(index)];
                Place::item(self.type_at(array), args, ty, span)
            }
            ExprKind::Entry(map, key) => {
                let args = self.exprs(&[map, key]);
                let types = [self.type_at(map), self.type_at(key), ty];
                Place::new(Root::Entry { types, args }, ty, span)
            }
            ExprKind::Narrowed(optional) => {
                let place = self.place(optional);
                self.content(place, ty)
            }
            ExprKind::Unwrap(optional) => {
                let mut place = self.place(optional);
                if self.unit.types.has_tag(place.ty) {
                    self.require_leaf(&place, place.offset, span);
                    place.tags.push(place.offset);
                    return self.content(place, ty);
                }
                if self.unit.types.is_reference(ty) {
                    let value = self.load(&place);
                    self.at(span);
                    let value = self.narrow(ty, &value);
                    return Place::new(Root::Operands { value, volatile: false }, ty, span);
                }
                self.require_leaf(&place, place.offset, span);
                self.content(place, ty)
            }
            _ => Place::new(Root::Operands { value: self.expr(id), volatile: false }, ty, span),
        }
    }

    pub(super) fn local(&mut self, local: LocalId, span: Span) -> Place {
        let ty = self.type_of(local);
        match self.variable(local) {
            Variable::Direct(value) => {
                let volatile = self.unit.volatile[local.index()];
                Place::new(Root::Operands { value, volatile }, ty, span)
            }
            Variable::Cell(cell, reg) => Place::field(cell, reg.into(), 0, ty, span),
            Variable::InFrame(frame, leaf) => {
                Place::field(frame, Reg(0).into(), leaf, ty, span).nullable()
            }
        }
    }

    /// Like [`Self::place`], for one that will be stored to.
    pub(super) fn target(&mut self, id: ExprId) -> Place {
        let ty = self.type_at(id);
        match self.program[id].kind {
            ExprKind::Unwrap(optional) if self.unit.types.is_reference(ty) => {
                let place = self.place(optional);
                self.content(place, ty)
            }
            _ => self.place(id),
        }
    }

    /// A field of a struct, a class, or a variant of an enum.
    fn member(&mut self, owner: ExprId, variant: u32, field: u32, ty: TypeId, at: Span) -> Place {
        let owner_ty = self.type_at(owner);
        let leaf = self.unit.types.fields(owner_ty).fields[variant as usize][field as usize];
        self.leaves_of(owner, leaf, ty, at)
    }

    /// The tag of an enum.
    pub(super) fn variant_of(&mut self, value: ExprId) -> Operand {
        let place = self.leaves_of(value, 0, TypeId::INT, self.program[value].span);
        self.load(&place)[0]
    }

    fn leaves_of(&mut self, owner: ExprId, leaf: u32, ty: TypeId, at: Span) -> Place {
        let owner_ty = self.type_at(owner);
        if self.unit.types.is_reference(owner_ty) {
            Place::field(owner_ty, self.scalar(owner), leaf, ty, at)
        } else {
            self.place(owner).part(leaf, ty)
        }
    }

    fn content(&mut self, optional: Place, ty: TypeId) -> Place {
        let leaf = self.unit.types.has_tag(optional.ty).into();
        optional.part(leaf, ty).nullable()
    }

    /// The first leaf of an optional, which is zero or null for `none`.
    pub(super) fn presence(&mut self, optional: ExprId) -> Operand {
        let mut place = self.place(optional);
        if self.unit.types.has_tag(place.ty) {
            place.ty = TypeId::BOOL;
        }
        self.load(&place)[0]
    }

    fn require_leaf(&mut self, place: &Place, leaf: u32, span: Span) {
        let present = self.load_leaves(place, leaf, TypeId::INT);
        self.at(span);
        self.code.emit(Op::Require { fault: Fault::None }, &[], &present);
    }

    pub(super) fn load(&mut self, place: &Place) -> Value {
        let value = self.load_leaves(place, place.offset, place.ty);
        match place.lane {
            Some(lane) => self.produce(Op::VLane { lane }, &[TypeId::FLOAT], &value),
            None => value,
        }
    }

    fn load_leaves(&mut self, place: &Place, first: u32, ty: TypeId) -> Value {
        let run = first as usize..first as usize + self.unit.types.leaves(ty).len();
        self.at(place.span);
        match &place.root {
            Root::Operands { value, volatile } => {
                let value = self.narrow(ty, &value[run]);
                if *volatile { operands(&self.copied(ty, &value)) } else { value }
            }
            Root::Entry { types, args } => {
                let whole = self.native(Native::MapIndex, &types[..2], &types[2..], args);
                self.narrow(ty, &whole[run])
            }
            _ => {
                let registers = self.fresh(ty);
                for (&reg, leaf) in registers.iter().zip(first..) {
                    let (get, _, args) = place.access(leaf);
                    if place.nullable {
                        self.code.read_nullable(get, reg, &args);
                    } else {
                        self.code.emit(get, &[reg], &args);
                    }
                }
                operands(&registers)
            }
        }
    }

    /// Evaluates `value` and stores it.
    pub(super) fn assign(&mut self, place: &Place, value: ExprId) {
        let first_temporary = self.code.next_register();
        let value = self.expr(value);
        match &place.root {
            Root::Operands { value: variable, .. }
                if value.len() == 1 && place.lane.is_none() && place.tags.is_empty() =>
            {
                let target = variable[place.offset as usize].reg();
                self.at(place.span);
                self.move_into(target.as_slice(), &value, first_temporary);
            }
            _ => self.store(place, &value),
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: &[Operand]) {
        for &tag in &place.tags {
            self.require_leaf(place, tag, place.span);
        }
        let mut value = Value::from_slice(value);
        if let Some(lane) = place.lane {
            let vector = self.load_leaves(place, place.offset, place.ty)[0];
            value = self.produce(Op::VWith { lane }, &[place.ty], &[vector, value[0]]);
        }
        let run = place.offset as usize..place.offset as usize + value.len();
        self.at(place.span);
        match &place.root {
            Root::Operands { value: variable, .. } => {
                let targets: Registers =
                    variable[run].iter().filter_map(|leaf| leaf.reg()).collect();
                self.move_at_once(&targets, &mut value);
            }
            Root::Entry { types, args } => {
                if place.ty != types[2] || place.lane.is_some() {
                    let mut whole = self.native(Native::MapIndex, &types[..2], &types[2..], args);
                    whole[run].copy_from_slice(&value);
                    value = whole;
                }
                value.insert_from_slice(0, args);
                self.native(Native::MapSet, types, &[], &value);
            }
            _ => {
                for (&leaf, index) in value.iter().zip(place.offset..) {
                    let (_, set, mut args) = place.access(index);
                    args.push(leaf);
                    self.code.emit(set, &[], &args);
                }
            }
        }
    }

    /// Copies to consecutive registers, some of which the value may be made of.
    fn move_at_once(&mut self, targets: &[Reg], value: &mut [Operand]) {
        for (&target, leaf) in targets.iter().zip(value.iter_mut()) {
            if let Some(reg) = leaf.reg().filter(|reg| (targets[0]..target).contains(reg)) {
                let kind: Kind = self.code.kind(reg);
                *leaf = self.code.compute(Op::Move, kind, &[*leaf]);
            }
        }
        self.copy_all(targets, value);
    }
}

/// Finds the locals that an expression can change, other than through a closure.
///
/// Reading any other local needs no copy: its registers hold the value until it is used.
pub(super) fn volatile_locals(program: &Program) -> Vec<bool> {
    let mut changed = Vec::new();
    let mut blocks: Vec<&[Stmt]> = Vec::new();
    for expr in &program.exprs {
        match &expr.kind {
            ExprKind::Call(Callee::Function(callee), args) if program[*callee].changes_this => {
                changed.extend(args.first());
            }
            ExprKind::Sequence(statements, _) => blocks.push(statements),
            _ => {}
        }
    }
    while let Some(block) = blocks.pop() {
        for statement in block {
            match &statement.kind {
                StmtKind::Assign(target, _) | StmtKind::Update { target, .. } => {
                    changed.push(*target);
                }
                StmtKind::Block(inner) => blocks.push(inner),
                StmtKind::If(arms, otherwise) => {
                    blocks.extend(arms.iter().map(|arm| &arm.1[..]).chain([&otherwise[..]]));
                }
                _ => {}
            }
        }
    }

    let mut volatile = vec![false; program.locals.len()];
    while let Some(place) = changed.pop() {
        match program[place].kind {
            ExprKind::Local(local) => volatile[local.index()] = true,
            ExprKind::Field(whole, _)
                if matches!(program[program[whole].ty], TyKind::Struct(_)) =>
            {
                changed.push(whole);
            }
            ExprKind::Lane(whole, _) | ExprKind::Narrowed(whole) | ExprKind::Unwrap(whole) => {
                changed.push(whole);
            }
            _ => {}
        }
    }
    volatile
}
