//! Doc comments, and the options in `#[symbel(...)]`.

use syn::ext::IdentExt;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, LitStr, Result};

/// What the attributes of one item say.
#[derive(Default)]
pub struct Options {
    pub doc: String,
    pub skip: bool,
    name: Option<String>,
}

impl Options {
    pub fn read(attributes: &[Attribute]) -> Result<Options> {
        let mut options = Options::default();
        for attribute in attributes {
            if attribute.path().is_ident("symbel") {
                attribute.parse_nested_meta(|option| {
                    if option.path.is_ident("skip") {
                        options.skip = true;
                    } else if option.path.is_ident("name") {
                        options.name = Some(option.value()?.parse::<LitStr>()?.value());
                    } else {
                        return Err(option.error("expected `skip` or `name = \"...\"`"));
                    }
                    Ok(())
                })?;
            } else if let Ok(pair) = attribute.meta.require_name_value()
                && pair.path.is_ident("doc")
                && let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &pair.value
            {
                let line = line.value();
                options.doc += line.strip_prefix(' ').unwrap_or(&line);
                options.doc += "\n";
            }
        }
        Ok(options)
    }

    /// Reads them, and removes those that the Rust compiler would not know.
    pub fn take(attributes: &mut Vec<Attribute>) -> Result<Options> {
        let options = Options::read(attributes);
        attributes.retain(|attribute| !attribute.path().is_ident("symbel"));
        options
    }

    /// What scripts call the item that Rust calls `ident`.
    pub fn name(&self, ident: &Ident) -> String {
        self.name.clone().unwrap_or_else(|| ident.unraw().to_string())
    }
}
