//! The four classes of value, and how each lies in memory and in its accumulator.

use super::machine::{Address, Machine};
use super::shape::{Float, Int, Pair, Quad, Shape};

/// A vector while it is worked on. The lanes that its kind lacks hold anything.
pub type Lanes = [f32; 4];

/// A class of value.
pub trait Class: Shape {
    /// The value itself.
    type Value: Copy;
    /// Its size in memory.
    const BYTES: u32;

    fn load(at: Address) -> Self::Value;
    fn store(at: Address, value: Self::Value);
    fn store_global(at: Address, value: Self::Value);
    fn acc(m: &Machine) -> Self::Value;
    fn set_acc(m: &mut Machine, value: Self::Value);
}

macro_rules! class {
    ($class:ty: $value:ty as $stored:ty, $load:expr, $store:expr, $write_global:ident; $acc:ident, $set_acc:ident) => {
        impl Class for $class {
            type Value = $value;
            const BYTES: u32 = size_of::<$stored>() as u32;

            #[inline(always)]
            fn load(at: Address) -> $value {
                $load(at.read::<$stored>())
            }

            #[inline(always)]
            fn store(at: Address, value: $value) {
                at.write::<$stored>($store(value));
            }

            #[inline(always)]
            fn store_global(at: Address, value: $value) {
                at.$write_global($store(value));
            }

            #[inline(always)]
            fn acc(m: &Machine) -> $value {
                m.$acc()
            }

            #[inline(always)]
            fn set_acc(m: &mut Machine, value: $value) {
                m.$set_acc(value);
            }
        }
    };
}

class!(Int: i64 as i64, same, same, write_shared; int, set_int);
class!(Float: f64 as f64, same, same, write; float, set_float);
class!(Pair: Lanes as f64, super::machine::widen, super::machine::narrow, write; vector, set_vector);
class!(Quad: Lanes as Lanes, same, same, write; vector, set_vector);

#[inline(always)]
fn same<T>(value: T) -> T {
    value
}
