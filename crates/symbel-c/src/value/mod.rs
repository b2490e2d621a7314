//! Values as C sees them: trees of tagged unions, whose types are checked each time they cross.

mod convert;
mod store;

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

pub(crate) use store::{Arena, Held, Store};

use crate::error::{Failure, Result};
use crate::ffi::{Text, slice, utf8, variant};

/// What a value is. An optional is `SYMBEL_NONE` or else its content.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `none`, or the result of a function that has none. A zeroed value is this.
    None,
    /// In `as.boolean`.
    Bool,
    /// In `as.integer`.
    Int,
    /// In `as.number`.
    Float,
    /// In `as.vector`.
    Vec2,
    /// In `as.vector`.
    Vec3,
    /// In `as.vector`.
    Vec4,
    /// In `as.string`.
    String,
    /// Its letters are in `as.string`.
    Word,
    /// Its elements are in `as.list`.
    Array,
    /// `as.list` has a key, its value, the next key and so on.
    Map,
    /// Its fields are in `as.list`, in the order of their declaration.
    Struct,
    /// `index` is its variant, from 0, whose fields are in `as.list`.
    Enum,
    /// In `as.symbol`. `index` is its id in scripts.
    Symbol,
    /// In `as.object`: an object of a script or of the host, a job, a function value, or any other
    /// value that stays in the VM.
    Object,
}

/// Each kind, in order.
const KINDS: [Kind; 15] = {
    use Kind::*;
    [
        None, Bool, Int, Float, Vec2, Vec3, Vec4, String, Word, Array, Map, Struct, Enum, Symbol,
        Object,
    ]
};

/// `kind` with its article, for a message.
pub(crate) fn kind_name(kind: MaybeUninit<Kind>) -> &'static str {
    match variant(kind, &KINDS) {
        Some(Kind::None) => "none",
        Some(Kind::Bool) => "a bool",
        Some(Kind::Int) => "an int",
        Some(Kind::Float) => "a float",
        Some(Kind::Vec2) => "a vec2",
        Some(Kind::Vec3) => "a vec3",
        Some(Kind::Vec4) => "a vec4",
        Some(Kind::String) => "a string",
        Some(Kind::Word) => "a word",
        Some(Kind::Array) => "an array",
        Some(Kind::Map) => "a map",
        Some(Kind::Struct) => "a struct",
        Some(Kind::Enum) => "an enum",
        Some(Kind::Symbol) => "a symbol",
        Some(Kind::Object) => "an object",
        None => "a value of no known kind",
    }
}

/// A vector. From a script, the lanes that it lacks are 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Vector {
    x: f32,
    y: f32,
    z: f32,
    w: f32,
}

/// UTF-8. From a script, a NUL follows it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Characters {
    text: *const c_char,
    size: usize,
}

/// Values in a row.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct List {
    pub(crate) items: *const Value,
    pub(crate) count: usize,
}

/// The names of a symbol. From a script, they last as long as the VM.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SymbolNames {
    set: *const c_char,
    /// "" if it has none.
    name: *const c_char,
}

/// What the host sees of an object.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ObjectFacts {
    /// The name of its class. It lasts as long as the VM.
    type_name: *const c_char,
    /// The host's pointer, if the object is one of the host's; otherwise null.
    pointer: *mut c_void,
}

/// The content of a value: see `symbel_kind`.
#[repr(C)]
#[derive(Clone, Copy)]
pub union Content {
    boolean: bool,
    integer: i64,
    number: f64,
    vector: Vector,
    string: Characters,
    list: List,
    symbol: SymbolNames,
    object: ObjectFacts,
}

/// A value on its way to or from a script. Make one with `symbel_int` and its kin.
///
/// - One that the host makes only points to its parts, and is copied when it is passed.
/// - An argument of a host function lasts until that returns. `symbel_keep` copies it for longer.
/// - Any other belongs to the host until `symbel_release`, or until its VM is freed.
///
/// cbindgen:field-names=[kind, index, as, owner_]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Value {
    pub(crate) kind: MaybeUninit<Kind>,
    /// The variant of an enum, or the id of a symbol.
    index: u32,
    content: Content,
    /// Private. 0 in a value that the host makes.
    owner: u64,
}

/// The content of a value whose parts are alive.
#[derive(Clone, Copy)]
pub(crate) enum View<'a> {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Vector(Kind, [f32; 4]),
    /// A string or a word.
    Characters(Kind, &'a str),
    /// An array, a map, a struct or an enum.
    List(Kind, &'a [Value]),
    Symbol {
        set: &'a str,
        name: &'a str,
        id: u32,
    },
    Object {
        class: &'a str,
        pointer: *mut c_void,
    },
}

impl Default for Value {
    #[inline]
    fn default() -> Value {
        Value::new(Kind::None, Content { list: List { items: std::ptr::null(), count: 0 } })
    }
}

impl Value {
    #[inline]
    fn new(kind: Kind, content: Content) -> Value {
        Value { kind: MaybeUninit::new(kind), index: 0, content, owner: 0 }
    }

    /// An `int` or a `float`, from its bits.
    #[inline]
    pub(crate) fn number(kind: Kind, bits: u64) -> Value {
        Value::new(kind, Content { integer: bits as i64 })
    }

    #[inline]
    pub(crate) fn is(&self, kind: Kind) -> bool {
        variant(self.kind, &KINDS) == Some(kind)
    }

    /// Looks into it, unless it is malformed or has been released. Nothing may be released meanwhile.
    #[inline]
    pub(crate) fn view(&self, store: &Store) -> Result<View<'_>> {
        let kind = variant(self.kind, &KINDS).ok_or_else(|| {
            Failure::misuse(format_args!("the host passed {}", kind_name(self.kind)))
        })?;
        if self.owner != 0 || kind == Kind::Object {
            store.check(self)?;
        }
        let content = &self.content;
        // SAFETY: the kind tells which member is written. Its pointers lead into an arena or to names
        // that are alive, or else to what the host keeps alive for the call.
        Ok(unsafe {
            match kind {
                Kind::None => View::None,
                Kind::Bool => View::Bool(std::ptr::from_ref(content).cast::<u8>().read() != 0),
                Kind::Int => View::Int(content.integer),
                Kind::Float => View::Float(content.number),
                Kind::Vec2 | Kind::Vec3 | Kind::Vec4 => {
                    let Vector { x, y, z, w } = content.vector;
                    View::Vector(kind, [x, y, z, w])
                }
                Kind::String | Kind::Word => {
                    let (Characters { text, size }, what) =
                        (content.string, "the text of a string");
                    View::Characters(kind, utf8(slice(text.cast(), size, what)?, what)?)
                }
                Kind::Array | Kind::Map | Kind::Struct | Kind::Enum => {
                    View::List(kind, content.list.values()?)
                }
                Kind::Symbol => View::Symbol {
                    set: Text::new(content.symbol.set).get("the set of a symbol")?,
                    name: Text::new(content.symbol.name).get("the name of a symbol")?,
                    id: self.index,
                },
                Kind::Object => View::Object {
                    class: Text::new(content.object.type_name).get("the class of an object")?,
                    pointer: content.object.pointer,
                },
            }
        })
    }
}

impl List {
    /// # Safety
    ///
    /// Its items last for `'a`.
    #[inline]
    unsafe fn values<'a>(self) -> Result<&'a [Value]> {
        // SAFETY: as the caller promises.
        unsafe { slice(self.items, self.count, "a list of values") }
    }
}
