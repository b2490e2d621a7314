//! The operands of expressions: literals, names, brackets and closures.

use super::{Parser, T};
use crate::Span;
use crate::ast::{
    Closure, ClosureBody, ClosureParam, Expr, ExprKind, FieldValue, FormatSpec, Piece, Record,
    SmolStr,
};
use crate::lexer::literal::{self, Decoded};

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Expr {
        let (source, span) = (self.source, self.span());
        let kind = match self.kind {
            T::Name => self.name_or_record(),
            T::Number => self.literal(literal::number(source, span)),
            T::Char => self.literal(literal::character(source, span).map(ExprKind::Int)),
            T::String => self.literal(literal::string(source, span).map(ExprKind::String)),
            T::Word => self.literal(literal::word(source, span).map(ExprKind::Word)),
            T::True | T::False => self.literal(Ok(ExprKind::Bool(self.at(T::True)))),
            T::None => self.literal(Ok(ExprKind::None)),
            T::This => self.literal(Ok(ExprKind::This)),
            T::InterpolationStart => self.interpolation(),
            T::LBracket => self.array_or_map(),
            T::Fn | T::Task => self.closure(),
            T::LParen => {
                let open = self.position;
                self.bump();
                let inner = self.nested(Self::expr);
                self.close(open, T::RParen);
                ExprKind::Paren(Box::new(inner))
            }
            _ => self.missing_expr(),
        };
        self.finish(span.start, kind)
    }

    fn literal(&mut self, value: Decoded<ExprKind>) -> ExprKind {
        self.bump();
        self.decoded(value).unwrap_or(ExprKind::Error)
    }

    fn missing_expr(&mut self) -> ExprKind {
        let help = match self.kind {
            _ if self.position > self.lead && self.on_new_line() => "finish the expression",
            T::Dot if self.peek(1) == T::Number => "put a digit before the point, as in `0.5`",
            T::PlusPlus | T::MinusMinus => {
                "`++` and `--` are statements: put them on a line of their own"
            }
            T::Plus => "there is no unary `+`: remove it",
            T::LBrace => {
                "write an array as `[1, 2]`, a map as `[\"a\": 1]` and a struct as `Point{x: 1}`"
            }
            T::If | T::Select => "choose between values with `test ? a : b`",
            kind if kind.is_keyword() => "this word is reserved, and cannot name a value",
            _ => "put a value here, such as a name, a literal or a call",
        };
        self.expected("an expression", help);
        if self.at(T::Error)
            || (self.at(T::LBrace) && self.kind_at(self.position.saturating_sub(1)) == T::Assign)
        {
            self.skip_group();
            self.go_quiet();
        }
        ExprKind::Error
    }

    fn name_or_record(&mut self) -> ExprKind {
        if matches!(self.peek(1), T::LBrace | T::Dot | T::Lt) {
            let end = self.after_named_type(self.position);
            if self.opens_record(end) {
                return self.record();
            }
            if self.is_explicit_type_args(end) {
                let name = self.letters();
                let span = self.bump_several(end - self.position);
                let help =
                    "leave them out: they are inferred from the arguments or the expected type";
                self.report_if_sound(span, "type arguments cannot be given here", help);
                return ExprKind::Name(name);
            }
        }
        let name = self.letters();
        self.bump();
        ExprKind::Name(name)
    }

    /// Whether the token at `position` is a record's `{`, and not a block's after a forgotten `)`.
    fn opens_record(&self, position: usize) -> bool {
        self.kind_at(position) == T::LBrace
            && (self.is_joined(position)
                || matches!(
                    (self.kind_at(position + 1), self.kind_at(position + 2)),
                    (T::RBrace, _) | (T::Name, T::Colon | T::Comma | T::RBrace)
                ))
    }

    /// Whether the tokens up to `end` are the `first<int>` of `first<int>(x)` or `Pile<int>.One`.
    fn is_explicit_type_args(&self, end: usize) -> bool {
        // With a comma, `f(a < b, c > (d))` is two comparisons.
        let is_short_and_single = || {
            end - self.position <= 8 && (self.position..end).all(|at| self.kind_at(at) != T::Comma)
        };
        self.kind_at(end - 1) == T::Gt
            && (self.kind_at(end) == T::Dot
                || (self.kind_at(end) == T::LParen && is_short_and_single()))
    }

    fn record(&mut self) -> ExprKind {
        let ty = self.bare_type();
        if !self.at(T::LBrace) {
            return ExprKind::Error;
        }
        let fields = self.list(T::RBrace, |p| {
            const HELP: &str = "fields are given by name, as in `Point{x: 1, y: 2}`";
            if !p.at(T::Name) && !p.kind.is_keyword() {
                p.expected("a field name", HELP);
            }
            let name = p.name("a field name");
            if p.at(T::Assign) {
                p.expected("`:`", HELP);
            }
            let value = match p.eat(T::Colon) || p.eat(T::Assign) || name.is_missing() {
                true => p.expr(),
                false => Expr { kind: ExprKind::Name(name.text.clone()), span: name.span },
            };
            FieldValue { name, value }
        });
        ExprKind::Record(Box::new(Record { ty, fields }))
    }

    fn array_or_map(&mut self) -> ExprKind {
        let open = self.position;
        self.bump();
        if self.eat(T::RBracket) {
            return ExprKind::Array(Vec::new());
        }
        if self.eat(T::Colon) {
            self.close(open, T::RBracket);
            return ExprKind::Map(Vec::new());
        }
        let first = self.nested(Self::expr);
        if self.eat(T::Semi) {
            let count = self.nested(Self::expr);
            self.close(open, T::RBracket);
            return ExprKind::Repeat { value: Box::new(first), count: Box::new(count) };
        }
        if !self.eat(T::Colon) {
            let mut items = vec![first];
            self.list_after_first(open, |p| items.push(p.expr()));
            return ExprKind::Array(items);
        }
        let mut entries = vec![(first, self.nested(Self::expr))];
        self.list_after_first(open, |p| {
            let key = p.expr();
            let value = match p.expect(T::Colon, "each entry of a map is `key: value`") {
                true => p.expr(),
                false => p.finish(p.start(), ExprKind::Error),
            };
            entries.push((key, value));
        });
        ExprKind::Map(entries)
    }

    fn list_after_first(&mut self, open: usize, item: impl FnMut(&mut Self)) {
        if self.eat(T::Comma) || (!self.at(T::RBracket) && self.mend_list(open, T::RBracket)) {
            self.rest_of_list(open, T::RBracket, item);
        } else {
            self.close(open, T::RBracket);
        }
    }

    fn closure(&mut self) -> ExprKind {
        const HELP: &str =
            "a closure looks like `fn(int a) => a + 1` or `fn(int a) -> int { return a + 1; }`";
        let is_task = self.eat(T::Task);
        if !self.expect(T::Fn, HELP) || !self.at(T::LParen) {
            self.expected("`(`", HELP);
            return ExprKind::Error;
        }
        let params = self.list(T::RParen, |p| {
            let is_untyped = p.at(T::Name) && matches!(p.peek(1), T::Comma | T::RParen);
            let ty = (!is_untyped).then(|| p.ty());
            ClosureParam { ty, name: p.param_name() }
        });
        let result = self.eat(T::Arrow).then(|| self.result_type());
        let in_case_label = std::mem::take(&mut self.in_case_label);
        let has_arrow = self.eat(T::FatArrow);
        let body = if self.at(T::LBrace) {
            if has_arrow {
                let span = self.tokens[self.position - 1].span;
                self.report(span, "a closure with a block has no `=>`", "remove the `=>`");
            }
            let lead = self.lead;
            let block = self.block();
            self.lead = lead;
            ClosureBody::Block(block)
        } else {
            if !has_arrow {
                self.expected("`=>` or `{`", HELP);
            }
            ClosureBody::Expr(self.nested(Self::expr))
        };
        self.in_case_label = in_case_label;
        ExprKind::Closure(Box::new(Closure { is_task, params, result, body }))
    }

    fn interpolation(&mut self) -> ExprKind {
        let is_multiline = self.bump().range().len() > 2;
        // Text and holes alternate, starting and ending with text that may be empty.
        let mut stretches = Vec::new();
        let mut holes = Vec::new();
        loop {
            stretches.push(if self.at(T::InterpolationText) {
                self.bump()
            } else {
                Span::at(self.start())
            });
            if !self.eat(T::HoleStart) {
                break;
            }
            holes.push(self.nested(Self::hole));
        }
        if self.bump().is_empty() {
            self.go_quiet();
        }

        let texts: Decoded<Vec<SmolStr>> = match is_multiline {
            true => literal::multiline(self.source, &stretches, true)
                .map(|all| all.iter().map(SmolStr::new).collect()),
            false => stretches
                .iter()
                .map(|&span| Ok(literal::unescape(self.source, span, true)?.into()))
                .collect(),
        };
        let mut texts = self.decoded(texts).into_iter().flatten();
        let mut next_text = || texts.next().filter(|text| !text.is_empty()).map(Piece::Text);
        let mut pieces = Vec::from_iter(next_text());
        for (value, spec) in holes {
            pieces.push(Piece::Hole { value, spec });
            pieces.extend(next_text());
        }
        ExprKind::Interpolation(pieces)
    }

    fn hole(&mut self) -> (Expr, Option<FormatSpec>) {
        if self.at_end() {
            self.expected(
                "an expression",
                "put a value between the braces, or write `{{` and `}}` for braces",
            );
        }
        let value = self.binary(0);
        if self.at(T::Question) {
            self.fail(
                self.span(),
                "a `?:` in a string needs parentheses",
                "write `{(test ? a : b)}`",
            );
        } else if !self.at_end() {
            self.expected("`}`", "the braces hold one expression; write `{{` and `}}` for braces");
        }
        let mut spec = None;
        while !self.eat(T::HoleEnd) && !self.at(T::Eof) {
            if !self.at(T::FormatSpec) {
                self.skip_group();
            } else if let span = self.bump()
                && self.failed_at.is_none()
            {
                spec = self.decoded(literal::format_spec(self.source, span));
            }
        }
        (value, spec)
    }
}
