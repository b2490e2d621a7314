//! `#[api]` on functions: each becomes a closure that reads the arguments, calls, and writes the result.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Error, FnArg, ImplItem, ItemFn, ItemImpl, Pat, Result, ReturnType, Signature, Type, parse_quote,
};

use crate::attributes::Options;
use crate::register;

/// A Rust function as scripts will see it.
pub struct Function {
    pub name: String,
    pub doc: String,
    /// For a method, the type of its first parameter, which is not listed in its declaration.
    pub owner: Option<Type>,
    /// An expression for the function. It may use the first parameter as `arg0`.
    pub callee: TokenStream,
    /// Whether the first parameter only chooses the callee, and is not passed to it.
    pub hides_first: bool,
    pub params: Vec<(String, Type)>,
    pub output: ReturnType,
}

pub fn free(host: Option<Type>, item: &mut ItemFn) -> Result<TokenStream> {
    let options = Options::take(&mut item.attrs)?;
    let ident = &item.sig.ident;
    let function = Function::new(&item.sig, options, quote!(#ident), None)?;
    let host = host.or_else(|| match function.params.first() {
        Some((_, Type::Reference(first)))
            if !is_named(&first.elem, "str") && !is_named(&first.elem, "Scope") =>
        {
            Some((*first.elem).clone())
        }
        _ => None,
    });
    let help = "name the host's state, as in `#[symbel::api(Game)]`, or take `&mut Game` first";
    let host = host.ok_or_else(|| Error::new_spanned(ident, help))?;
    Ok(register(&host, function.declare(&host)))
}

pub fn methods(host: Option<Type>, block: &mut ItemImpl) -> Result<TokenStream> {
    let this = (*block.self_ty).clone();
    let host = host.unwrap_or_else(|| this.clone());
    let mut methods = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item {
            methods.push((Options::take(&mut method.attrs), &*method));
        }
    }
    if !block.generics.params.is_empty() {
        return Err(Error::new_spanned(
            &block.generics,
            "functions that scripts call cannot be generic",
        ));
    }
    let mut statements = TokenStream::new();
    for (options, method) in methods {
        let (options, ident) = (options?, &method.sig.ident);
        if !options.skip {
            let mut function =
                Function::new(&method.sig, options, quote!(<#this>::#ident), Some(&this))?;
            function.owner =
                (method.sig.receiver().is_some() && !same(&this, &host)).then(|| this.clone());
            let conditions =
                method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
            let declaration = function.declare(&host);
            statements.extend(quote!(#(#conditions)* { #declaration }));
        }
    }
    Ok(register(&host, statements))
}

fn same(a: &Type, b: &Type) -> bool {
    let spelling = |ty: &Type| match ty {
        Type::Path(path) => path.path.segments.last().to_token_stream().to_string(),
        other => other.to_token_stream().to_string(),
    };
    spelling(a) == spelling(b)
}

fn is_named(ty: &Type, name: &str) -> bool {
    matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == name))
}

/// The generated code lies outside the `impl` block, where `Self` means nothing.
fn replace_self(tokens: TokenStream, this: &Type) -> TokenStream {
    let replace = |token| match token {
        proc_macro2::TokenTree::Ident(ident) if ident == "Self" => this.to_token_stream(),
        proc_macro2::TokenTree::Group(group) => {
            proc_macro2::Group::new(group.delimiter(), replace_self(group.stream(), this))
                .into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().map(replace).collect()
}

impl Function {
    fn new(
        signature: &Signature,
        options: Options,
        callee: TokenStream,
        this: Option<&Type>,
    ) -> Result<Function> {
        if signature.generics.type_params().next().is_some() || signature.asyncness.is_some() {
            let help = "scripts cannot call a generic or `async` function; for one that takes time, return a `Task`";
            return Err(Error::new_spanned(signature, help));
        }
        let outside =
            |tokens: TokenStream| this.map_or(tokens.clone(), |this| replace_self(tokens, this));
        let mut params = Vec::new();
        for (index, input) in signature.inputs.iter().enumerate() {
            let (name, ty) = match input {
                FnArg::Receiver(receiver) => ("this".to_owned(), &receiver.ty),
                FnArg::Typed(param) => match &*param.pat {
                    Pat::Ident(name) => (name.ident.unraw().to_string(), &param.ty),
                    _ => (format!("value{index}"), &param.ty),
                },
            };
            params.push((name, syn::parse2(outside(ty.to_token_stream()))?));
        }
        let output = syn::parse2(outside(signature.output.to_token_stream()))?;
        let name = options.name(&signature.ident);
        Ok(Function {
            name,
            doc: options.doc,
            owner: None,
            callee,
            hides_first: false,
            params,
            output,
        })
    }

    /// The statement that adds it to `api`.
    pub fn declare(&self, host: &Type) -> TokenStream {
        let borrows = |name| {
            let mut types = self.params.iter().map(|param| &param.1);
            types.any(
                |ty| matches!(ty, Type::Reference(reference) if is_named(&reference.elem, name)),
            )
        };
        let takes_scope = borrows("Scope");
        let (mut described, mut reads, mut args) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (name, ty)) in self.params.iter().enumerate() {
            let arg = format_ident!("arg{index}");
            let (owner, passed): (Type, _) = match ty {
                Type::Reference(reference) if is_named(&reference.elem, "Scope") => {
                    args.push(quote!(scope));
                    continue;
                }
                Type::Reference(reference) if same(&reference.elem, host) => {
                    args.push(quote!(state));
                    continue;
                }
                // Nothing can collect the string during a call that has no scope.
                Type::Reference(reference) if is_named(&reference.elem, "str") && !takes_scope => {
                    (parse_quote!(::symbel::value::StringHandle), quote!(strings.string(#arg.0)?))
                }
                Type::Reference(syn::TypeReference { elem, mutability, .. }) => (
                    syn::parse_quote_spanned!(ty.span()=> <#elem as ::symbel::value::Lend>::Owner),
                    match mutability {
                        Some(_) => {
                            quote_spanned!(ty.span()=> &mut *::symbel::value::LendsMut::lend_mut(&#arg)?)
                        }
                        None => quote!(&*::symbel::value::Lends::lend(&#arg)?),
                    },
                ),
                _ => (ty.clone(), quote!(#arg)),
            };
            described.push(quote_spanned!(ty.span()=> api.types().field::<#owner>(#name)));
            reads.push(quote_spanned!(ty.span()=> let #arg: #owner = fields.read(scope, slots)?;));
            args.push(passed);
        }

        let (result, to_owned): (Type, _) = match &self.output {
            ReturnType::Default => (parse_quote!(()), None),
            ReturnType::Type(_, ty) => match &**ty {
                Type::Reference(syn::TypeReference { elem, lifetime: None, .. }) => (
                    parse_quote!(<#elem as ::std::borrow::ToOwned>::Owned),
                    Some(quote!(.to_owned())),
                ),
                owned => (owned.clone(), None),
            },
        };
        let Function { name, doc, callee, .. } = self;
        let args = &args[usize::from(self.hides_first)..];
        let split = (!takes_scope).then(|| quote!(let (state, strings) = scope.split();));
        let owner = match &self.owner {
            Some(ty) => {
                quote!(::core::option::Option::Some(<#ty as ::symbel::Value>::describe(api.types())))
            }
            None => quote!(::core::option::Option::None),
        };
        let describe_result =
            quote_spanned!(result.span()=> <#result as ::symbel::Value>::describe(api.types()));
        quote! {
            let declaration = ::symbel::value::Declaration {
                name: #name.into(),
                doc: #doc.into(),
                owner: #owner,
                params: ::std::vec![#(#described),*],
                result: #describe_result,
                field_default: ::core::option::Option::None,
            };
            #[allow(unused_mut, unused_variables, clippy::let_unit_value)]
            api.declare(declaration, |scope, signature, slots| {
                let mut fields = signature.params();
                #(#reads)*
                #split
                let result: #result = #callee(#(#args),*) #to_owned;
                signature.write_result(scope, slots, result)
            });
        }
    }
}
