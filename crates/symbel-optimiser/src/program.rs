//! What is true of the whole program, and so in every function.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use symbel_bytecode::analysis::Effects;
use symbel_bytecode::library::Access;
use symbel_bytecode::{
    Exit, GlobalId, ImportId, InitialValue, Initialiser, Kind, Native, Op, Operand, Provider, Type,
    TypeId, Verified,
};

use crate::ir::{Block, Body, Inst, registers};

pub struct Program<'a> {
    pub module: &'a Verified,
    pub effects: Effects,
    /// The leaves of read-only globals and column entries, by symbol.
    constants: HashMap<(GlobalId, u32), Known<'a>>,
    /// The leaves of all the elements of each read-only global that is a frozen array of constants.
    tables: HashMap<GlobalId, Known<'a>>,
    /// For each global, whether its plain references are never null once the initialisers have run.
    filled: Vec<bool>,
    /// For each interface, the object types that implement it.
    implementers: Vec<Vec<TypeId>>,
}

/// Some constants, and the turn in which a global gets them.
type Known<'a> = (Turn, Cow<'a, [Operand]>);

/// The place of an initialiser in the order that they run. Until its turn is over, a global is zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn(u32);

impl Turn {
    /// After all of them.
    pub const LATER: Turn = Turn(u32::MAX);

    pub fn of_initialisers(module: &Verified) -> impl Iterator<Item = (Turn, &Initialiser)> {
        (0..).map(Turn).zip(&module.initialisers)
    }
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Verified) -> Program<'a> {
        let mut implementers = vec![Vec::new(); module.types.len()];
        for (index, ty) in module.types.iter().enumerate() {
            let Type::Object(object) = ty else { continue };
            for given in &object.implements {
                implementers[given.interface.index()].push(TypeId::new(index));
            }
        }
        let mut program = Program {
            module,
            effects: Effects::new(module),
            constants: HashMap::with_capacity(module.initialisers.len()),
            tables: HashMap::default(),
            filled: filled_globals(module),
            implementers,
        };
        for (turn, initialiser) in Turn::of_initialisers(module) {
            if let InitialValue::Constant(leaves) = &initialiser.value {
                program.learn_constant(turn, initialiser, leaves.into());
            }
        }
        program
    }

    /// Records the value that `body`, the code of `initialiser`, gives, if that is made of constants.
    pub fn learn_from(&mut self, turn: Turn, initialiser: &Initialiser, body: &Body) {
        let Block { insts, exit: Exit::Return(leaves), .. } = &body.blocks[0] else { return };
        let work: Vec<&Inst> = insts.iter().filter(|inst| !inst.is_burn()).collect();
        match work[..] {
            [] => self.learn_constant(turn, initialiser, leaves.clone().into()),
            [new, ref pushes @ .., freeze] => {
                let is_new = |value: Operand| new.results.iter().any(|&reg| value == reg.into());
                let is_constant_push = |push: &&Inst| {
                    matches!(push.op, Op::PushItem { .. })
                        && is_new(push.args[0])
                        && registers(&push.args).count() == 1
                };
                if matches!(new.op, Op::NewArray { .. })
                    && pushes.iter().all(is_constant_push)
                    && matches!(freeze.op, Op::CallImport { import } if self.native(import) == Some(Native::Freeze))
                    && is_new(freeze.args[0])
                    && leaves[..] == [freeze.results[0].into()]
                    && !self.module.globals[initialiser.global.index()].mutable
                {
                    let items = pushes.iter().flat_map(|push| &push.args[1..]);
                    self.tables.insert(initialiser.global, (turn, items.copied().collect()));
                }
            }
            _ => {}
        }
    }

    /// The leaves of all the elements of the array that `load` gives, if they are constants `from` a turn on.
    pub fn table(&self, load: Op, from: Turn) -> Option<&[Operand]> {
        let Op::GetGlobal { global, .. } = load else { return None };
        self.tables.get(&global).filter(|it| it.0 < from).map(|it| &it.1[..])
    }

    fn learn_constant(
        &mut self,
        turn: Turn,
        &Initialiser { global, symbol, .. }: &Initialiser,
        leaves: Cow<'a, [Operand]>,
    ) {
        if !self.module.globals[global.index()].mutable {
            self.constants.insert((global, symbol), (turn, leaves));
        }
    }

    /// The value that a leaf of a global or of a column's entry has `from` a turn on.
    pub fn constant(
        &self,
        global: GlobalId,
        symbol: i64,
        leaf: u32,
        from: Turn,
    ) -> Option<Operand> {
        let (set, leaves) = self.constants.get(&(global, symbol.try_into().ok()?))?;
        (*set < from).then(|| leaves[leaf as usize])
    }

    /// Whether `load` reads a reference that cannot be null once the initialisers have run.
    pub fn is_filled(&self, load: Op) -> bool {
        let (Op::GetGlobal { global, leaf } | Op::GetColumn { global, leaf }) = load else {
            return false;
        };
        self.filled[global.index()]
            && matches!(global_leaf(self.module, global, leaf), Kind::Ref(_))
    }

    pub fn implementers(&self, interface: TypeId) -> &[TypeId] {
        &self.implementers[interface.index()]
    }

    /// The object type that a register of `kind` points to, unless it may be any of several.
    pub fn exact_type(&self, kind: Kind) -> Option<TypeId> {
        kind.referent().filter(|ty| matches!(self.module.types[ty.index()], Type::Object(_)))
    }

    pub fn native(&self, import: ImportId) -> Option<Native> {
        match self.module.imports[import.index()].provider {
            Provider::Library(native) => Some(native),
            Provider::Host(_) => None,
        }
    }

    pub fn access(&self, import: ImportId) -> Access {
        self.native(import).map_or(Access::Anything, |native| native.info().access)
    }

    /// The narrowest kind of the one result of `op`, where the operation alone decides it.
    pub fn result_kind(&self, op: Op) -> Option<Kind> {
        let module = self.module;
        Some(match op {
            Op::New { ty } | Op::NewArray { ty } => Kind::Ref(ty),
            Op::Cast { ty } => Kind::Nullable(ty),
            Op::GetField { ty, leaf } => module.body(ty).leaves[leaf as usize],
            Op::GetItem { ty, leaf } => module.element(ty).leaves[leaf as usize],
            Op::PopItem { ty } => module.element(ty).leaves[0],
            Op::GetGlobal { global, leaf } | Op::GetColumn { global, leaf } => {
                global_leaf(module, global, leaf).or_null()
            }
            Op::Call { function } => module.functions.get(function.index())?.results[0],
            Op::CallImport { import } => {
                module.layouts().leaves(&module.imports[import.index()].results).next()?
            }
            _ => return None,
        })
    }
}

fn global_leaf(module: &Verified, global: GlobalId, leaf: u32) -> Kind {
    module.layouts().value(module.globals[global.index()].ty).leaves[leaf as usize]
}

fn filled_globals(module: &Verified) -> Vec<bool> {
    let mut rows = vec![0; module.globals.len()];
    module.initialisers.iter().for_each(|initialiser| rows[initialiser.global.index()] += 1);
    let complete = |(index, rows)| rows == module.global_rows(GlobalId::new(index));
    let mut filled: Vec<bool> = rows.into_iter().enumerate().map(complete).collect();
    for function in &module.functions {
        for instr in function.instrs() {
            if let Op::SetGlobal { global, leaf } | Op::SetColumn { global, leaf } = instr.op {
                let stored = function.kind_of(instr.args[instr.args.len() - 1]);
                filled[global.index()] &= module.fits(stored, global_leaf(module, global, leaf));
            }
        }
    }
    filled
}
