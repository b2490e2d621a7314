//! Turns the declarations of a file into entries.

use symbel_syntax::ast::{Attributes, Function, Item, ItemKind, Member, MemberKind, Name, VarDecl};
use symbel_syntax::{LineIndex, Parsed, Span, TokenKind};

use super::Entry;

/// A longer value is left out of its declaration.
const LONGEST_VALUE: usize = 200;

pub struct Declarations<'a> {
    path: &'a str,
    text: &'a str,
    parsed: Parsed,
    lines: LineIndex,
}

impl<'a> Declarations<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Declarations<'a> {
        Declarations { path, text, parsed: symbel_syntax::parse(text), lines: LineIndex::new(text) }
    }

    /// Those that other files see. A private symbol is still one of its set.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.parsed.file.items.iter().filter(|item| {
            item.attributes.private.is_none() || matches!(item.kind, ItemKind::Symbol(_))
        })
    }

    /// None for an import or a test.
    pub fn entries(&self, item: &Item) -> Vec<Entry> {
        let Item { attributes, span, .. } = item;
        let with_members = |name: Option<&Name>, members| {
            let head = self.spell(*span, Some(TokenKind::LBrace));
            vec![Entry { members, ..entry(name.map_or("", Name::as_str), head, attributes) }]
        };
        let mut entries = match &item.kind {
            ItemKind::Function(function) => vec![self.function(function, *span, attributes)],
            ItemKind::Global(variables) => self.variables(variables, *span, attributes),
            ItemKind::Type(ty) => with_members(Some(&ty.name), self.members(&ty.members)),
            ItemKind::Enum(ty) => {
                let variants = ty.variants.iter().map(|variant| {
                    entry(
                        variant.name.as_str(),
                        self.spell(variant.span, None),
                        &variant.attributes,
                    )
                });
                with_members(Some(&ty.name), variants.chain(self.members(&ty.members)).collect())
            }
            ItemKind::Symbol(symbol) => {
                with_members(symbol.name.as_ref(), self.members(&symbol.members))
            }
            ItemKind::State(state) => with_members(Some(&state.name), Vec::new()),
            ItemKind::Extend(methods) => with_members(None, self.members(&methods.members)),
            ItemKind::Import(_) | ItemKind::Test(_) | ItemKind::Error => Vec::new(),
        };
        let place = format!("{}:{}", self.path, self.lines.line(span.start) + 1);
        entries.iter_mut().for_each(|entry| entry.place.clone_from(&place));
        entries
    }

    fn members(&self, members: &[Member]) -> Vec<Entry> {
        let public = members.iter().filter(|member| member.attributes.private.is_none());
        let entries = public.flat_map(|Member { attributes, kind, span }| match kind {
            MemberKind::Field(fields) => self.variables(fields, *span, attributes),
            MemberKind::Method(method) => vec![self.function(method, *span, attributes)],
            MemberKind::Value(field) => {
                let name = field.name.as_str();
                vec![entry(name, format!("{name} = {}", self.value(field.value.span)), attributes)]
            }
        });
        entries.collect()
    }

    fn function(&self, function: &Function, span: Span, attributes: &Attributes) -> Entry {
        let end = function.body.as_ref().map_or(span.end, |body| body.span.start);
        entry(function.name.as_str(), self.spell(Span::new(span.start, end), None), attributes)
    }

    fn variables(&self, declaration: &VarDecl, span: Span, attributes: &Attributes) -> Vec<Entry> {
        let head = self.spell(Span::new(span.start, declaration.vars[0].name.span.start), None);
        let entries = declaration.vars.iter().map(|var| {
            let name = var.name.as_str();
            let value = var.init.as_ref().map(|value| format!(" = {}", self.value(value.span)));
            entry(name, format!("{head} {name}{}", value.unwrap_or_default()), attributes)
        });
        entries.collect()
    }

    fn value(&self, span: Span) -> String {
        let text = self.spell(span, None);
        if text.len() > LONGEST_VALUE { "...".to_owned() } else { text }
    }

    /// The code in `span` before `stop`, on one line and without comments or a final `;`.
    fn spell(&self, span: Span, stop: Option<TokenKind>) -> String {
        let tokens = &self.parsed.tokens;
        let tokens = &tokens[tokens.partition_point(|token| token.span.start < span.start)..];
        let inside =
            tokens.iter().take_while(|it| it.span.end <= span.end && Some(it.kind) != stop);
        let (mut code, mut end) = (String::new(), span.start);
        for token in inside.filter(|token| !token.kind.is_comment()) {
            let is_tight =
                matches!(token.kind, TokenKind::RParen | TokenKind::Comma) || code.ends_with('(');
            if std::mem::replace(&mut end, token.span.end) < token.span.start && !is_tight {
                code.push(' ');
            }
            code.extend(self.text[token.span.range()].chars().filter(|&c| c != '\r'));
        }
        code.trim_end_matches(';').trim().to_owned()
    }
}

fn entry(name: &str, signature: String, attributes: &Attributes) -> Entry {
    let doc = attributes.doc.as_deref().unwrap_or_default().to_owned();
    Entry { name: name.to_owned(), signature, doc, ..Entry::default() }
}
