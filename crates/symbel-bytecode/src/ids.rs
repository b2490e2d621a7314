//! Typed indices into the tables of a module or a function.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// The id of the entry at `index`.
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("tables are limited to far fewer entries"))
            }

            /// The position of the entry in its table.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl From<u32> for $name {
            fn from(raw: u32) -> Self {
                Self(raw)
            }
        }

        impl From<$name> for u32 {
            fn from(id: $name) -> u32 {
                id.0
            }
        }
    )*};
}

ids! {
    /// An entry of [`Module::types`](crate::Module::types).
    TypeId;
    /// An entry of [`Module::functions`](crate::Module::functions).
    FuncId;
    /// An entry of [`Module::globals`](crate::Module::globals).
    GlobalId;
    /// An entry of [`Module::imports`](crate::Module::imports).
    ImportId;
    /// An entry of [`Module::tables`](crate::Module::tables).
    TableId;
    /// An entry of [`Module::strings`](crate::Module::strings).
    StringId;
    /// An entry of [`Module::files`](crate::Module::files).
    FileId;
    /// An entry of [`Function::registers`](crate::Function::registers).
    Reg;
    /// An entry of [`Function::blocks`](crate::Function::blocks).
    BlockId;
    /// An entry of [`Function::sites`](crate::Function::sites).
    SiteId;
}
