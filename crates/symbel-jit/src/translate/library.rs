//! The library functions that do less work than a call of them would, written into their caller.
//!
//! Each gives the results and spends the fuel of the library's own. Where it would fail, that is called,
//! so every error has one source.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::F64;
use cranelift_codegen::ir::{InstBuilder, Value};
use symbel_bytecode::{BlockId, ImportId, Instr, Native, Op, Operand, Provider, StringId};
use symbel_bytecode::{Type, TypeId};
use symbel_vm::abi::{self, Random, offset};

use super::Translator;
use super::facts::{Range, Test};
use crate::backend::emitter::Values;

/// How many calls of one function may be written out. Each makes more work for Cranelift than a call.
pub const MOST_INLINED: usize = 64;
/// The most operands and results of such a call.
const MOST_LEAVES: usize = 16;

/// One call of an import.
#[derive(Clone, Copy)]
pub struct Site<'s> {
    pub import: ImportId,
    pub args: &'s [Value],
    /// The references that must outlive a collection in it.
    pub held: &'s [Value],
}

/// The keys that generated code can hash and compare.
#[derive(Clone, Copy)]
pub enum Key {
    /// Integers, and objects that count by identity.
    Words,
    /// A short string constant.
    Literal(StringId),
    /// Any other string, if it is short and knows its hash.
    String,
}

/// What a call does with the entry of a key.
#[derive(Clone, Copy)]
pub enum Access {
    Get,
    Has,
    Index,
    Set,
}

/// A call that is written out.
#[derive(Clone, Copy)]
pub enum Inlined {
    Random,
    RandomInt,
    Equals,
    /// The comparison of the operand at this position with a short constant.
    EqualsLiteral(usize, StringId),
    MapLen,
    MapNext,
    Map(Access, Key),
}

impl Inlined {
    /// Whether it makes the call after all in some common cases.
    pub fn may_call(self) -> bool {
        matches!(self, Inlined::Map(Access::Set, _) | Inlined::Map(_, Key::String))
    }
}

impl Translator<'_> {
    /// How `call` in `block` can be written out, if it can and may run often.
    pub(super) fn inlined(&self, call: &Instr, block: BlockId) -> Option<Inlined> {
        let Op::CallImport { import } = call.op else { return None };
        let Provider::Library(native) = self.module.imports[import.index()].provider else {
            return None;
        };
        let loops = &self.structure.loops;
        let is_rare = self.structure.cold[block.index()]
            || loops.depth(block) == 0 && !loops.all().is_empty();
        if is_rare || call.args.len() + call.results.len() > MOST_LEAVES {
            return None;
        }
        let literal = |at: usize| match call.args[at] {
            Operand::String(id) if self.module.strings[id.index()].len() <= abi::OVERREAD => {
                Some(id)
            }
            _ => None,
        };
        let key = || match self.map_parts(import)? {
            (TypeId::STRING, _) => Some(literal(1).map_or(Key::String, Key::Literal)),
            _ => {
                let map = self.module.imports[import.index()].params[0];
                self.around.program.has_word_keys(map).then_some(Key::Words)
            }
        };
        Some(match native {
            Native::Random => Inlined::Random,
            Native::RandomInt => Inlined::RandomInt,
            Native::StringEquals => (0..2)
                .find_map(|at| Some(Inlined::EqualsLiteral(at, literal(1 - at)?)))
                .unwrap_or(Inlined::Equals),
            Native::MapLen => Inlined::MapLen,
            Native::MapNext => Inlined::MapNext,
            Native::MapGet => Inlined::Map(Access::Get, key()?),
            Native::MapHas => Inlined::Map(Access::Has, key()?),
            Native::MapIndex => Inlined::Map(Access::Index, key()?),
            Native::MapSet => Inlined::Map(Access::Set, key()?),
            _ => return None,
        })
    }

    pub(super) fn write_out(&mut self, call: Inlined, site: Site) -> Values {
        let result = match call {
            Inlined::Random => self.random(),
            Inlined::RandomInt => self.random_int(site),
            Inlined::Equals => self.strings_equal(site),
            Inlined::EqualsLiteral(at, literal) => {
                let (difference, zero) =
                    (self.difference_from(site.args[at], literal), self.int(0));
                self.compare(IntCC::Equal, difference, zero)
            }
            Inlined::MapLen => self.map_len(site.args[0]),
            Inlined::MapNext => return self.map_next(site),
            Inlined::Map(access, key) => return self.map_access(site, access, key),
        };
        Values::from_slice(&[result])
    }

    /// The types of the keys and the values, if the import takes a map first.
    pub(super) fn map_parts(&self, import: ImportId) -> Option<(TypeId, TypeId)> {
        let first = self.module.imports[import.index()].params.first()?;
        if let Type::Map(key, value) = self.module.types[first.index()] {
            Some((key, value))
        } else {
            None
        }
    }

    /// Makes a call that is known to fail.
    pub(super) fn fail_in_library(&mut self, site: Site) -> Option<Values> {
        self.code.make_cold();
        self.call_import(site);
        let failed = self.passing_on();
        self.code.jump(failed, &[]);
        None
    }

    fn random(&mut self) -> Value {
        let draw = self.draw();
        let bits = self.code.ins().ushr_imm_s(draw, 64 - i64::from(f64::MANTISSA_DIGITS));
        let whole = self.code.ins().fcvt_from_sint(F64, bits);
        let unit = self.code.ins().f64const(f64::EPSILON / 2.0);
        self.code.ins().fmul(whole, unit)
    }

    fn random_int(&mut self, site: Site) -> Value {
        let &[lo, hi] = site.args else { unreachable!("the call is verified") };
        if !self.facts.proves(Test::less(lo, hi)) {
            let [fine, empty] = [(); 2].map(|()| self.code.block());
            self.branch_on(Test::less(lo, hi), (fine, &[]), (empty, &[]));
            self.meet([
                (fine, &|_| Some(Values::new())),
                (empty, &|this| this.fail_in_library(site)),
            ]);
        }
        let (draw, count) = (self.draw(), self.code.ins().isub(hi, lo));
        let step = self.code.ins().umulhi(draw, count);
        let picked = self.code.ins().iadd(lo, step);
        self.facts.narrow(picked, Range::at_least(self.facts.range(lo).lo));
        self.facts.assume(Test::less(picked, hi));
        picked
    }

    fn draw(&mut self) -> Value {
        let (state, step) = (self.code.get(offset::RANDOM), self.int(Random::STEP as i64));
        let state = self.code.ins().iadd(state, step);
        self.code.set(&[(offset::RANDOM, state)]);
        Random::ROUNDS.into_iter().fold(state, |bits, (shift, factor)| {
            let high = self.code.ins().ushr_imm_s(bits, i64::from(shift));
            let folded = self.code.ins().bxor(bits, high);
            self.code.times(folded, factor as i64)
        })
    }
}
