//! The arguments of a call, as a tuple.

use super::{Fields, FromScript, ToScript, Types, Value};
use crate::{Outcome, Scope};

/// A tuple of up to twelve values: `()`, `(A,)`, `(A, B)` and so on.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no tuple of arguments",
    note = "one argument is written `(T,)`"
)]
pub trait Args {
    /// How many slots they take together, if that is the same in every program.
    const WORDS: Option<usize> = None;

    /// The script type of each.
    fn describe(types: &mut Types) -> Vec<String>;
}

/// Arguments that scripts can give to the host.
pub trait ReadArgs: Args + Sized {
    /// Reads them all.
    fn read<S: 'static>(
        scope: &mut Scope<'_, S>,
        fields: Fields<'_>,
        slots: &[u64],
    ) -> Outcome<Self>;
}

/// Arguments that the host can give to scripts.
pub trait WriteArgs: Args {
    /// Writes them all.
    fn write<S: 'static>(
        self,
        scope: &mut Scope<'_, S>,
        fields: Fields<'_>,
        slots: &mut [u64],
    ) -> Outcome;
}

const fn total(words: &[Option<usize>]) -> Option<usize> {
    match words {
        [] => Some(0),
        [Some(first), rest @ ..] if let Some(rest) = total(rest) => Some(*first + rest),
        _ => None,
    }
}

macro_rules! tuples {
    (@one $($item:ident)*) => {
        #[allow(non_snake_case, unused_mut, unused_variables, reason = "the types name the items; there may be none")]
        const _: () = {
            impl<$($item: Value),*> Args for ($($item,)*) {
                const WORDS: Option<usize> = total(&[$($item::WORDS),*]);

                fn describe(types: &mut Types) -> Vec<String> {
                    vec![$($item::describe(types)),*]
                }
            }

            impl<$($item: FromScript),*> ReadArgs for ($($item,)*) {
                #[inline(always)]
                fn read<S: 'static>(scope: &mut Scope<'_, S>, mut fields: Fields<'_>, slots: &[u64]) -> Outcome<Self> {
                    Ok(($(fields.read::<$item, S>(scope, slots)?,)*))
                }
            }

            impl<$($item: ToScript),*> WriteArgs for ($($item,)*) {
                #[inline(always)]
                fn write<S: 'static>(self, scope: &mut Scope<'_, S>, mut fields: Fields<'_>, slots: &mut [u64]) -> Outcome {
                    let ($($item,)*) = self;
                    $(fields.write(scope, slots, $item)?;)*
                    Ok(())
                }
            }
        };
    };
    () => { tuples!(@one); };
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);
