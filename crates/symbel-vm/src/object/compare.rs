//! Equality of values of any type.
//!
//! Two values of one type are equal if their leaves are, since the leaves that a value does not use
//! are zero. Pairs of objects wait in a list, so depth costs no native stack. A long comparison also
//! remembers the pairs that it has met and takes them as equal the next time, which ends cycles and
//! visits shared parts once.

use std::collections::HashSet;

use foldhash::fast::FixedState;
use symbel_bytecode::TypeId;

use super::{Array, Call, Leaf, Leaves, Object, Value, View};
use crate::error::Outcome;

/// How many pairs of objects a comparison visits before it starts to remember them.
const UNREMEMBERED: usize = 256;

type Pair<'a> = (Object<'a>, Object<'a>);

#[derive(Default)]
struct Comparison<'a> {
    /// Whether the values are keys of a map: see [`AnyKeys`](super::AnyKeys).
    keys: bool,
    pending: Vec<Pair<'a>>,
    met: HashSet<Pair<'a>, FixedState>,
    count: usize,
    reserved: usize,
}

impl<'a> Call<'a> {
    /// Whether `a == b`. May collect.
    pub fn equal(&mut self, a: Value<'a>, b: Value<'a>) -> Outcome<bool> {
        Comparison::default().run(self, a, b)
    }

    /// Whether `a` and `b` are the same key.
    pub fn equal_keys(&mut self, a: Value<'a>, b: Value<'a>) -> Outcome<bool> {
        Comparison { keys: true, ..Comparison::default() }.run(self, a, b)
    }
}

impl<'a> Comparison<'a> {
    fn run(mut self, call: &mut Call<'a>, a: Value<'a>, b: Value<'a>) -> Outcome<bool> {
        assert!(a.ty == b.ty);
        let mut equal = self.values(call, a, b);
        while let (Ok(true), Some((a, b))) = (&equal, self.pending.pop()) {
            equal = self.objects(call, a, b);
        }
        call.heap.release(self.reserved);
        equal
    }

    fn values(&mut self, call: &mut Call<'a>, a: Value<'a>, b: Value<'a>) -> Outcome<bool> {
        if a.ty == TypeId::INT {
            return Ok(a.words[0] == b.words[0]);
        }
        self.leaves(call, a.leaves(call.program), b.leaves(call.program))
    }

    fn leaves(&mut self, call: &mut Call<'a>, a: Leaves<'a>, b: Leaves<'a>) -> Outcome<bool> {
        for pair in a.iter().zip(b.iter()) {
            let equal = match pair {
                (Leaf::Int(a), Leaf::Int(b)) => a == b,
                (Leaf::Float(a), Leaf::Float(b)) if self.keys => a.to_bits() == b.to_bits(),
                (Leaf::Float(a), Leaf::Float(b)) => a == b,
                (Leaf::Vector(a, lanes), Leaf::Vector(b, _)) if self.keys => {
                    a.map(f32::to_bits)[..lanes] == b.map(f32::to_bits)[..lanes]
                }
                (Leaf::Vector(a, lanes), Leaf::Vector(b, _)) => a[..lanes] == b[..lanes],
                (Leaf::Reference(Some(a)), Leaf::Reference(Some(b))) => {
                    self.references(call, a, b)?
                }
                (Leaf::Reference(None), Leaf::Reference(None)) => true,
                _ => false,
            };
            if !equal {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Tells whether two objects may still be equal, and notes what is left to compare.
    fn references(&mut self, call: &mut Call<'a>, a: Object<'a>, b: Object<'a>) -> Outcome<bool> {
        match (a.view(call.program), b.view(call.program)) {
            (View::String(a), View::String(b)) => {
                call.charge(a.len().min(b.len()))?;
                return Ok(a.equals(b));
            }
            (View::Text(a), View::Text(b)) if !self.keys => return a.equals(call, b),
            (View::Array(_) | View::Map(_), _) if !self.keys => {}
            _ if call.program.shape(a.ty()).is_enum => {}
            _ => return Ok(a == b),
        }
        self.count += 1;
        if self.count > UNREMEMBERED {
            // Both tables double, and hold their old storage while they do.
            if self.count.is_power_of_two() {
                let more = 6 * size_of::<Pair<'a>>() * self.met.len().max(self.pending.len());
                let more = more.saturating_sub(self.reserved);
                if self.keys { call.reserve_without_collecting(more) } else { call.reserve(more) }?;
                self.reserved += more;
            }
            if !self.met.insert((a, b)) {
                self.count -= 1;
                return Ok(true);
            }
        }
        self.pending.push((a, b));
        Ok(true)
    }

    fn objects(&mut self, call: &mut Call<'a>, a: Object<'a>, b: Object<'a>) -> Outcome<bool> {
        match (a.view(call.program), b.view(call.program)) {
            (View::Record(a), View::Record(b)) => {
                call.charge(64 + 8 * a.words.len())?;
                self.leaves(call, a, b)
            }
            (View::Array(a), View::Array(b)) if a.len() == b.len() => self.arrays(call, a, b),
            (View::Map(a), View::Map(b)) if a.len() == b.len() => {
                call.charge(64 + a.bytes())?;
                for (key, value) in a.iter() {
                    let Some(other) = b.look_up(call, key)? else { return Ok(false) };
                    if !self.values(call, value, other)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    fn arrays(&mut self, call: &mut Call<'a>, a: Array<'a>, b: Array<'a>) -> Outcome<bool> {
        call.charge(64 + a.bytes(a.len()))?;
        if a.shape.only_integers {
            return Ok(a.elements(0..a.len()) == b.elements(0..b.len()));
        }
        for (a, b) in a.iter().zip(b.iter()) {
            if !self.values(call, a, b)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
