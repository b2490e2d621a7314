//! `#[symbol]`: its options and the forms of item that it accepts, read into one shape.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Error, Expr, ExprStruct, Ident, Item, ItemFn, ItemMod, LitStr, Path, Token, Type,
    Visibility, parse_quote, token,
};

#[derive(Default)]
pub struct Options {
    /// The set and the fields given with it, for a `fn` or a `mod`.
    pub fields: Option<ExprStruct>,
    pub name: Option<LitStr>,
    pub former_names: Vec<LitStr>,
    pub unnamed: bool,
    /// The name of the C symbol that a static with no value stands for.
    pub c_name: Option<LitStr>,
    pub krate: Option<Path>,
}

pub struct Symbol {
    pub options: Options,
    pub set: Path,
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    /// As written: `_` for a `const _`.
    pub ident: Ident,
    pub body: Body,
}

pub enum Body {
    Value(Expr),
    DefinedInC(LitStr),
    Function(ExprStruct, Box<ItemFn>),
    Module(ExprStruct, ItemMod),
}

/// Hands the symbol to its set's macro, after reporting the mistakes that need no set to see.
pub fn call_set_macro(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let symbol = Symbol::read(options.clone(), item.clone())?;
    let (set, krate) = (symbol.set, symbol.options.krate);
    Ok(quote!(#set! { [#krate] (#options) #item }))
}

impl Symbol {
    pub fn read(options: TokenStream, item: TokenStream) -> syn::Result<Self> {
        let mut options: Options = syn::parse2(options)?;
        let (attributes, visibility, ident, set, body) = match syn::parse2(item.clone())? {
            Item::Fn(item) => {
                let (attributes, visibility) = (item.attrs.clone(), item.vis.clone());
                let (ident, fields) = (item.sig.ident.clone(), options.take_fields()?);
                let set = fields.path.clone();
                (attributes, visibility, ident, set, Body::Function(fields, Box::new(item)))
            }
            Item::Mod(item) => {
                let (attributes, visibility) = (item.attrs.clone(), item.vis.clone());
                let (ident, fields) = (item.ident.clone(), options.take_fields()?);
                (attributes, visibility, ident, fields.path.clone(), Body::Module(fields, item))
            }
            Item::Const(item) if item.ident != "_" => {
                let message = "a named symbol has an address: write `static`, not `const`";
                return Err(Error::new_spanned(item.const_token, message));
            }
            Item::Const(_) | Item::Static(_) | Item::Verbatim(_) => {
                let item: Variable = syn::parse2(item)?;
                let body = variable_body(&item.ident, item.value, &mut options)?;
                options.unnamed |= item.ident == "_";
                (item.attributes, item.visibility, item.ident, set_path(&item.ty)?, body)
            }
            _ => {
                let message = "`#[symbol]` goes on a `static`, a `const _`, a `fn` or a `mod`";
                return Err(Error::new(Span::call_site(), message));
            }
        };
        if options.unnamed
            && let Some(name) = options.name.iter().chain(&options.former_names).next()
        {
            return Err(Error::new(name.span(), "an unnamed symbol takes no `name` or `was`"));
        }
        Ok(Self { options, set, attributes, visibility, ident, body })
    }
}

fn variable_body(ident: &Ident, value: Option<Expr>, options: &mut Options) -> syn::Result<Body> {
    if let Some(fields) = &options.fields {
        let message = "unknown option: the set of a `static` or a `const` is its type";
        return Err(Error::new_spanned(&fields.path, message));
    }
    match (value, options.c_name.take()) {
        (Some(value), None) => Ok(Body::Value(value)),
        (None, Some(name)) => Ok(Body::DefinedInC(name)),
        (Some(value), Some(_)) => Err(Error::new_spanned(value, "C gives this symbol its value")),
        (None, None) => {
            let message = "this symbol needs a value, or `c = \"name\"` if C defines it";
            Err(Error::new(ident.span(), message))
        }
    }
}

fn set_path(ty: &Type) -> syn::Result<Path> {
    match ty {
        Type::Group(group) => set_path(&group.elem),
        Type::Path(ty)
            if ty.qself.is_none() && ty.path.segments.iter().all(|s| s.arguments.is_none()) =>
        {
            Ok(ty.path.clone())
        }
        _ => Err(Error::new_spanned(ty, "expected the name of a type that has `#[set]`")),
    }
}

/// A `static` or a `const`, perhaps with no value.
struct Variable {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    ident: Ident,
    ty: Type,
    value: Option<Expr>,
}

impl Parse for Variable {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        if input.parse::<Option<Token![const]>>()?.is_none() {
            input.parse::<Token![static]>()?;
        }
        if input.peek(Token![mut]) {
            let message = "a symbol cannot be `mut`: use an atomic or a lock in it, or a `Table`";
            return Err(input.error(message));
        }
        let ident = input.call(Ident::parse_any)?;
        input.parse::<Token![:]>()?;
        let ty = input.parse()?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Token![;]>()?;
        Ok(Self { attributes, visibility, ident, ty, value })
    }
}

impl Options {
    fn take_fields(&mut self) -> syn::Result<ExprStruct> {
        if let Some(name) = &self.c_name {
            return Err(Error::new(name.span(), "`c` goes on a `static` with no value"));
        }
        let message = "name the set: `#[symbol(MySet)]` or `#[symbol(MySet { field: value })]`";
        self.fields.take().ok_or_else(|| Error::new(Span::call_site(), message))
    }

    fn parse_one(&mut self, input: ParseStream) -> syn::Result<()> {
        if input.peek(Ident::peek_any) && input.peek2(Token![=]) {
            let option = input.call(Ident::parse_any)?;
            input.parse::<Token![=]>()?;
            match option.to_string().as_str() {
                "name" => self.name = Some(parse_name(input)?),
                "was" => self.former_names.push(parse_name(input)?),
                "c" => self.c_name = Some(parse_name(input)?),
                "crate" => self.krate = Some(input.parse()?),
                _ => return Err(unknown_option(option)),
            }
            return Ok(());
        }
        let ahead = input.fork();
        let path: Path = ahead.parse()?;
        if path.is_ident("unnamed") {
            input.parse::<Path>()?;
            self.unnamed = true;
        } else if self.fields.is_some() {
            return Err(unknown_option(path));
        } else if ahead.peek(token::Brace) {
            self.fields = Some(input.parse()?);
        } else {
            input.parse::<Path>()?;
            self.fields = Some(parse_quote!(#path {}));
            // A missing field is then reported at the set's name.
            if let (Some(fields), Some(last)) = (&mut self.fields, path.segments.last()) {
                fields.brace_token = token::Brace(last.ident.span());
            }
        }
        Ok(())
    }
}

impl Parse for Options {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut options = Self::default();
        while !input.is_empty() {
            options.parse_one(input)?;
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

fn unknown_option(option: impl ToTokens) -> Error {
    let message = "unknown option: a symbol takes `name`, `was`, `unnamed`, `c` and `crate`";
    Error::new_spanned(option, message)
}

fn parse_name(input: ParseStream) -> syn::Result<LitStr> {
    let name: LitStr = input.parse()?;
    if name.value().is_empty() || name.value().contains(char::is_control) {
        return Err(Error::new(name.span(), "a name cannot be empty or hold a control character"));
    }
    Ok(name)
}
