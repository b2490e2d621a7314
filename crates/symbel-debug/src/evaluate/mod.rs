//! Expressions and assignments that the user types, which the language's own parser reads.
//!
//! They are worked out on a [`View`], not compiled, so they see private names and need no unwrapping of
//! optionals. One that assigns or calls the script *changes* the run, and the session must log it.

mod calls;
mod names;
mod operators;
mod terms;

use symbel_syntax::ast::{self, BinaryOp, Expr, ExprKind, Piece, StmtKind, SuffixKind};
pub use terms::Term;

use crate::Answer;
use crate::view::{Frame, View};

/// The longest text of an expression.
const MAX_EXPRESSION_BYTES: usize = 16 << 10;

/// An expression or an assignment, parsed as the one statement of a function.
pub struct Expression(ast::File);

impl Expression {
    pub fn parse(text: &str) -> Answer<Expression> {
        if text.len() > MAX_EXPRESSION_BYTES {
            return Err(format!("an expression may have at most {MAX_EXPRESSION_BYTES} bytes"));
        }
        let text = text.trim().trim_end_matches(';');
        let [value, statement] = [format!("return ({text}\n)"), format!("{text}\n")].map(|body| {
            let parsed = symbel_syntax::parse(&format!("f() {{ {body}; }}"));
            let expression = Expression(parsed.file);
            match parsed.errors.into_iter().next() {
                Some(error) => Err(error.message),
                None if expression.statement().is_some() => Ok(expression),
                None => Err("expected one expression or one assignment".to_owned()),
            }
        });
        value.or(statement)
    }

    fn statement(&self) -> Option<&StmtKind> {
        let [ast::Item { kind: ast::ItemKind::Function(function), .. }] = &self.0.items[..] else {
            return None;
        };
        let [only] = &function.body.as_ref()?.stmts[..] else { return None };
        let fits = matches!(
            only.kind,
            StmtKind::Return(Some(_)) | StmtKind::Assign(_) | StmtKind::Step { .. }
        );
        fits.then_some(&only.kind)
    }
}

pub struct Evaluator<'e, 'a, 'vm> {
    view: &'e mut View<'a, 'vm>,
    /// Whose variables are visible.
    frame: Option<Frame>,
    /// Why nothing may be changed, if that is so.
    prohibition: Option<&'static str>,
    /// Whether something may have been changed, even if an error followed.
    pub has_changed: bool,
}

impl<'e, 'a, 'vm> Evaluator<'e, 'a, 'vm> {
    pub fn new(
        view: &'e mut View<'a, 'vm>,
        frame: Option<Frame>,
        prohibition: Option<&'static str>,
    ) -> Self {
        Evaluator { view, frame, prohibition, has_changed: false }
    }

    /// Gives the value of an expression, or the new value of what is assigned.
    pub fn run(&mut self, expression: &Expression) -> Answer<Term> {
        match expression.statement() {
            Some(StmtKind::Return(Some(value))) => self.expr(value),
            Some(StmtKind::Assign(assign)) => {
                let (target, value) = (self.expr(&assign.target)?, self.expr(&assign.value)?);
                self.assign(target, assign.op, value)
            }
            Some(StmtKind::Step { target, op }) => {
                let target = self.expr(target)?;
                self.assign(target, Some(*op), Term::Int(1))
            }
            _ => unreachable!("parsing lets nothing else through"),
        }
    }

    /// The value of a condition.
    pub fn test(&mut self, expression: &Expression) -> Answer<bool> {
        let term = self.run(expression)?;
        self.truth(term)
    }

    fn change(&mut self) -> Answer<()> {
        self.prohibition.map_or(Ok(()), |why| Err(why.to_owned()))?;
        self.has_changed = true;
        Ok(())
    }

    fn assign(&mut self, target: Term, op: Option<BinaryOp>, mut value: Term) -> Answer<Term> {
        if let Some(op) = op {
            value = self.binary(op, target.clone(), |_| Ok(value))?;
        }
        let (words, mut whole) = match target {
            Term::Stored(whole) => (self.words_for(whole.ty, value)?, whole),
            Term::Lane(whole, lane) => {
                let mut lanes = terms::lanes(&whole);
                lanes[lane] = self.number(value)? as f32;
                (self.words_for(whole.ty, Term::Vector(lanes))?, whole)
            }
            _ => return Err("this cannot be assigned".to_owned()),
        };
        self.change()?;
        self.view.store(&whole, &words)?;
        whole.words = words;
        Ok(Term::Stored(whole))
    }

    fn expr(&mut self, expr: &Expr) -> Answer<Term> {
        stacker::maybe_grow(128 << 10, 2 << 20, || self.expr_here(expr))
    }

    fn expr_here(&mut self, expr: &Expr) -> Answer<Term> {
        Ok(match &expr.kind {
            &ExprKind::Int(value) => Term::Int(value),
            &ExprKind::Float(value) => Term::Float(value),
            &ExprKind::Bool(value) => Term::Bool(value),
            ExprKind::None => Term::None,
            ExprKind::String(text) => Term::String(text.to_string()),
            ExprKind::Word(letters) => Term::Word(letters.to_string()),
            ExprKind::Name(name) => self.name(name)?,
            ExprKind::This => self.name("this")?,
            ExprKind::Paren(inner) => self.expr(inner)?,
            ExprKind::Array(items) => Term::List(self.all(items)?),
            ExprKind::Interpolation(pieces) => {
                Term::String(pieces.iter().map(|piece| self.piece(piece)).collect::<Answer<_>>()?)
            }
            ExprKind::Unary { op, operand } => {
                let operand = self.expr(operand)?;
                self.unary(*op, operand)?
            }
            ExprKind::Binary { first, rest } => {
                let first = self.expr(first)?;
                rest.iter().try_fold(first, |left, next| {
                    self.binary(next.op, left, |this| this.expr(&next.operand))
                })?
            }
            ExprKind::Conditional { arms, otherwise } => {
                for (condition, value) in arms {
                    let condition = self.expr(condition)?;
                    if self.truth(condition)? {
                        return self.expr(value);
                    }
                }
                self.expr(otherwise)?
            }
            ExprKind::Cast { value, ty } => {
                let value = self.expr(value)?;
                self.cast(value, ty)?
            }
            ExprKind::Postfix { base, suffixes } => self.postfix(base, suffixes)?,
            _ => return Err(
                "the debugger cannot evaluate this kind of expression; call a function that does"
                    .to_owned(),
            ),
        })
    }

    fn all(&mut self, exprs: &[Expr]) -> Answer<Vec<Term>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn piece(&mut self, piece: &Piece) -> Answer<String> {
        let (value, spec) = match piece {
            Piece::Text(text) => return Ok(text.to_string()),
            Piece::Hole { value, spec } => (self.expr(value)?, spec.unwrap_or_default()),
        };
        let value = self.plain(value)?;
        let (width, is_number) =
            (spec.width.unwrap_or(0).into(), matches!(value, Term::Int(_) | Term::Float(_)));
        let text = match (value, spec.precision) {
            (Term::Float(value), Some(precision)) => format!("{value:.*}", precision.into()),
            (value, _) => self.print(value)?,
        };
        Ok(match spec.align {
            _ if spec.zero && text.starts_with('-') => {
                format!("-{:0>1$}", &text[1..], usize::saturating_sub(width, 1))
            }
            _ if spec.zero => format!("{text:0>width$}"),
            Some(ast::Align::Right) => format!("{text:>width$}"),
            None if is_number => format!("{text:>width$}"),
            _ => format!("{text:<width$}"),
        })
    }

    fn postfix(&mut self, base: &Expr, mut suffixes: &[ast::Suffix]) -> Answer<Term> {
        let mut term = match (&base.kind, self.arguments(&mut suffixes)?) {
            (ExprKind::Name(name), Some(args)) => self.call(name, args)?,
            (_, Some(_)) => {
                return Err("only a function or a method can be called, by its name".to_owned());
            }
            (_, None) => self.expr(base)?,
        };
        while let Some(suffix) = suffixes.split_off_first() {
            let is_none = |this: &mut Self| matches!(this.plain(term.clone()), Ok(Term::None));
            term = match &suffix.kind {
                SuffixKind::OptionalMember(_) if is_none(self) => return Ok(Term::None),
                SuffixKind::Unwrap if is_none(self) => {
                    return Err(symbel_bytecode::Fault::None.to_string());
                }
                SuffixKind::Unwrap => term,
                SuffixKind::Member(name) | SuffixKind::OptionalMember(name) => {
                    match self.arguments(&mut suffixes)? {
                        Some(args) => self.call_method(term, name.as_str(), args)?,
                        None => self.member(term, name.as_str())?,
                    }
                }
                SuffixKind::Index(index) => {
                    let index = self.expr(index)?;
                    self.index(term, index)?
                }
                SuffixKind::Call(_) => {
                    return Err("only a function or a method can be called, by its name".to_owned());
                }
            };
        }
        Ok(term)
    }

    /// Takes the first of `suffixes` if it is a call, and evaluates its arguments.
    fn arguments(&mut self, suffixes: &mut &[ast::Suffix]) -> Answer<Option<Vec<Term>>> {
        let [ast::Suffix { kind: SuffixKind::Call(args), .. }, rest @ ..] = *suffixes else {
            return Ok(None);
        };
        *suffixes = rest;
        self.all(args).map(Some)
    }
}
