//! Tokens to the tree, a line at a time.

use std::borrow::Cow;

use symbel_syntax::ast::ExprKind;
use symbel_syntax::{Diagnostic, MAX_NESTING, Span, literal};

use super::lexer::{Token, TokenKind as T, token_at};
use super::{
    Binding, Extern, File, Function, Instruction, Line, Name, Path, Signature, Suffix, Term, Value,
};
use crate::errors::{Errors, Fallible, fail, nearest};

const DIRECTIVES: [&str; 7] =
    ["#define", "#class", "#global", "#extern", "#exact", "#module", "#details"];

pub(crate) fn parse<'a>(source: &'a str, errors: &mut Errors) -> File<'a> {
    let token = token_at(source, 0);
    let mut parser =
        Parser { source, token, previous: Span::at(0), file: File::default(), open: None, errors };
    while parser.token.kind != T::FileEnd {
        if let Err(error) = parser.item() {
            parser.errors.push(*error);
            parser.recover();
        }
    }
    parser.close_unfinished();
    parser.file
}

struct Parser<'a, 'e> {
    source: &'a str,
    token: Token,
    previous: Span,
    file: File<'a>,
    /// The function whose `}` has yet to come.
    open: Option<Function<'a>>,
    errors: &'e mut Errors,
}

impl<'a> Parser<'a, '_> {
    fn item(&mut self) -> Fallible {
        match self.token.kind {
            T::LineEnd => drop(self.advance()),
            T::Directive => self.directive()?,
            T::Name if self.at_word("func") => self.header()?,
            T::Mark('}') if self.open.is_some() => {
                let end = self.advance();
                self.file.functions.extend(self.open.take().map(|open| Function { end, ..open }));
            }
            T::Name if self.open.is_some() => self.line()?,
            T::Mark('/') => {
                return fail(self.token.span, "unexpected `/`", "a comment starts with `;`");
            }
            _ if self.open.is_some() => return self.expected("an instruction or a label"),
            _ => {
                let help = "code stands in a function, as in `func _Main { ... }`";
                return self
                    .expected("`func` or a directive")
                    .map_err(|e| e.with_help(help).into());
            }
        }
        Ok(())
    }

    /// Skips the rest of the line, but for a brace that ends the function.
    fn recover(&mut self) {
        if let Some(function) = &mut self.open {
            function.broken = true;
        }
        while !self.at_line_end() || (self.token.kind == T::Mark('}') && self.open.is_none()) {
            self.advance();
        }
    }

    fn close_unfinished(&mut self) {
        let Some(function) = self.open.take() else { return };
        let Name { text, span, .. } = &function.name;
        let error = Diagnostic::error(*span, format!("function `{text}` is never closed"));
        self.errors.push(error.with_help("end it with `}`"));
        self.file.functions.push(Function { broken: true, ..function });
    }

    fn directive(&mut self) -> Fallible {
        let span = self.advance();
        let directive = self.source[span.range()].to_lowercase();
        match directive.as_str() {
            "#exact" => self.file.exact = true,
            "#define" => {
                let name = self.name()?;
                self.file.defines.push((name, None));
                let value = self.term("an integer, a float or a string")?;
                self.file.defines.last_mut().expect("one was just added").1 = Some(value);
            }
            "#class" => {
                let class = (self.name()?, self.parenthesised(Self::binding)?);
                self.file.classes.push(class);
            }
            "#global" => {
                let global = self.binding()?;
                self.file.globals.push(global);
            }
            "#extern" => {
                let (name, params) = (self.name()?, self.parenthesised(|parser| parser.path(0))?);
                let results = self.results()?;
                self.file.externs.push(Extern { name, params, results });
            }
            "#module" => {
                let data = self.data()?;
                if let Some(first) = self.file.module.replace(data) {
                    let error = Diagnostic::error(span, "a file has only one `#module`");
                    let error = error.with_secondary(Span::at(first.start), "the first");
                    return Err(error.with_help("merge them").into());
                }
            }
            "#details" => {
                let details = (self.name()?, self.data()?);
                self.file.details.push(details);
            }
            _ => {
                let help = nearest(&directive, DIRECTIVES)
                    .unwrap_or_else(|| format!("the directives are {}", DIRECTIVES.join(", ")));
                return fail(span, format!("unknown directive `{directive}`"), help);
            }
        }
        self.line_end("the end of the line")
    }

    /// Data in parentheses: all on this line, or else up to the first line that starts with `)`.
    fn data(&mut self) -> Fallible<Span> {
        if self.token.kind != T::Mark('(') {
            return self.expected("`(`");
        }
        let opening = self.token.span;
        let rest = &self.source[opening.start as usize..];
        let line = rest.lines().next().unwrap_or_default().trim_end();
        let length =
            if line.ends_with(')') { Some(line.len()) } else { rest.find("\n)").map(|at| at + 2) };
        let span = Span::new(opening.start, opening.start + length.unwrap_or(rest.len()) as u32);
        self.token.span = span;
        self.advance();
        match length {
            Some(_) => Ok(span),
            None => fail(opening, "this `(` is never closed", "put `)` at the start of a line"),
        }
    }

    fn header(&mut self) -> Fallible {
        self.close_unfinished();
        let end = self.advance();
        // A function opens whatever follows, so that its lines are not taken for stray ones.
        let name = self.name();
        let unnamed = || Name { text: Cow::Borrowed(""), number: None, span: end };
        self.open = Some(Function {
            name: name.clone().unwrap_or_else(|_| unnamed()),
            signature: None,
            registers: Vec::new(),
            lines: Vec::new(),
            end,
            broken: false,
        });
        name?;
        if self.token.kind == T::Mark('(') {
            self.function().signature = Some(Signature { params: Vec::new(), results: Vec::new() });
            let (params, results) = (self.parenthesised(Self::binding)?, self.results()?);
            self.function().signature = Some(Signature { params, results });
        }
        let missing = self.expected("`{`");
        while self.eat(T::LineEnd) {}
        if self.eat(T::Mark('{')) { Ok(()) } else { missing }
    }

    fn function(&mut self) -> &mut Function<'a> {
        self.open.as_mut().expect("a function is open")
    }

    fn results(&mut self) -> Fallible<Vec<Path<'a>>> {
        if self.eat(T::Arrow) {
            self.parenthesised(|parser| parser.path(0))
        } else {
            Ok(Vec::new())
        }
    }

    fn line(&mut self) -> Fallible {
        let following = token_at(self.source, self.token.span.end).kind;
        if following == T::Mark(':') {
            let label = self.name()?;
            self.advance();
            self.function().lines.push(Line::Label(label));
        } else if self.at_word("var") {
            self.advance();
            let registers = self.list(Self::binding)?;
            self.function().registers.extend(registers);
            self.line_end("`,` or the end of the line")?;
        } else {
            let instruction = self.instruction(matches!(following, T::Mark('=' | ',')))?;
            self.function().lines.push(Line::Instruction(instruction));
        }
        Ok(())
    }

    fn instruction(&mut self, has_results: bool) -> Fallible<Instruction<'a>> {
        let mut results = Vec::new();
        if has_results {
            results = self.list(|parser| parser.term("a register"))?;
            self.expect(T::Mark('='), "`=` after the results")?;
        }
        let span = self.expect(T::Name, "a mnemonic")?;
        let immediates = self.arguments(0)?;
        let mut operands = Vec::new();
        if !self.at_line_end() && self.token.kind != T::Mark('@') {
            operands = self.list(|parser| parser.term("a register, a literal or a name"))?;
        }
        let mut site = None;
        if self.eat(T::Mark('@')) {
            let number = self.expect(T::Number, "the number of a site")?;
            site = Some(self.index(number)?);
        }
        self.line_end("`,` or the end of the line")
            .map_err(|error| error.with_help("operands are separated by commas, instructions by line breaks, and a comment starts with `;`"))?;
        let mnemonic = &self.source[span.range()];
        Ok(Instruction { results, mnemonic, span, immediates, operands, site })
    }

    fn term(&mut self, what: &str) -> Fallible<Term<'a>> {
        let Token { kind, span } = self.token;
        let text = &self.source[span.range()];
        let value = match kind {
            T::Number => self.number(span)?,
            T::Char => Value::Int(literal::character(self.source, span)?),
            T::String => {
                let Name { text, number, .. } = self.name()?;
                return Ok(Term { value: Value::String(text, number), span });
            }
            T::Name if text == "NaN" && self.source[span.end as usize..].starts_with('#') => {
                self.advance();
                Value::Float(self.index(self.token.span)?)
            }
            T::Name => Value::Name(text),
            T::Mark('-') if &self.source[token_at(self.source, span.end).span.range()] == "inf" => {
                self.advance();
                Value::Float(f64::NEG_INFINITY.to_bits())
            }
            _ => return self.expected(what),
        };
        Ok(Term { value, span: span.to(self.advance()) })
    }

    fn number(&self, span: Span) -> Fallible<Value<'a>> {
        let text = &self.source[span.range()];
        // The smallest integer has no positive counterpart to negate.
        if let Ok(value) = text.parse() {
            return Ok(Value::Int(value));
        }
        let sign = if text.starts_with('-') { -1 } else { 1 };
        let digits = Span::new(span.start + u32::from(text.starts_with(['-', '+'])), span.end);
        Ok(match literal::number(self.source, digits)? {
            ExprKind::Int(value) => Value::Int(value.wrapping_mul(sign)),
            ExprKind::Float(value) => Value::Float((value * sign as f64).to_bits()),
            _ => unreachable!("a number is an integer or a float"),
        })
    }

    fn index<N: std::str::FromStr>(&self, span: Span) -> Fallible<N> {
        let parsed = self.source[span.range()].trim_start_matches('#').parse();
        parsed.or_else(|_| {
            fail(span, "this is not a valid index", "write 0 to 4294967295, in decimal")
        })
    }

    fn name(&mut self) -> Fallible<Name<'a>> {
        let Token { kind, span } = self.token;
        let text = match kind {
            T::Name => Cow::Borrowed(&self.source[span.range()]),
            T::String => {
                literal::unescape(self.source, Span::new(span.start + 1, span.end - 1), false)?
            }
            _ => return self.expected("a name"),
        };
        self.advance();
        let number = if self.eat(T::Index) { Some(self.index(self.previous)?) } else { None };
        Ok(Name { text, number, span: span.to(self.previous) })
    }

    fn binding(&mut self) -> Fallible<Binding<'a>> {
        let name = self.name()?;
        self.expect(T::Mark(':'), "`:` and a type")?;
        Ok(Binding { name, ty: self.path(0)? })
    }

    fn path(&mut self, depth: u32) -> Fallible<Path<'a>> {
        let start = self.token.span;
        if depth > MAX_NESTING {
            let message = format!("this type nests more than {MAX_NESTING} levels deep");
            return fail(start, message, "list it in `#module`, and refer to it by number");
        }
        let name = match self.eat(T::Number) {
            true => Name { text: Cow::Borrowed(""), number: Some(self.index(start)?), span: start },
            false => self.name()?,
        };
        let arguments = crate::with_stack(|| self.arguments(depth + 1))?;
        let mut suffixes = Vec::new();
        loop {
            if self.eat(T::Mark('?')) {
                suffixes.push(Suffix::Optional);
            } else if self.eat(T::Mark('[')) {
                self.expect(T::Mark(']'), "`]`")?;
                suffixes.push(Suffix::Array);
            } else {
                return Ok(Path { name, arguments, suffixes, span: start.to(self.previous) });
            }
        }
    }

    fn arguments(&mut self, depth: u32) -> Fallible<Vec<Path<'a>>> {
        if !self.eat(T::Mark('<')) {
            return Ok(Vec::new());
        }
        let arguments = self.list(|parser| parser.path(depth))?;
        self.expect(T::Mark('>'), "`,` or `>`")?;
        Ok(arguments)
    }

    fn parenthesised<I>(&mut self, item: impl Fn(&mut Self) -> Fallible<I>) -> Fallible<Vec<I>> {
        self.expect(T::Mark('('), "`(`")?;
        let items = if self.token.kind == T::Mark(')') { Vec::new() } else { self.list(item)? };
        self.expect(T::Mark(')'), "`,` or `)`")?;
        Ok(items)
    }

    fn list<I>(&mut self, item: impl Fn(&mut Self) -> Fallible<I>) -> Fallible<Vec<I>> {
        let mut items = vec![item(self)?];
        while self.eat(T::Mark(',')) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn at_word(&self, word: &str) -> bool {
        self.source[self.token.span.range()].eq_ignore_ascii_case(word)
            && token_at(self.source, self.token.span.end).kind != T::Mark(':')
    }

    fn at_line_end(&self) -> bool {
        matches!(self.token.kind, T::LineEnd | T::FileEnd | T::Mark('}'))
    }

    fn line_end(&self, what: &str) -> Fallible {
        if self.at_line_end() { Ok(()) } else { self.expected(what) }
    }

    fn advance(&mut self) -> Span {
        self.previous = self.token.span;
        self.token = token_at(self.source, self.previous.end);
        self.previous
    }

    fn eat(&mut self, kind: T) -> bool {
        let found = self.token.kind == kind;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, kind: T, what: &str) -> Fallible<Span> {
        if self.eat(kind) { Ok(self.previous) } else { self.expected(what) }
    }

    fn expected<V>(&self, what: &str) -> Fallible<V> {
        let Token { kind, span } = self.token;
        let (span, found) = match kind {
            T::Unclosed => {
                return fail(span, "this quote is never closed", "close it on the same line");
            }
            T::LineEnd | T::FileEnd => (Span::at(self.previous.end), "the line ends".to_owned()),
            _ => (span, format!("found `{}`", &self.source[span.range()])),
        };
        Err(Diagnostic::error(span, format!("expected {what}, but {found}")).into())
    }
}
