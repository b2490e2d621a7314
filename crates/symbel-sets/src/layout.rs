//! A set's name and shape, which a host and a plugin compare before they share symbols.

/// What `#[set]` saw of the type.
pub struct Layout {
    /// The type's name.
    pub name: &'static str,
    /// The module that declares it.
    pub module: &'static str,
    /// The `version` option.
    pub version: u32,
    /// A struct's fields or an enum's variants.
    pub fields: &'static [Field],
}

/// A field of a set.
pub struct Field {
    name: &'static str,
    type_name: fn() -> &'static str,
    offset: usize,
    size: usize,
}

impl Field {
    /// A field of type `T`.
    pub const fn new<T>(name: &'static str, offset: usize) -> Self {
        Self { name, type_name: std::any::type_name::<T>, offset, size: size_of::<T>() }
    }
}

impl std::fmt::Display for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, type_name, offset, size } = self;
        write!(f, "{name}: {} at {offset}..{}", type_name(), offset + size)
    }
}
