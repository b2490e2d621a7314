//! Finding and walking the entries of a map, which the VM lays out in `object::map`.
//!
//! Whatever adds or removes an entry is left to the library. So until the next call, a key stays where a
//! search found it, and `counts[key] += 1` needs only one.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use symbel_bytecode::{Kind, TypeId};
use symbel_vm::abi::{self, offset};

use super::Translator;
use super::facts::Range;
use super::library::{Access, Key, Site};
use crate::backend::convention::machine_type;
use crate::backend::emitter::Values;

/// The leaves of the entries of one type of map. An entry is a stamp, a key and a value.
struct Entries<'a> {
    key: &'a [Kind],
    value: &'a [Kind],
    value_offset: i32,
    stride: i64,
}

/// The two ends of a search, each with how many slots it has passed over.
struct Search {
    found: (Block, Value),
    absent: (Block, Value),
    /// Where it was found.
    entry: Value,
}

fn followed_by(mut values: Values, last: Value) -> Values {
    values.push(last);
    values
}

impl<'a> Translator<'a> {
    pub(super) fn map_len(&mut self, map: Value) -> Value {
        let len = self.code.load_unsigned(I32, map, offset::MAP_LEN);
        self.bounded(len, Range::up_to(u32::MAX.into()))
    }

    pub(super) fn map_access(&mut self, site: Site, access: Access, key: Key) -> Values {
        // Each way gives the results, and then the entry: 0 if there is none, or the library was asked.
        let write = |this: &mut Self| match access {
            Access::Get => this.map_get(site, key, true),
            Access::Has => this.map_get(site, key, false),
            Access::Index => this.map_index(site, key),
            Access::Set => this.map_set(site, key),
        };
        let mut results = if let Key::String = key {
            let [ready, other] = [(); 2].map(|()| self.code.block());
            let is_ready = self.known_entry(site).unwrap_or_else(|| {
                let hash = self.code.load(I32, site.args[1], offset::STRING_HASH);
                self.code.require(hash, other);
                self.is_short(site.args[1])
            });
            self.code.branch(is_ready, (ready, &[]), (other, &[]));
            self.meet([(ready, &|this| Some(write(this))), (other, &|this| this.ask_library(site))])
        } else {
            write(self)
        };
        let entry = results.pop().expect("each way gives one");
        // Metered code pays for the length of each search.
        if self.fuel().is_none() && !matches!(access, Access::Set) {
            self.memory.remember_entry(site.args, entry);
        }
        results
    }

    fn ask_library(&mut self, site: Site) -> Option<Values> {
        Some(followed_by(self.call_import(site), self.int(0)))
    }

    /// What an earlier search for the same key of the same map gave.
    fn known_entry(&self, site: Site) -> Option<Value> {
        let constant = |value| self.facts.range(value).constant();
        self.memory.recall_entry(site.args, |a, b| {
            a == b || constant(a).is_some_and(|a| Some(a) == constant(b))
        })
    }

    /// `get`, or with `wants_value` off, `has`.
    fn map_get(&mut self, site: Site, key: Key, wants_value: bool) -> Values {
        let (entries, results) = (self.entries(site), self.result_kinds(site));
        let Search { found, absent, entry } = self.search(site, key, &entries);
        self.meet([
            (found.0, &|this| {
                this.pay_for_probes(found.1);
                let value = if wants_value { entries.value } else { &[] };
                Some(followed_by(
                    this.some(value, results.len(), entry, entries.value_offset),
                    entry,
                ))
            }),
            (absent.0, &|this| {
                this.pay_for_probes(absent.1);
                Some(followed_by(this.zeros(&results), this.int(0)))
            }),
        ])
    }

    fn map_index(&mut self, site: Site, key: Key) -> Values {
        let entries = self.entries(site);
        let Search { found, absent, entry } = self.search(site, key, &entries);
        self.meet([
            (found.0, &|this| {
                this.pay_for_probes(found.1);
                let value = this.code.load_leaves(entries.value, entry, entries.value_offset);
                Some(followed_by(value, entry))
            }),
            (absent.0, &|this| this.fail_in_library(site)),
        ])
    }

    fn map_set(&mut self, site: Site, key: Key) -> Values {
        let entries = self.entries(site);
        let Search { found, absent, entry } = self.search(site, key, &entries);
        let value = &site.args[1 + entries.key.len()..];
        self.meet([
            (found.0, &|this| {
                let flags = this.code.load_unsigned(I32, site.args[0], offset::FLAGS);
                let mut needs_care = this.code.ins().band_imm_s(flags, i64::from(abi::FROZEN));
                if entries.value.iter().any(|kind| kind.referent().is_some()) {
                    let marking = this.code.get(offset::MARKING);
                    needs_care = this.code.ins().bor(needs_care, marking);
                }
                let plain = this.code.block();
                this.code.branch(needs_care, (absent.0, &[found.1]), (plain, &[]));
                this.code.enter(plain);
                this.pay_for_probes(found.1);
                this.code.store_leaves(entries.value, value, entry, entries.value_offset);
                Some(Values::from_slice(&[entry]))
            }),
            (absent.0, &|this| this.ask_library(site)),
        ])
    }

    pub(super) fn map_next(&mut self, site: Site) -> Values {
        let &[map, position, stamp] = site.args else { unreachable!("the call is verified") };
        let (entries, results) = (self.entries(site), self.result_kinds(site));
        let used = self.code.load_unsigned(I32, map, offset::MAP_USED);
        let [resumed, started, scan, skip, found, end] = [(); 6].map(|()| self.code.block());
        let (lost, base) = (self.code.cold_block(), self.code.load(I64, map, offset::MAP_ENTRIES));
        let first = self.code.load_unsigned(I32, map, offset::MAP_FIRST);
        self.code.branch(position, (resumed, &[]), (started, &[first]));

        self.code.enter(resumed);
        let last = self.code.ins().iadd_imm_s(position, -1);
        let is_there = self.code.ins().icmp(IntCC::UnsignedLessThan, last, used);
        self.code.require(is_there, lost);
        let entry = self.entry_at(base, last, &entries);
        let known = self.code.load(I64, entry, 0);
        let known = self.code.ins().band_imm_s(known, !abi::DEAD_ENTRY as i64);
        let is_in_place = self.code.ins().icmp(IntCC::Equal, known, stamp);
        self.code.branch(is_in_place, (started, &[position]), (lost, &[]));

        self.code.enter(started);
        let start = self.code.param(started, I64);
        self.code.jump(scan, &[start]);
        self.code.enter(scan);
        let number = self.code.param(scan, I64);
        let is_left = self.code.ins().icmp(IntCC::UnsignedLessThan, number, used);
        self.code.require(is_left, end);
        let entry = self.entry_at(base, number, &entries);
        let (stamp, next) = (self.code.load(I64, entry, 0), self.code.ins().iadd_imm_s(number, 1));
        let is_dead = self.code.ins().band_imm_s(stamp, abi::DEAD_ENTRY as i64);
        let is_alive = self.code.ins().icmp_imm_s(IntCC::Equal, is_dead, 0);
        self.code.branch(is_alive, (found, &[]), (skip, &[]));
        self.code.within(skip, |code| code.jump(scan, &[next]));

        let pay = |this: &mut Self| {
            let skipped = this.code.ins().isub(number, start);
            this.pay_for_words(skipped);
        };
        let declared = &self.module.imports[site.import.index()].results;
        let [key_leaves, value_leaves] = [2, 3].map(|at| self.leaves(declared[at]).len());
        self.meet([
            (found, &|this| {
                pay(this);
                let mut round = Values::from_slice(&[next, stamp]);
                round.extend(this.some(entries.key, key_leaves, entry, 8));
                round.extend(this.some(entries.value, value_leaves, entry, entries.value_offset));
                Some(round)
            }),
            (end, &|this| {
                pay(this);
                Some(this.zeros(&results))
            }),
            (lost, &|this| Some(this.call_rarely(site))),
        ])
    }

    /// Ends the current block with a search for the key that follows the map in the call's arguments.
    fn search(&mut self, site: Site, key: Key, entries: &Entries) -> Search {
        let (map, words) = (site.args[0], &site.args[1..=entries.key.len()]);
        let ([found, absent], none) = ([(); 2].map(|()| self.code.block()), self.int(0));
        let absent_after = self.code.param(absent, I64);
        if let Some(entry) = self.known_entry(site) {
            self.code.branch(entry, (found, &[]), (absent, &[none]));
            return Search { found: (found, none), absent: (absent, absent_after), entry };
        }
        let [is_filled, probe, next] = [(); 3].map(|()| self.code.block());
        let len = self.code.load(I32, map, offset::MAP_LEN);
        self.code.branch(len, (is_filled, &[]), (absent, &[none]));

        self.code.enter(is_filled);
        let hash = match key {
            Key::Words => self.hash_words(words),
            Key::Literal(id) => self.int(self.around.program.string_hash(id).into()),
            Key::String => self.code.load_unsigned(I32, words[0], offset::STRING_HASH),
        };
        let bits = self.code.load_unsigned(I32, map, offset::MAP_BITS);
        let (index, ones) = (self.code.load(I64, map, offset::MAP_INDEX), self.int(-1));
        // The top bits of the hash move out above the tag, and there are its home.
        let spread = self.code.ins().ishl(hash, bits);
        let (home, tag) =
            (self.code.ins().ushr_imm_s(spread, 32), self.code.ins().ireduce(I32, spread));
        let above = self.code.ins().ishl(ones, bits);
        let mask = self.code.ins().bnot(above);
        self.code.jump(probe, &[home]);

        self.code.enter(probe);
        let at = self.code.param(probe, I64);
        let probes = self.fuel().map_or(none, |_| {
            let distance = self.code.ins().isub(at, home);
            self.code.ins().band(distance, mask)
        });
        let distance = self.code.times(at, 4);
        let address = self.code.ins().iadd(index, distance);
        let (slot, is_taken) = (self.code.load(I32, address, 0), self.code.block());
        self.code.branch(slot, (is_taken, &[]), (absent, &[probes]));
        self.code.enter(is_taken);
        let number = self.code.ins().bxor(slot, tag);
        let number = self.code.ins().uextend(I64, number);
        let has_tag = self.code.ins().icmp(IntCC::UnsignedLessThanOrEqual, number, mask);
        self.code.require(has_tag, next);
        let base = self.code.load(I64, map, offset::MAP_ENTRIES);
        let base = self.code.ins().iadd_imm_s(base, -entries.stride);
        let entry = self.entry_at(base, number, entries);
        for (&word, offset) in words.iter().zip((8..).step_by(8)) {
            let stored = self.code.load(I64, entry, offset);
            let is_same = self.code.ins().icmp(IntCC::Equal, stored, word);
            if let Key::Words = key {
                self.code.require(is_same, next);
                continue;
            }
            let copy = self.code.block();
            self.code.branch(is_same, (found, &[]), (copy, &[]));
            self.code.enter(copy);
            if let Key::Literal(id) = key {
                let difference = self.difference_from(stored, id);
                self.code.require_zero(difference, next);
            } else {
                let is_equal = self.same_bytes(word, stored);
                self.code.require(is_equal, next);
            }
        }
        self.code.jump(found, &[]);

        self.code.enter(next);
        let after = self.code.ins().iadd_imm_s(at, 1);
        let after = self.code.ins().band(after, mask);
        self.code.jump(probe, &[after]);
        Search { found: (found, probes), absent: (absent, absent_after), entry }
    }

    fn hash_words(&mut self, words: &[Value]) -> Value {
        let factor = abi::HASH_FACTOR as i64;
        let mixed = words.iter().fold(None, |hash, &word| {
            let both = hash.map_or(word, |hash| self.code.ins().bxor(hash, word));
            let product = self.code.times(both, factor);
            let high = self.code.ins().ushr_imm_s(product, 32);
            Some(self.code.ins().bxor(product, high))
        });
        let product = self.code.times(mixed.expect("every value has a leaf"), factor);
        self.code.ins().ushr_imm_s(product, 32)
    }

    fn entry_at(&mut self, base: Value, number: Value, entries: &Entries) -> Value {
        let distance = self.code.times(number, entries.stride);
        self.code.ins().iadd(base, distance)
    }

    fn pay_for_probes(&mut self, probes: Value) {
        if self.fuel().is_some() {
            let is_many = self.code.ins().icmp_imm_s(
                IntCC::UnsignedGreaterThan,
                probes,
                abi::FREE_PROBES as i64,
            );
            let none = self.int(0);
            let paid = self.code.ins().select(is_many, probes, none);
            self.pay_for_words(paid);
        }
    }

    /// Spends the fuel for work on `count` words, and leaves the check to whoever spends next.
    fn pay_for_words(&mut self, count: Value) {
        let Some(fuel) = self.fuel() else { return };
        let units = self.code.ins().ushr_imm_s(count, i64::from((abi::BYTES_PER_FUEL / 8).ilog2()));
        let left = self.value(fuel);
        let left = self.code.ins().isub(left, units);
        self.define(fuel, left);
    }

    /// An optional of `leaves` leaves, whose content lies in memory. It has a tag just if it is longer.
    fn some(&mut self, content: &[Kind], leaves: usize, base: Value, offset: i32) -> Values {
        let tag = (leaves > content.len()).then(|| self.int(1));
        tag.into_iter().chain(self.code.load_leaves(content, base, offset)).collect()
    }

    fn zeros(&mut self, kinds: &[Kind]) -> Values {
        kinds.iter().map(|&kind| self.code.zero(machine_type(kind))).collect()
    }

    fn entries(&self, site: Site) -> Entries<'a> {
        let (key, value) = self.map_parts(site.import).expect("the call is verified");
        let [key_words, value_words] = [key, value].map(|ty| self.module.layouts().value(ty).words);
        Entries {
            key: self.leaves(key),
            value: self.leaves(value),
            value_offset: 8 * (1 + key_words) as i32,
            stride: 8 * i64::from(1 + key_words + value_words),
        }
    }

    fn leaves(&self, ty: TypeId) -> &'a [Kind] {
        &self.module.layouts().value(ty).leaves
    }

    fn result_kinds(&self, site: Site) -> Vec<Kind> {
        self.module.layouts().leaves(&self.module.imports[site.import.index()].results).collect()
    }
}
