//! Gathers the host's declarations. They come in any order, and are checked against each other at load.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::c_void;
use std::sync::Arc;

use symbel::Api;
use symbel::value::{Declaration, Field, Form};

use super::call::{Body, HostFunction};
use super::keepers::Keepers;
use super::signature::{Mentions, parse_type};
use super::{Class, Destructor, Host, Registry, Spelled, Symbol};
use crate::error::{Failure, Result, Status, report};
use crate::ffi::{Data, Text, given};
use crate::loader::Loader;

/// All that the host has declared.
#[derive(Default)]
pub(crate) struct Offer {
    functions: BTreeMap<String, (Arc<Body>, String)>,
    types: BTreeMap<String, (Form, String, Mentions)>,
    classes: BTreeMap<String, Class>,
    symbols: BTreeMap<String, Vec<Symbol>>,
    pub(super) keepers: Keepers,
}

impl Offer {
    pub(crate) fn build(&self) -> Result<(Api<Host>, Registry)> {
        let (mut api, mut registry) = (Api::gather(), Registry::default());
        let is_known = |name: &String| self.types.contains_key(name);
        if let Some(set) = self.symbols.keys().find(|set| !self.is_set(set)) {
            return Err(Failure::misuse(format_args!("the host declares no set `{set}`")));
        }
        for (name, (form, doc, mentions)) in &self.types {
            mentions.check(is_known)?;
            let mut form = form.clone();
            if let Form::Set(listed) = &mut form {
                let mut symbols = self.symbols.get(name).cloned().unwrap_or_default();
                symbols.sort_by(|a, b| {
                    (a.name.is_empty(), &a.name).cmp(&(b.name.is_empty(), &b.name))
                });
                for (index, symbol) in symbols.iter().enumerate() {
                    listed.push((symbol.name.clone(), symbol.doc.clone()));
                    registry.addresses.insert(symbol.address, (name.clone(), index));
                }
                registry.sets.insert(name.clone(), symbols);
            }
            api.types().declare::<Host>(name, doc, |_| form);
        }
        for (body, doc) in self.functions.values() {
            let Spelled { owner, name, params, result, is_task, field_default, mentions } =
                &body.spelled;
            mentions.check(is_known)?;
            if field_default.is_some() && !owner.as_ref().is_some_and(|owner| self.is_set(owner)) {
                return Err(mentions.refuse("only a set has fields; for a method, add `()`"));
            }
            let this =
                owner.iter().map(|owner| Field { name: "this".to_owned(), ty: owner.clone() });
            let declaration = Declaration {
                name: name.clone(),
                doc: doc.clone(),
                owner: owner.clone(),
                params: this.chain(params.iter().cloned()).collect(),
                result: if *is_task { format!("task {result}") } else { result.clone() },
                field_default: field_default.clone(),
            };
            let body = Arc::clone(body);
            api.declare(declaration, move |scope, signature, slots| {
                body.run(scope, signature, slots)
            });
        }
        self.keepers.declare(&mut api, &self.classes)?;
        registry.types = api.types().clone();
        registry.names = self.types.keys().cloned().collect();
        registry.classes = self.classes.clone();
        Ok((api, registry))
    }

    fn is_set(&self, name: &str) -> bool {
        matches!(self.types.get(name), Some((Form::Set(_), ..)))
    }

    fn add_type(&mut self, name: &str, form: Form, doc: Text<'_>, mentions: Mentions) -> Result {
        add_once(&mut self.types, valid(name)?, (form, doc.lossy(), mentions))
    }
}

pub(super) fn add_once<T>(all: &mut BTreeMap<String, T>, name: &str, item: T) -> Result {
    let Entry::Vacant(place) = all.entry(name.to_owned()) else {
        return Err(Failure::misuse(format_args!("the host declares `{name}` twice")));
    };
    place.insert(item);
    Ok(())
}

fn valid(name: &str) -> Result<&str> {
    if symbel_syntax::is_name(name) {
        return Ok(name);
    }
    Err(Failure::misuse(format_args!("the host declares `{name}`, which is no name in scripts")))
}

pub(super) fn offer(loader: Option<&mut Loader>) -> Result<&mut Offer> {
    Ok(&mut given(loader, "the loader")?.offer)
}

/// Offers a function to scripts, as `SYMBEL_HOST_FUNCTION` does. It finds `data` in `call->data`.
/// `signature` is in the language's syntax, and `doc` may be null.
///
/// - `"int add(int a, int b)"` is a function.
/// - `"task int ask(string question)"` is a task: see `symbel_return_later`.
/// - `"void Sprite.move(vec2 by)"` is a method of one of the host's types or sets.
/// - `"int Spell.cost = 1"` gives a field of the host's symbols, and its default for those of scripts.
///
/// The type `object` is any class or interface of a script, and `symbol` any set of a script. A
/// function that has one is declared by the script too, with `extern` and the type that it means.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_add_function(
    loader: Option<&mut Loader>,
    signature: Text<'_>,
    doc: Text<'_>,
    function: HostFunction,
    data: *mut c_void,
) -> Status {
    report(|| {
        let spelled = Spelled::parse(signature.get("the signature")?)?;
        let body = Body::new(given(function, "the function")?, Data(data), spelled);
        add_once(&mut offer(loader)?.functions, &body.spelled.path(), (Arc::new(body), doc.lossy()))
    })
}

/// Declares a struct or an enum, as `SYMBEL_HOST_TYPE` does: `"struct Entity { int id; }"`.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_add_type(
    loader: Option<&mut Loader>,
    declaration: Text<'_>,
    doc: Text<'_>,
) -> Status {
    report(|| {
        let (name, form, mentions) = parse_type(declaration.get("the declaration")?)?;
        offer(loader)?.add_type(&name, form, doc, mentions)
    })
}

/// Declares a class whose objects are pointers of the host, as `SYMBEL_HOST_CLASS` does. `destroy`
/// may be null.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_add_class(
    loader: Option<&mut Loader>,
    name: Text<'_>,
    doc: Text<'_>,
    destroy: Destructor,
) -> Status {
    report(|| {
        let (offer, name) = (offer(loader)?, name.get("the name")?);
        offer.add_type(name, Form::Class, doc, Mentions::default())?;
        add_once(&mut offer.classes, name, Class { destroy })
    })
}

/// Declares a symbol set, to which scripts may add. `SYMBEL_HOST_SET` does this and adds its symbols.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_add_set(
    loader: Option<&mut Loader>,
    name: Text<'_>,
    doc: Text<'_>,
) -> Status {
    report(|| {
        offer(loader)?.add_type(
            name.get("the name")?,
            Form::Set(Vec::new()),
            doc,
            Mentions::default(),
        )
    })
}

/// Adds a symbol to a set of the host. `name` is "" for an unnamed one. The set's fields and methods
/// find `address` in `call->self`.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_add_symbol(
    loader: Option<&mut Loader>,
    set: Text<'_>,
    name: Text<'_>,
    doc: Text<'_>,
    address: *mut c_void,
) -> Status {
    report(|| {
        let (set, name) = (set.get("the set")?, name.get("the name")?);
        given((!address.is_null()).then_some(()), "the address")?;
        let name = if name.is_empty() { name } else { valid(name)? }.to_owned();
        let symbol = Symbol { name, doc: doc.lossy(), address: Data(address) };
        offer(loader)?.symbols.entry(set.to_owned()).or_default().push(symbol);
        Ok(())
    })
}
