//! What names, members and indices stand for.

use symbel_bytecode::{Type, TypeId};
use symbel_syntax::ast::{self, TypeKind};
use symbel_vm::Cursor;

use super::{Evaluator, Term, terms};
use crate::Answer;
use crate::view::{Detail, Value};

impl Evaluator<'_, '_, '_> {
    /// Looks among the variables, the fields of `this`, the globals, the types and the files.
    pub(super) fn name(&mut self, name: &str) -> Answer<Term> {
        if let Some(local) = self.local(name) {
            return local.map(Term::Stored);
        }
        let this = self.local("this").and_then(|this| self.view.content(&this.ok()?));
        let fields = this.map(|this| self.view.members(&this)).unwrap_or_default();
        if let Some((_, field)) = fields.into_iter().find(|(own, _)| own == name) {
            return Ok(Term::Stored(field));
        }
        let home = self.frame.map(|frame| self.view.file_name(frame));
        if let Some(global) = self.global(name, home).or_else(|| self.global(name, None)) {
            return global;
        }
        let is_it = |ty: &Type| {
            matches!(ty, Type::Set(_) | Type::Enum(_))
                && ty.name().is_some_and(|it| it.text == name)
        };
        match (self.view.module().types.iter().position(is_it), name) {
            (Some(ty), _) => Ok(Term::Type(TypeId::new(ty))),
            (_, "PI") => Ok(Term::Float(std::f64::consts::PI)),
            (_, "INF") => Ok(Term::Float(f64::INFINITY)),
            _ if self.view.globals().any(|(.., file)| file == name) => {
                Ok(Term::File(name.to_owned()))
            }
            _ => Err(format!("nothing called `{name}` is in scope here")),
        }
    }

    pub(super) fn local(&mut self, name: &str) -> Option<Answer<Value>> {
        let frame = self.frame?;
        let (id, _) = self.view.visible(frame).find(|&(_, own)| own == name)?;
        Some(self.view.variable(frame, id).ok_or_else(|| format!("`{name}` has no value here")))
    }

    /// Of several with one name it takes the last in program order, which is the entry file's.
    fn global(&mut self, name: &str, file: Option<&str>) -> Option<Answer<Term>> {
        let fitting = self
            .view
            .globals()
            .filter(|&(_, own, home)| own == name && file.is_none_or(|it| it == home));
        Some(self.view.global(fitting.last()?.0, 0).map(Term::Stored))
    }

    pub(super) fn member(&mut self, owner: Term, name: &str) -> Answer<Term> {
        let lane = ["x", "y", "z", "w"].iter().position(|&lane| lane == name);
        let stored = if let Term::Stored(value) = &owner { self.view.content(value) } else { None };
        let owner = self.plain(owner)?;
        let found = match (&owner, name) {
            (Term::None, _) => return Err(format!("cannot read `.{name}` of none")),
            (Term::File(file), _) => self.global(name, Some(file)).transpose()?,
            (Term::String(text), "len") => Some(Term::Int(text.len() as i64)),
            (Term::List(items), "len") => Some(Term::Int(items.len() as i64)),
            (Term::Vector(lanes), _) => {
                lane.filter(|&lane| lane < lanes.len()).map(|lane| match stored {
                    Some(vector) if terms::lanes(&vector).len() > lane => Term::Lane(vector, lane),
                    _ => Term::Float(lanes[lane].into()),
                })
            }
            (&Term::Type(ty), _) => self.constant(ty, name, Vec::new()).transpose()?,
            (Term::Stored(value), _) => self.property(value, name),
            _ => None,
        };
        found.ok_or_else(|| format!("`{}` has no member `{name}`", self.subject(&owner)))
    }

    /// What an error calls the owner of a member.
    pub(super) fn subject(&mut self, owner: &Term) -> String {
        match owner {
            Term::Type(_) | Term::File(_) => owner.describe(self.view, Detail::Line),
            _ => owner.type_name(self.view),
        }
    }

    fn property(&mut self, value: &Value, name: &str) -> Option<Term> {
        let field = self.view.members(value).into_iter().find(|(own, _)| own == name);
        field.map(|(_, field)| Term::Stored(field)).or_else(|| {
            match (self.view.declared(value.ty), name) {
                (Type::Set(_), "id") => Some(Term::Int(value.word() as i64)),
                (Type::Set(_), "name") => {
                    self.print(Term::Stored(value.clone())).ok().map(Term::String)
                }
                (_, "len") => self.view.len(value).map(|len| Term::Int(len as i64)),
                _ => self.getter(value, name),
            }
        })
    }

    /// The symbol or the variant called `name`, with its payload.
    pub(super) fn constant(
        &mut self,
        ty: TypeId,
        name: &str,
        payload: Vec<Term>,
    ) -> Option<Answer<Term>> {
        let words = match self.view.declared(ty) {
            Type::Set(set) if payload.is_empty() => {
                Ok(vec![set.symbols.iter().position(|symbol| symbol.name.text == name)? as u64 + 1])
            }
            Type::Enum(declared) => {
                let fits = |it: &symbel_bytecode::Record| {
                    it.name.text == name && it.fields.len() == payload.len()
                };
                self.variant(ty, declared, declared.variants.iter().position(fits)?, payload)
            }
            _ => return None,
        };
        Some(words.map(|words| Term::Stored(Value::new(ty, words))))
    }

    fn variant(
        &mut self,
        ty: TypeId,
        declared: &symbel_bytecode::Enum,
        variant: usize,
        payload: Vec<Term>,
    ) -> Answer<Vec<u64>> {
        let module = self.view.module();
        let layout = if declared.boxed { module.body(ty) } else { module.layouts().value(ty) };
        let mut words = vec![0; layout.words as usize];
        words[0] = variant as u64;
        for ((field, &leaf), term) in
            declared.variants[variant].fields.iter().zip(&layout.fields[variant]).zip(payload)
        {
            let part = self.words_for(field.ty, term)?;
            words[layout.offsets[leaf as usize] as usize..][..part.len()].copy_from_slice(&part);
        }
        match declared.boxed {
            true => Ok(vec![self.view.stop.new_object(ty, &words).map_err(crate::view::message)?]),
            false => Ok(words),
        }
    }

    /// `value as class`
    pub(super) fn cast(&mut self, value: Term, class: &ast::Type) -> Answer<Term> {
        let (module, name) = (self.view.module(), spelling(class));
        let file = match &class.kind {
            TypeKind::Named(named) => named.path.qualifier.as_ref().map(ast::Name::as_str),
            _ => None,
        };
        let is_it = |ty: &Type| {
            let is_in_file =
                |origin: &str| file.is_none_or(|it| origin.rsplit('.').next() == Some(it));
            let own = ty.name().filter(|_| matches!(ty, Type::Object(_)));
            own.is_some_and(|own| own.text == name && is_in_file(&own.origin))
        };
        if !module.types.iter().any(is_it) {
            return Err(format!("the program uses no class `{name}`"));
        }
        match self.plain(value)? {
            Term::Stored(value) if matches!(self.view.declared(value.ty), Type::Object(_)) => {
                Ok(if is_it(self.view.declared(value.ty)) {
                    Term::Stored(value)
                } else {
                    Term::None
                })
            }
            Term::None => Ok(Term::None),
            other => Err(self.expected("an object", &other)),
        }
    }

    pub(super) fn index(&mut self, owner: Term, index: Term) -> Answer<Term> {
        let (owner, index) = (self.plain(owner)?, self.plain(index)?);
        let outside = |at: i64, len| format!("index {at} is out of bounds for a length of {len}");
        match (&owner, &index) {
            (Term::String(text), &Term::Int(at)) => {
                let byte =
                    text.as_bytes().get(at as usize).ok_or_else(|| outside(at, text.len()))?;
                return Ok(Term::Int((*byte).into()));
            }
            (Term::Stored(value), _) => match (self.view.declared(value.ty), &index) {
                (&Type::Array(ty), &Term::Int(at)) => {
                    return self.view.item(value.word(), ty, at as usize).map(Term::Stored);
                }
                (Type::Map(..), key) => {
                    let entry = self.look_up(value, key).map(Term::Stored);
                    return entry.ok_or_else(|| {
                        format!("the map has no key {}", key.describe(self.view, Detail::Line))
                    });
                }
                _ => {}
            },
            _ => {}
        }
        let [owner, index] = [owner, index].map(|term| term.type_name(self.view));
        Err(format!("`{owner}` cannot be indexed by `{index}`"))
    }

    /// What a map has for a [plain](Self::plain) key.
    pub(super) fn look_up(&mut self, map: &Value, key: &Term) -> Option<Value> {
        let cursor = &mut Cursor::default();
        loop {
            let (own, value) = self.view.entry(map, cursor)?;
            let own = self.plain(Term::Stored(own)).ok()?;
            if self.equal(&own, key)? {
                return Some(value);
            }
        }
    }
}

/// A type as a module names it.
fn spelling(ty: &ast::Type) -> String {
    let list = |types: &[ast::Type]| types.iter().map(spelling).collect::<Vec<_>>().join(", ");
    match &ty.kind {
        TypeKind::Named(named) if named.args.is_empty() => named.path.name.as_str().to_owned(),
        TypeKind::Named(named) => format!("{}<{}>", named.path.name.as_str(), list(&named.args)),
        TypeKind::Array(item) => format!("{}[]", spelling(item)),
        TypeKind::Optional(content) => format!("{}?", spelling(content)),
        TypeKind::Function(function) => {
            let result = function.result.iter().map(|it| format!(" -> {}", spelling(it)));
            let task = if function.is_task { "task " } else { "" };
            format!("{task}fn({}){}", list(&function.params), String::from_iter(result))
        }
        TypeKind::Void | TypeKind::Error => "void".to_owned(),
    }
}
