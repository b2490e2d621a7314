//! Reads the declarations that the host writes in the language's own syntax.

use symbel::value::{ANY_OBJECT, ANY_SYMBOL, Field, Form, function_spelling, with_suffix};
use symbel_syntax::ast::{ItemKind, MemberKind, Param, Type, TypeDeclKind, TypeKind, VarDecl};

use crate::error::{Failure, Result};

const BUILT_IN: [&str; 8] = ["int", "float", "bool", "word", "string", "vec2", "vec3", "vec4"];

/// A function, a method, or a field of a set.
#[derive(Default)]
pub(crate) struct Spelled {
    pub owner: Option<String>,
    pub name: String,
    /// Without the receiver.
    pub params: Vec<Field>,
    pub result: String,
    pub is_task: bool,
    /// For a field, its default, which may be empty.
    pub field_default: Option<String>,
    pub mentions: Mentions,
}

/// The names of the types in one declaration that the host must declare too.
#[derive(Clone, Default)]
pub(crate) struct Mentions {
    declaration: String,
    names: Vec<String>,
}

impl Spelled {
    pub(crate) fn parse(text: &str) -> Result<Spelled> {
        let (owner, source) = take_owner(text.trim().trim_end_matches(';'));
        let mut mentions = Mentions::of(text);
        mentions.names.extend(owner.clone());
        let as_field = format!("{source};");
        if let (Some(_), Ok(ItemKind::Global(VarDecl { ty: Some(ty), vars, .. }))) =
            (&owner, mentions.item(&as_field))
            && let [field] = &vars[..]
        {
            let default = as_field[field.name.span.end as usize..].trim_end_matches(';').trim();
            return Ok(Spelled {
                name: field.name.text.to_string(),
                result: mentions.spell(&ty)?,
                field_default: Some(default.trim_start_matches('=').trim().to_owned()),
                owner,
                mentions,
                ..Spelled::default()
            });
        }
        match mentions.item(&format!("extern {source};"))? {
            ItemKind::Function(function) if function.type_params.is_empty() => Ok(Spelled {
                owner,
                name: function.name.text.to_string(),
                params: mentions.params(&function.params)?,
                result: mentions.result(function.result.as_ref())?,
                is_task: function.is_task,
                field_default: None,
                mentions,
            }),
            _ => Err(mentions.refuse("expected a function, such as `int add(int a, int b)`")),
        }
    }

    /// `name` or `Owner.name`.
    pub(crate) fn path(&self) -> String {
        self.owner.iter().chain([&self.name]).cloned().collect::<Vec<_>>().join(".")
    }
}

/// Splits `int Spell.cost` into `Spell` and `int cost`.
fn take_owner(text: &str) -> (Option<String>, String) {
    let head = text.split('=').next().unwrap_or_default();
    let Some((before, _)) = head.split_once('.') else { return (None, text.to_owned()) };
    let start = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    (Some(before[start.len()..].to_owned()), format!("{start}{}", &text[before.len() + 1..]))
}

/// Reads a struct or an enum, and gives its name.
pub(super) fn parse_type(text: &str) -> Result<(String, Form, Mentions)> {
    let mut mentions = Mentions::of(text);
    let (name, form) = match mentions.item(text.trim().trim_end_matches(';'))? {
        ItemKind::Type(declared)
            if declared.kind == TypeDeclKind::Struct && declared.type_params.is_empty() =>
        {
            let mut fields = Vec::new();
            for member in &declared.members {
                let MemberKind::Field(VarDecl { ty: Some(ty), vars, .. }) = &member.kind else {
                    return Err(mentions.refuse("a struct of the host lists only fields"));
                };
                for var in vars {
                    if var.init.is_some() {
                        return Err(mentions.refuse("a field of the host's struct has no default"));
                    }
                    fields.push(Field { name: var.name.text.to_string(), ty: mentions.spell(ty)? });
                }
            }
            (declared.name, Form::Struct(fields))
        }
        ItemKind::Enum(declared)
            if declared.type_params.is_empty() && declared.members.is_empty() =>
        {
            let variants = declared.variants.iter().map(|variant| {
                Ok((variant.name.text.to_string(), mentions.params(&variant.fields)?))
            });
            let form = Form::Enum(variants.collect::<Result<_>>()?);
            (declared.name, form)
        }
        _ => {
            return Err(
                mentions.refuse("expected a struct or an enum, with no methods or generics")
            );
        }
    };
    Ok((name.text.to_string(), form, mentions))
}

impl Mentions {
    fn of(declaration: &str) -> Mentions {
        Mentions { declaration: declaration.trim().to_owned(), names: Vec::new() }
    }

    pub(crate) fn refuse(&self, problem: &str) -> Failure {
        Failure::misuse(format_args!("in the host's `{}`: {problem}", self.declaration))
    }

    /// Refuses a name that is not `known`.
    pub(crate) fn check(&self, known: impl Fn(&String) -> bool) -> Result {
        self.names.iter().find(|name| !known(name)).map_or(Ok(()), |name| {
            Err(self.refuse(&format!(
                "the host declares no type `{name}`; for a script's own, write `object` or `symbol`"
            )))
        })
    }

    fn item(&self, source: &str) -> Result<ItemKind> {
        let mut parsed = symbel_syntax::parse(source);
        if let Some(error) = parsed.errors.first() {
            return Err(self.refuse(&error.message));
        }
        let item = parsed.file.items.pop().filter(|_| parsed.file.items.is_empty());
        item.map(|item| item.kind).ok_or_else(|| self.refuse("expected one declaration"))
    }

    fn params(&mut self, params: &[Param]) -> Result<Vec<Field>> {
        let field = |param: &Param| match param.default {
            Some(_) => Err(self.refuse("a parameter of the host has no default")),
            None => Ok(Field { name: param.name.text.to_string(), ty: self.spell(&param.ty)? }),
        };
        params.iter().map(field).collect()
    }

    fn result(&mut self, ty: Option<&Type>) -> Result<String> {
        ty.map_or(Ok("void".to_owned()), |ty| self.spell(ty))
    }

    fn spell_all(&mut self, types: &[Type]) -> Result<Vec<String>> {
        types.iter().map(|ty| self.spell(ty)).collect()
    }

    fn spell(&mut self, ty: &Type) -> Result<String> {
        Ok(match &ty.kind {
            TypeKind::Void => "void".to_owned(),
            TypeKind::Array(item) => with_suffix(self.spell(item)?, "[]"),
            TypeKind::Optional(content) => with_suffix(self.spell(content)?, "?"),
            TypeKind::Function(function) if !function.is_task => function_spelling(
                &self.spell_all(&function.params)?,
                &self.result(function.result.as_ref())?,
            ),
            TypeKind::Named(named) => match (named.path.name.as_str(), &named.args[..]) {
                ("map", args @ [_, _]) => format!("map<{}>", self.spell_all(args)?.join(", ")),
                ("object" | "job", []) => ANY_OBJECT.to_owned(),
                ("symbol", []) => ANY_SYMBOL.to_owned(),
                (name, []) => {
                    self.names.extend((!BUILT_IN.contains(&name)).then(|| name.to_owned()));
                    name.to_owned()
                }
                (name, _) => return Err(self.refuse(&format!("this `{name}` cannot cross"))),
            },
            _ => return Err(self.refuse("a `task fn` cannot cross")),
        })
    }
}
