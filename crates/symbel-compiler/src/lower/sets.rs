//! Symbol sets and their flags. A symbol is its id, a field a column, and a method a table.

use foldhash::HashMap;
use smallvec::smallvec;
use symbel_bytecode::{
    Global, GlobalId, InitialValue, Initialiser, Kind, Name, Native, Op, Operand,
};
use symbel_bytecode::{Table, TableId, TypeId};

use super::body::Body;
use super::builder::{Builder, operands};
use super::places::Place;
use super::{Unit, Value};
use crate::hir::{Expr, ExprId, Intrinsic, SetId, Ty, TyKind};

const ONE: Operand = Operand::Int(1);

/// What has been made for the sets so far.
#[derive(Default)]
pub(super) struct SetData {
    tables: HashMap<(SetId, u32), TableId>,
    members: HashMap<(SetId, Member), GlobalId>,
    /// Those of the members. They run before the program's own.
    pub(super) initialisers: Vec<Initialiser>,
}

/// A read-only global or column that every set has, and that is made if it is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Member {
    Name,
    Doc,
    All,
    /// A map from the names of the named symbols.
    ByName,
}

impl Unit<'_> {
    pub(super) fn method_table(&mut self, set: SetId, method: u32) -> TableId {
        if let Some(&table) = self.sets.tables.get(&(set, method)) {
            return table;
        }
        let declared = &self.program[set].methods[method as usize];
        let ty = self.types.intern(TyKind::Set(set));
        let table = Table {
            name: declared.name.to_string(),
            set: self.types.id(ty),
            params: self.types.list(declared.signature.params.iter().copied()).into_vec(),
            results: self.types.dynamic_results(&declared.signature).into_vec(),
            functions: declared.functions.iter().map(|&it| self.dynamic_entry(it, None)).collect(),
        };
        let id = TableId::new(self.module.tables.len());
        self.module.tables.push(table);
        self.sets.tables.insert((set, method), id);
        id
    }

    fn member(&mut self, set: SetId, member: Member) -> GlobalId {
        if let Some(&global) = self.sets.members.get(&(set, member)) {
            return global;
        }
        let (declared, symbol) = (&self.program[set], self.types.intern(TyKind::Set(set)));
        let owned =
            |name| Name { text: format!("{}.{name}", declared.name.text), ..declared.name.clone() };
        let (name, ty, values): (Name, _, Vec<_>) = match member {
            Member::Name | Member::Doc => {
                let is_name = member == Member::Name;
                let texts = declared
                    .symbols
                    .iter()
                    .map(|it| if is_name { &*it.name.text } else { &*it.doc });
                let value = |text| InitialValue::Constant(vec![Operand::String(self.string(text))]);
                (
                    if is_name { "name" } else { "doc" }.into(),
                    TypeId::STRING,
                    texts.map(value).collect(),
                )
            }
            Member::All => {
                let ty = self.types.array(symbol);
                (owned("all"), ty, vec![self.list_symbols(set, ty)])
            }
            Member::ByName => {
                let ty = self.types.intern(TyKind::Map(Ty::STRING, symbol));
                let ty = self.types.id(ty);
                (owned("$by_name"), ty, vec![self.index_symbols(set, symbol, ty)])
            }
        };
        let is_column = matches!(member, Member::Name | Member::Doc);
        let (global, owner) = (GlobalId::new(self.module.globals.len()), self.types.id(symbol));
        let column = is_column.then_some(owner);
        self.module.globals.push(Global { name, ty, set: column, mutable: false, internal: false });
        let rows = values.into_iter().zip(u32::from(is_column)..);
        self.sets.initialisers.extend(rows.map(|(value, symbol)| Initialiser {
            global,
            symbol,
            value,
        }));
        self.sets.members.insert((set, member), global);
        global
    }

    fn list_symbols(&mut self, set: SetId, ty: TypeId) -> InitialValue {
        let count = Operand::Int(self.program[set].symbols.len() as i64);
        self.gather(set, ty, (Op::NewArray { ty }, &[count]), |code, array, id| {
            code.emit(Op::PushItem { ty }, &[], &[array, id]);
        })
    }

    fn index_symbols(&mut self, set: SetId, symbol: Ty, ty: TypeId) -> InitialValue {
        let (global, symbol) = (self.member(set, Member::Name), self.types.id(symbol));
        let new = self.native(Native::MapNew, &[], &[ty]);
        let insert = self.native(Native::MapSet, &[ty, TypeId::STRING, symbol], &[]);
        self.gather(set, ty, (new, &[]), |code, map, id| {
            let (name, unnamed) = (code.register(Kind::STRING), code.block());
            code.read_nullable(Op::GetColumn { global, leaf: 0 }, name, &[id]);
            let len = code.int(Op::StringLen, &[name.into()]);
            code.proceed_if(len, unnamed);
            code.emit(insert, &[], &[map, name.into(), id]);
            code.enter(unnamed);
        })
    }

    /// Makes a container, adds each symbol to it, and freezes it.
    fn gather(
        &mut self,
        set: SetId,
        ty: TypeId,
        (new, args): (Op, &[Operand]),
        add: impl FnOnce(&mut Builder, Operand, Operand),
    ) -> InitialValue {
        let declared = &self.program[set];
        let name = format!("{}.gather", declared.name.text);
        let mut code = Builder::new(name, Vec::new(), vec![Kind::Ref(ty)]);
        let container = code.compute(new, Kind::Ref(ty), args);
        let (id, top, done) = (code.register(Kind::Int), code.block(), code.block());
        code.copy(id, ONE);
        code.enter(top);
        let more = code.int(Op::Le, &[id.into(), Operand::Int(declared.symbols.len() as i64)]);
        code.proceed_if(more, done);
        code.burn();
        add(&mut code, container, id.into());
        code.emit(Op::Add, &[id], &[id.into(), ONE]);
        code.jump(top);
        code.enter(done);
        let freeze = self.native(Native::Freeze, &[ty], &[ty]);
        let frozen = code.compute(freeze, Kind::Ref(ty), &[container]);
        code.give(&[frozen]);
        InitialValue::Computed(self.add_hidden(code))
    }
}

impl Body<'_, '_> {
    /// The built-ins of symbols and flags.
    pub(super) fn set_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        args: &[ExprId],
        expr: &Expr,
    ) -> Value {
        let (program, leaves) = (self.program, self.exprs(args));
        let first = args.first().map_or(expr.ty, |&arg| program[arg].ty);
        self.at(expr.span);
        let value = match intrinsic {
            Intrinsic::SymbolId | Intrinsic::SymbolAt => leaves,
            Intrinsic::SymbolName => self.read_member(first, Member::Name, Some(leaves[0]), expr),
            Intrinsic::SymbolDoc => self.read_member(first, Member::Doc, Some(leaves[0]), expr),
            Intrinsic::SetAll => self.read_member(expr.ty, Member::All, None, expr),
            Intrinsic::SetFromName => {
                let global = self.unit.member(self.set_within(expr.ty), Member::ByName);
                let (map, found) = (self.unit.module.globals[global.index()].ty, self.ty(expr.ty));
                let mut args = self.load(&Place::global(global, None, map, expr.span));
                args.extend(leaves);
                self.native(Native::MapGet, &[map, TypeId::STRING], &[found], &args)
            }
            Intrinsic::FlagsOf => {
                let mut flags = match self.unit.types.wide_flags(expr.ty) {
                    Some(words) => {
                        let (bits, args) = (self.unit.types.array(Ty::INT), [0, words as i64]);
                        let args = args.map(Operand::Int);
                        self.native(Native::ArrayFill, &[TypeId::INT; 2], &[bits], &args)[0]
                    }
                    None => Operand::Int(0),
                };
                for symbol in leaves {
                    flags = self.flags(Intrinsic::FlagsWith, expr.ty, &[flags, symbol]);
                }
                smallvec![flags]
            }
            _ => smallvec![self.flags(intrinsic, first, &leaves)],
        };
        if self.frame.is_none() {
            return value;
        }
        // A frame must know a pending operand for symbols, whose ids an edit may change.
        let ty = self.ty(expr.ty);
        operands(&self.copied(ty, &value))
    }

    /// The set of a symbol, or of an array or an optional of symbols.
    fn set_within(&self, ty: Ty) -> SetId {
        match self.program[ty] {
            TyKind::Set(set) => set,
            TyKind::Array(inner) | TyKind::Optional(inner) => self.set_within(inner),
            _ => unreachable!("the checker applies this only to symbols"),
        }
    }

    fn read_member(
        &mut self,
        of: Ty,
        member: Member,
        symbol: Option<Operand>,
        expr: &Expr,
    ) -> Value {
        let (global, ty) = (self.unit.member(self.set_within(of), member), self.ty(expr.ty));
        self.load(&Place::global(global, symbol, ty, expr.span))
    }

    fn flags(&mut self, intrinsic: Intrinsic, ty: Ty, args: &[Operand]) -> Operand {
        if self.unit.types.wide_flags(ty).is_some() {
            let (hook, member) = match intrinsic {
                Intrinsic::FlagsHas => ("__flags_has", None),
                Intrinsic::FlagsWith => ("__flags_with", Some(ONE)),
                Intrinsic::FlagsWithout => ("__flags_with", Some(Operand::Int(0))),
                Intrinsic::FlagsLen => ("__flags_len", None),
                Intrinsic::FlagsUnion => ("__flags_union", None),
                Intrinsic::FlagsIntersection => ("__flags_intersection", None),
                _ => ("__flags_difference", None),
            };
            return self.call_hook(hook, &[args, member.as_slice()].concat())[0];
        }

        let code = &mut self.code;
        let other = match intrinsic {
            Intrinsic::FlagsLen => return code.int(Op::CountOnes, args),
            Intrinsic::FlagsHas | Intrinsic::FlagsWith | Intrinsic::FlagsWithout => {
                let position = code.int(Op::Sub, &[args[1], ONE]);
                let position = code.int(Op::And, &[position, Operand::Int(63)]);
                code.int(Op::Shl, &[ONE, position])
            }
            _ => args[1],
        };
        match intrinsic {
            Intrinsic::FlagsWith | Intrinsic::FlagsUnion => code.int(Op::Or, &[args[0], other]),
            Intrinsic::FlagsIntersection => code.int(Op::And, &[args[0], other]),
            Intrinsic::FlagsHas => {
                let common = code.int(Op::And, &[args[0], other]);
                code.int(Op::Ne, &[common, Operand::Int(0)])
            }
            _ => {
                let rest = code.int(Op::Xor, &[other, Operand::Int(-1)]);
                code.int(Op::And, &[args[0], rest])
            }
        }
    }
}
