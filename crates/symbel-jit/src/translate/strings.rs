//! Comparing short strings. A block of bytes may be read past the end of any string, so most take no loop.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use symbel_bytecode::StringId;
use symbel_vm::abi::{BYTES_PER_FUEL, OVERREAD, offset};

use super::Translator;
use super::facts::Range;
use super::library::Site;
use crate::backend::emitter::Values;

const BLOCK: i64 = OVERREAD as i64;
const _: () = assert!(BLOCK == 16, "a block is one vector");

impl Translator<'_> {
    /// Whether work on `string` costs no fuel, as a flag.
    pub(super) fn is_short(&mut self, string: Value) -> Value {
        let len = self.code.load_unsigned(I32, string, offset::STRING_LEN);
        self.code.ins().icmp_imm_s(IntCC::UnsignedLessThan, len, BYTES_PER_FUEL as i64)
    }

    pub(super) fn strings_equal(&mut self, site: Site) -> Value {
        let &[a, b] = site.args else { unreachable!("the call is verified") };
        let [short, long, alike, unlike] = [(); 4].map(|()| self.code.block());
        let is_short = self.is_short(a);
        self.code.branch(is_short, (short, &[]), (long, &[]));
        self.code.enter(long);
        let [len, other] = [a, b].map(|string| self.code.load(I32, string, offset::STRING_LEN));
        let lens_differ = self.code.ins().bxor(len, other);
        self.code.branch(lens_differ, (unlike, &[]), (alike, &[]));
        let are_equal = self.meet([
            (short, &|this| Some(Values::from_slice(&[this.same_bytes(a, b)]))),
            (unlike, &|this| Some(Values::from_slice(&[this.int(0)]))),
            (alike, &|this| {
                this.code.make_cold();
                Some(this.call_rarely(site))
            }),
        ]);
        self.bounded(are_equal[0], Range::BOOL)
    }

    /// 1 if both strings have the same bytes, or else 0.
    pub(super) fn same_bytes(&mut self, a: Value, b: Value) -> Value {
        let strings = [a, b];
        let [len, other] = strings.map(|it| self.code.load_unsigned(I32, it, offset::STRING_LEN));
        let data = strings.map(|string| self.code.load(I64, string, offset::STRING_DATA));
        let lens_differ = self.code.ins().bxor(len, other);
        let [round, longer, done] = [(); 3].map(|()| self.code.block());
        let zero = self.int(0);
        self.code.jump(round, &[zero]);

        self.code.enter(round);
        let start = self.code.param(round, I64);
        let [ours, theirs] = data.map(|data| {
            let address = self.code.ins().iadd(data, start);
            self.code.load(I8X16, address, 0)
        });
        let same = self.code.ins().icmp(IntCC::Equal, ours, theirs);
        let same = self.code.ins().vhigh_bits(I64, same);
        let differing = self.code.ins().bxor_imm_s(same, (1 << BLOCK) - 1);
        let end = self.code.ins().iadd_imm_s(start, BLOCK);
        let is_last = self.code.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, end, len);
        self.code.branch(is_last, (done, &[]), (longer, &[]));
        self.code.enter(longer);
        let is_decided = self.code.ins().bor(differing, lens_differ);
        self.code.branch(is_decided, (done, &[]), (round, &[end]));

        self.code.enter(done);
        // With no difference in the block, this is past the end of any that was the last.
        let agreeing = self.code.ins().ctz(differing);
        let agreeing = self.code.ins().iadd(start, agreeing);
        let all_agree = self.code.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, agreeing, len);
        let is_as_long = self.code.ins().icmp(IntCC::Equal, len, other);
        let both = self.code.ins().band(all_agree, is_as_long);
        self.code.ins().uextend(I64, both)
    }

    /// Zero just if `string` has the bytes of a constant, which fits a block.
    pub(super) fn difference_from(&mut self, string: Value, literal: StringId) -> Value {
        let text = self.module.strings[literal.index()].as_bytes();
        let len = self.code.load_unsigned(I32, string, offset::STRING_LEN);
        let data = self.code.load(I64, string, offset::STRING_DATA);
        let mut difference = self.code.ins().bxor_imm_s(len, text.len() as i64);
        for (part, offset) in text.chunks(8).zip((0..).step_by(8)) {
            let wanted = part.iter().rfold(0, |word, &byte| word << 8 | i64::from(byte));
            let (word, wanted) = (self.code.load(I64, data, offset), self.int(wanted));
            let differing = self.code.ins().bxor(word, wanted);
            let counted = self.code.ins().ishl_imm_s(differing, 64 - 8 * part.len() as i64);
            difference = self.code.ins().bor(difference, counted);
        }
        difference
    }
}
