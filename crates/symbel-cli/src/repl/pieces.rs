//! Cuts an input into declarations, statements and expressions.

use symbel_syntax::ast::{ExprKind, Item, ItemKind, Name, StmtKind, VarDecl, VarKeyword};
use symbel_syntax::{Diagnostic, Span, Token, TokenKind as T, parse};

/// What a statement is parsed after.
const OPENING: &str = "f() {\n";

/// One declaration, statement or expression.
pub struct Piece {
    /// With the comments before it.
    pub span: Span,
    /// What must follow to make it whole: a `;` that was left out, or nothing.
    pub ending: &'static str,
    pub kind: Kind,
}

pub enum Kind {
    /// It replaces any declaration that has one of these names.
    Declaration(Vec<String>),
    /// A statement, with the variables that it declares.
    Statement(Vec<Name>),
    /// An expression to print. A call may turn out to give nothing.
    Expression { is_call: bool },
}

pub fn split(input: &str) -> Result<Vec<Piece>, Box<Diagnostic>> {
    let tokens = code_tokens(input);
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        depth += nesting(token);
        let next = tokens.get(index + 1);
        let may_end = depth == 0 && matches!(token.kind, T::Semi | T::RBrace);
        if next.is_some_and(|next| !may_end || next.kind == T::Else) {
            continue;
        }
        let span = Span::new(start, token.span.end);
        match classify(input, span, token.kind == T::Semi || next.is_none()) {
            Ok(piece) => {
                pieces.push(piece);
                start = span.end;
            }
            Err(error) if next.is_none() => return Err(error),
            Err(_) => {}
        }
    }
    Ok(pieces)
}

/// Whether more lines may still make `input` whole. A blank line ends it, except inside something.
pub fn is_unfinished(input: &str) -> bool {
    let tokens = parse(input).tokens;
    let spans_lines = |token: &Token| {
        ["\"\"\"", "$\"\"\"", "/*"]
            .iter()
            .any(|opening| input[token.span.range()].starts_with(opening))
    };
    if let Some(broken) = tokens.iter().find(|token| token.kind == T::Error) {
        return spans_lines(broken);
    }
    if tokens.iter().any(|token| token.kind == T::InterpolationEnd && token.span.is_empty()) {
        return tokens.iter().rfind(|it| it.kind == T::InterpolationStart).is_some_and(spans_lines);
    }
    if tokens.iter().map(nesting).sum::<i32>() > 0 {
        return true;
    }
    if input.lines().last().is_none_or(|line| line.trim().is_empty()) {
        return false;
    }
    let end = code_tokens(input).last().map_or(0, |token| token.span.end);
    tokens.last().is_some_and(|token| token.kind == T::DocComment)
        || split(input).is_err_and(|error| error.primary.span.start >= end)
}

fn code_tokens(input: &str) -> Vec<Token> {
    symbel_syntax::tokens(input).into_iter().filter(|token| token.kind != T::Eof).collect()
}

fn nesting(token: &Token) -> i32 {
    match token.kind {
        T::LParen | T::LBracket | T::LBrace => 1,
        T::RParen | T::RBracket | T::RBrace => -1,
        _ => 0,
    }
}

/// Tries each reading of `span`. The error is that of the one that got furthest.
fn classify(input: &str, span: Span, ends_here: bool) -> Result<Piece, Box<Diagnostic>> {
    let mut reader = Reader { input, span, error: None };
    if let Some(kind) = reader.whole("") {
        return Ok(Piece { span, ending: "", kind });
    }
    let has_semicolon = input[span.range()].ends_with(';');
    // A `;` would be taken for the body of `while (true)`, which is still to come.
    if ends_here && reader.statement(" {}").is_none() {
        let whole = if has_semicolon { None } else { reader.whole(";") };
        reader.span.end -= u32::from(has_semicolon);
        if let Some(StmtKind::Var(VarDecl { vars, .. })) = reader.body("var v =", ";")
            && let [only] = &vars[..]
            && !matches!(&only.init, Some(value) if matches!(value.kind, ExprKind::Spawn(_)))
        {
            let kind = Kind::Expression { is_call: whole.is_some() };
            return Ok(Piece { span: reader.span, ending: "", kind });
        }
        if let Some(kind) = whole {
            return Ok(Piece { span, ending: ";", kind });
        }
    }
    let neither = || Diagnostic::error(span, "expected a declaration or a statement");
    Err(reader.error.unwrap_or_else(neither).into())
}

struct Reader<'a> {
    input: &'a str,
    span: Span,
    error: Option<Diagnostic>,
}

impl Reader<'_> {
    /// As a declaration or a statement.
    fn whole(&mut self, ending: &str) -> Option<Kind> {
        let statement = self.statement(ending);
        match (self.item("", ending).map(|item| item.kind), statement) {
            (_, Some(StmtKind::Var(variables))) if variables.keyword != VarKeyword::Const => {
                let names = variables.vars.into_iter().map(|var| var.name);
                let moved =
                    |name: Name| Name { span: self.place(name.span, OPENING.len()), ..name };
                Some(Kind::Statement(names.map(moved).collect()))
            }
            (Some(item), _) => Some(Kind::Declaration(names(&item))),
            (None, statement) => statement.map(|_| Kind::Statement(Vec::new())),
        }
    }

    fn statement(&mut self, ending: &str) -> Option<StmtKind> {
        self.body("", ending)
    }

    /// As the one statement of a function, between `before` and `after`.
    fn body(&mut self, before: &str, after: &str) -> Option<StmtKind> {
        let item = self.item(&format!("{OPENING}{before}"), &format!("{after}\n}}"))?;
        let ItemKind::Function(function) = item.kind else { return None };
        let [only] = function.body?.stmts.try_into().ok()?;
        Some(only.kind)
    }

    fn item(&mut self, before: &str, after: &str) -> Option<Item> {
        let mut parsed = parse(&format!("{before}{}{after}", &self.input[self.span.range()]));
        // The rest are more often caused by the first than not.
        let Some(mut error) = parsed.errors.into_iter().next() else {
            let [only] = std::mem::take(&mut parsed.file.items).try_into().ok()?;
            return Some(only);
        };
        if (error.primary.span.start as usize) < before.len() {
            return None;
        }
        error.secondary.retain(|label| label.span.start as usize >= before.len());
        for label in [&mut error.primary].into_iter().chain(&mut error.secondary) {
            label.span = self.place(label.span, before.len());
        }
        if self.error.as_ref().is_none_or(|best| best.primary.span.start < error.primary.span.start)
        {
            self.error = Some(error);
        }
        None
    }

    /// Where a span of the parsed text lies in the input.
    fn place(&self, span: Span, before: usize) -> Span {
        let place =
            |at: u32| (self.span.start + at.saturating_sub(before as u32)).min(self.span.end);
        Span::new(place(span.start), place(span.end))
    }
}

fn names(item: &ItemKind) -> Vec<String> {
    let one = |name: &Name| vec![name.text.to_string()];
    match item {
        ItemKind::Function(function) => one(&function.name),
        ItemKind::Global(globals) => globals.vars.iter().flat_map(|var| one(&var.name)).collect(),
        ItemKind::Type(ty) => one(&ty.name),
        ItemKind::Enum(ty) => one(&ty.name),
        ItemKind::State(state) => one(&state.name),
        ItemKind::Symbol(symbol) => symbol
            .name
            .iter()
            .map(|name| format!("{}.{}", symbol.set.name.text, name.text))
            .collect(),
        ItemKind::Import(import) => {
            let path: Vec<_> = import.path.iter().map(Name::as_str).collect();
            vec![format!("import {} {}", path.join("."), import.is_glob)]
        }
        ItemKind::Test(_) | ItemKind::Extend(_) | ItemKind::Error => Vec::new(),
    }
}
