//! One set across the host and its plugins.
//!
//! Invariant: each symbol is one member, however many images hold a copy of it. The member is the
//! copy in the earliest image.

use super::{Plugin, PluginError};
use crate::index::Index;
use crate::{Error, Info, Key, Set, Symbol, SymbolIter};
use std::collections::HashMap;
use std::fmt;

/// A two-part id. Like an [`Id`](crate::Id), it is good for one run: save the key or the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WideId {
    /// 0 for the host, and from 1 for plugins in the order they were added.
    pub image: u32,
    /// The symbol's id in that image, from 1.
    pub id: u32,
}

/// A symbol of the host or of a plugin. It dereferences to the value.
pub struct Member<S: Set> {
    id: WideId,
    symbol: &'static Symbol<S>,
    info: Info,
}

impl<S: Set> Member<S> {
    /// The two-part id.
    pub fn id(&self) -> WideId {
        self.id
    }

    /// The name; empty for an unnamed symbol.
    pub fn name(&self) -> &'static str {
        self.info.name
    }

    /// The names, key, doc comment and place.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// The value, which outlives the catalog.
    pub fn value(&self) -> &'static S {
        self.symbol.value()
    }

    /// The host's own symbol, unless a plugin brought this one.
    pub fn in_host(&self) -> Option<&'static Symbol<S>> {
        (self.id.image == 0).then_some(self.symbol)
    }
}

impl<S: Set> std::ops::Deref for Member<S> {
    type Target = S;

    fn deref(&self) -> &S {
        self.value()
    }
}

impl<S: Set> fmt::Debug for Member<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}#{}.{}", S::NAME, self.info, self.id.image, self.id.id)
    }
}

/// The symbols of `S` in the host and in the plugins that were added.
pub struct Catalog<S: Set> {
    members: Vec<Member<S>>,
    /// For each image, by id: the symbol, which may be a copy, and the position of its member.
    images: Vec<Vec<(&'static Symbol<S>, usize)>>,
    index: Index,
}

impl<S: Set> Catalog<S> {
    /// The host's symbols alone.
    pub fn new() -> Self {
        let members: Vec<_> = S::link_order()
            .map(|symbol| Member {
                id: WideId { image: 0, id: symbol.id().get() },
                symbol,
                info: *symbol.info(),
            })
            .collect();
        Self { index: index(&members), images: vec![S::link_order().zip(0..).collect()], members }
    }

    /// Adds the plugin's symbols and returns its image number. Fails, and changes nothing, if its
    /// `S` is not the host's or one of its symbols takes another's name or key.
    pub fn add(&mut self, plugin: &Plugin) -> Result<u32, PluginError> {
        let (image, old_len) = (self.images.len() as u32, self.members.len());
        let known: HashMap<_, _> =
            self.members.iter().map(|m| identity(&m.info)).zip(0..).collect();
        let mut symbols = Vec::new();
        for (id, (symbol, info)) in (1..).zip(plugin.symbols::<S>()?) {
            let position = known.get(&identity(&info)).copied().unwrap_or_else(|| {
                self.members.push(Member { id: WideId { image, id }, symbol, info });
                self.members.len() - 1
            });
            symbols.push((symbol, position));
        }
        let index = index(&self.members);
        let mut new_names = self.members[old_len..].iter().flat_map(|member| member.info.names());
        if let Some(collision) = new_names.find_map(|name| index.find_name(name).err()) {
            self.members.truncate(old_len);
            return Err(plugin.error(collision.to_string()));
        }
        self.index = index;
        self.images.push(symbols);
        Ok(image)
    }

    /// The members in name order, whatever order the plugins came in.
    pub fn iter(&self) -> impl SymbolIter<&Member<S>> {
        self.index.order.iter().map(|&position| &self.members[position as usize])
    }

    /// The member with this id. The id of a copy gives the member that it is a copy of.
    pub fn get(&self, id: WideId) -> Option<&Member<S>> {
        let (_, position) =
            self.images.get(id.image as usize)?.get(id.id.checked_sub(1)? as usize)?;
        Some(&self.members[*position])
    }

    /// The one member that has this name, or had it before a rename.
    pub fn by_name(&self, name: &str) -> Result<&Member<S>, Error> {
        Ok(&self.members[self.index.find_name(name)? as usize])
    }

    /// The one member that has this key, or had it before a rename.
    pub fn by_key(&self, key: Key) -> Result<&Member<S>, Error> {
        Ok(&self.members[self.index.find_key(key)? as usize])
    }

    /// The member that a reference from any added image stands for.
    pub fn resolve(&self, symbol: &Symbol<S>) -> Option<&Member<S>> {
        let address = std::ptr::from_ref(symbol);
        self.images.iter().find_map(|image| {
            let found = image.binary_search_by_key(&address, |&(symbol, _)| symbol).ok()?;
            Some(&self.members[image[found].1])
        })
    }
}

impl<S: Set> Default for Catalog<S> {
    fn default() -> Self {
        Self::new()
    }
}

fn index<S: Set>(members: &[Member<S>]) -> Index {
    Index::new(S::NAME, members.iter().map(|member| member.info).collect())
}

/// What two copies of a symbol have in common: the module, and the name or else the source text.
fn identity(info: &Info) -> (&'static str, &'static str, u32) {
    (info.module, info.name, if info.name.is_empty() { info.fingerprint } else { 0 })
}
