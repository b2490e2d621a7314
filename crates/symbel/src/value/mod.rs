//! How Rust values cross to and from scripts.
//!
//! | Rust | script |
//! |---|---|
//! | integers, `f32` and `f64`, `bool` | `int` (checked to fit), `float`, `bool` |
//! | `String` and `&str`, [`Word`] | `string`, `word` |
//! | `[f32; N]`, vectors of `glam` and `mint` | `vec2`, `vec3`, `vec4` |
//! | `Option`, `Vec` and slices, `HashMap` and `BTreeMap` | `T?`, `T[]`, `map<K, V>`, as copies |
//! | `#[derive(Value)]` | a struct or an enum |
//! | `#[derive(Opaque)]`, [`Handle`] | an `extern class` |
//! | [`Object`], [`Callback`] | any class, interface or job; a function value |
//! | [`Member`] | a symbol |
//! | [`Task`], as a result | the result of an `extern task` |
//!
//! A value crosses as the words of its layout. Its type is compared with the script's once, by its
//! [spelling](Value::describe), so reading and writing trust the `ty` that they are given. The VM
//! checks every reference itself, so a mistake in an implementation cannot harm memory.
//!
//! The rest of this module is what the macros expand to, and what a hand-written value uses.

mod budget;
mod callback;
mod containers;
mod fields;
mod global;
mod lend;
mod object;
mod opaque;
mod scalars;
mod symbol;
mod task;
mod tuples;
mod vectors;

pub use budget::Level;
pub use callback::Callback;
pub use containers::{read_map, write_map};
pub use fields::{Fields, read_variant, write_variant};
pub use global::{global, set_global};
pub use lend::{Copied, Lend, Lends, LendsMut, StringHandle};
pub use object::Object;
pub use opaque::{Handle, Opaque, Shared, write_opaque};
pub use scalars::Word;
use symbel_bytecode::{Module, TypeId};
pub use symbol::{HostSymbol, Member, ScriptSet, SetName};
pub use task::{Finisher, Task};
pub use tuples::{Args, ReadArgs, WriteArgs};

pub use crate::api::{
    ANY_OBJECT, ANY_SYMBOL, ANY_VALUE, Declaration, Field, Form, Signature, Types,
    function_spelling, with_suffix,
};
use crate::{Outcome, RuntimeError, Scope};
pub(crate) use symbol::members;
pub(crate) use task::{cancel_ticket, poll_ticket, saved_ticket};

/// A Rust type that has a type in scripts.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no type in scripts",
    note = "derive `symbel::Value` to copy it across, or `symbel::Opaque` to let scripts hold it"
)]
pub trait Value {
    /// How many words it takes, if that does not depend on the program.
    const WORDS: Option<usize> = None;

    /// Its type as a script spells it. Declares the types that this names.
    fn describe(types: &mut Types) -> String;
}

/// A value that scripts can give to the host.
#[diagnostic::on_unimplemented(
    message = "scripts cannot give the host a `{Self}`",
    note = "derive `symbel::Value`; take an opaque type by reference or as a `Handle`"
)]
pub trait FromScript: Value + Sized {
    /// Reads a value of type `ty` from the start of `slots`.
    fn read<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, slots: &[u64]) -> Outcome<Self>;
}

/// A value that the host can give to scripts.
#[diagnostic::on_unimplemented(
    message = "the host cannot give scripts a `{Self}`",
    note = "derive `symbel::Value` to copy it across, or `symbel::Opaque` to let scripts hold it"
)]
pub trait ToScript: Value {
    /// Writes a value of type `ty` to the start of `slots`.
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome;
}

/// How many words a `T` of type `ty` takes.
#[inline(always)]
fn words<T: Value, S>(scope: &Scope<'_, S>, ty: TypeId) -> usize {
    T::WORDS.unwrap_or_else(|| scope.program().module().layouts().value(ty).words as usize)
}

/// The type of the `index`th thing that a value of `ty` holds.
fn part(module: &Module, ty: TypeId, index: usize) -> TypeId {
    module.types[ty.index()].parts().nth(index).expect("the type was checked")
}

/// Runs `action` on zeroed slots.
#[inline(always)]
pub(crate) fn with_slots<R>(count: usize, action: impl FnOnce(&mut [u64]) -> R) -> R {
    let (mut pair, mut few, mut many);
    action(match count {
        ..=2 => {
            pair = [0; 2];
            &mut pair
        }
        3..=8 => {
            few = [0; 8];
            &mut few
        }
        _ => {
            many = vec![0; count];
            &mut many
        }
    })
}

#[cold]
pub(crate) fn error(message: std::fmt::Arguments<'_>) -> RuntimeError {
    RuntimeError::new(message.to_string())
}

/// Gives a type the script type of another, and its size.
macro_rules! described_as {
    ($other:ty) => {
        const WORDS: Option<usize> = <$other as $crate::Value>::WORDS;

        fn describe(types: &mut $crate::value::Types) -> String {
            <$other as $crate::Value>::describe(types)
        }
    };
}
use described_as;

/// Gives a type a fixed spelling and size.
macro_rules! spelled {
    ($spelling:expr, $words:expr) => {
        const WORDS: Option<usize> = Some($words);

        fn describe(_: &mut $crate::value::Types) -> String {
            $spelling.to_owned()
        }
    };
}
use spelled;
