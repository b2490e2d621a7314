//! What the VM knows of the two ends of a call that crosses its boundary.

use symbel_bytecode::{Import, ImportId, Kind, Provider, TypeId, Verified};

use crate::abi::ImportFn;
use crate::{host, library};

/// The slots of a list of values.
#[derive(Debug, Default)]
pub struct Slots {
    pub words: usize,
    /// The slots that hold references, which the host sees as handles.
    pub references: Box<[(usize, Kind)]>,
}

impl Slots {
    pub fn new(kinds: impl IntoIterator<Item = Kind>) -> Slots {
        let (mut words, mut references) = (0, Vec::new());
        for kind in kinds {
            references.extend(kind.referent().map(|_| (words, kind)));
            words += kind.words() as usize;
        }
        Slots { words, references: references.into() }
    }
}

/// The slots of a function.
#[derive(Debug, Default)]
pub struct Signature {
    pub params: Slots,
    pub results: Slots,
    /// How many slots a call needs.
    pub words: usize,
    /// Whether neither list holds a reference.
    pub is_scalar: bool,
}

impl Signature {
    pub fn new(params: Slots, results: Slots) -> Signature {
        let is_scalar = params.references.is_empty() && results.references.is_empty();
        Signature { words: params.words.max(results.words), is_scalar, params, results }
    }
}

/// The type and the size of a parameter or a result of a library function.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub ty: TypeId,
    pub words: u32,
}

/// An import, bound to the code for its concrete types.
#[repr(C)]
pub struct Binding {
    /// What an engine calls, with this binding as the last argument.
    pub call: ImportFn,
    pub(crate) import: ImportId,
    /// For a library function, its first parameters and results. No row has more.
    pub(crate) params: [Place; 5],
    pub(crate) results: [Place; 5],
    /// For a function of the host.
    pub(crate) signature: Signature,
}

impl Binding {
    pub(crate) fn new(
        module: &Verified,
        id: ImportId,
        import: &Import,
        shapes: &[super::Shape],
    ) -> Binding {
        let layouts = module.layouts();
        let places = |types: &[TypeId]| {
            std::array::from_fn(|index| {
                types
                    .get(index)
                    .map_or_else(Place::default, |&ty| Place { ty, words: layouts.value(ty).words })
            })
        };
        let (call, signature) = match &import.provider {
            Provider::Library(native) => {
                (library::bind(*native, import, shapes), Signature::default())
            }
            Provider::Host(_) => {
                let [params, results] = [&import.params, &import.results]
                    .map(|types| Slots::new(layouts.leaves(types)));
                (host::call_host as ImportFn, Signature::new(params, results))
            }
        };
        Binding {
            call,
            import: id,
            params: places(&import.params),
            results: places(&import.results),
            signature,
        }
    }
}
