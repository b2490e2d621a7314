//! Writes an API as `extern` declarations.

use std::fmt::{self, Write};

use super::{ANY_OBJECT, ANY_SYMBOL, Api, Declaration, Field, Form};

impl<S> Api<S> {
    /// The `extern` declarations of all that it has. Saved as `host.extern.sy` beside a program's entry
    /// file, they let `symbel check`, `symbel build` and editors work without the host.
    ///
    /// A function that takes or gives an [`Object`](crate::Object), or a symbol of a script's own set, is
    /// left out: the script declares it, with the type that it means.
    pub fn declarations(&self) -> String {
        let mut text =
            "// What the host provides. The host writes this file, so edits are lost.\n".to_owned();
        self.write_declarations(&mut text).expect("a string takes any text");
        text
    }

    #[cfg(feature = "compiler")]
    pub(crate) fn is_empty(&self) -> bool {
        self.functions.is_empty() && self.types.declared.is_empty()
    }

    fn write_declarations(&self, text: &mut String) -> fmt::Result {
        for (name, declared) in &self.types.declared {
            let (keyword, content) = match &declared.form {
                Form::Struct(fields) => (
                    "struct",
                    fields.iter().map(|field| format!("{} {};\n", field.ty, field.name)).collect(),
                ),
                Form::Enum(variants) => ("enum", variants_text(variants, ",\n") + ";\n"),
                Form::Class => ("class", String::new()),
                Form::Set(_) => ("set", String::new()),
            };
            writeln!(text, "\n{}extern {keyword} {name} {{", doc_text(&declared.doc))?;
            let members: String = self
                .members(Some(name))
                .map(|member| doc_text(&member.doc) + &member.text())
                .collect();
            content
                .lines()
                .chain(members.lines())
                .try_for_each(|line| writeln!(text, "    {line}"))?;
            writeln!(text, "}}")?;
            if let Form::Set(symbols) = &declared.form {
                symbols.iter().try_for_each(|(symbol, doc)| {
                    writeln!(text, "{}extern symbol {name} {symbol} {{ }}", doc_text(doc))
                })?;
            }
        }
        self.members(None).try_for_each(|function| {
            write!(text, "\n{}extern {}", doc_text(&function.doc), function.text())
        })
    }

    fn members(&self, owner: Option<&String>) -> impl Iterator<Item = &Declaration> {
        let declarations = self.functions.values().map(|function| &function.0);
        declarations.filter(move |declaration| {
            declaration.owner.as_ref() == owner && declaration.can_be_spelled()
        })
    }
}

impl Declaration {
    fn can_be_spelled(&self) -> bool {
        let mut types = self.params.iter().map(|param| &param.ty).chain([&self.result]);
        !types.any(|ty| ty.contains(ANY_OBJECT) || ty.contains(ANY_SYMBOL))
    }

    fn text(&self) -> String {
        let Declaration { name, result, .. } = self;
        match self.field_default.as_deref() {
            Some("") => format!("{result} {name};\n"),
            Some(default) => format!("{result} {name} = {default};\n"),
            None => {
                // A Rust parameter may have a name that is reserved here, and the name means nothing to a call.
                let named =
                    |param: &Field| Field { name: param_name(&param.name), ty: param.ty.clone() };
                let params: Vec<_> =
                    self.params.iter().skip(self.owner.is_some().into()).map(named).collect();
                format!("{result} {name}({});\n", fields_text(&params, ", "))
            }
        }
    }
}

fn param_name(name: &str) -> String {
    #[cfg(feature = "compiler")]
    if symbel_syntax::RESERVED_WORDS.contains(&name) {
        return format!("{name}_");
    }
    name.to_owned()
}

pub(super) fn fields_text(fields: &[Field], separator: &str) -> String {
    fields
        .iter()
        .map(|field| format!("{} {}", field.ty, field.name))
        .collect::<Vec<_>>()
        .join(separator)
}

pub(super) fn variants_text(variants: &[(String, Vec<Field>)], separator: &str) -> String {
    let variant = |(name, fields): &(String, Vec<Field>)| match &fields[..] {
        [] => name.clone(),
        _ => format!("{name}({})", fields_text(fields, ", ")),
    };
    variants.iter().map(variant).collect::<Vec<_>>().join(separator)
}

fn doc_text(doc: &str) -> String {
    doc.trim_end().lines().map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect()
}
