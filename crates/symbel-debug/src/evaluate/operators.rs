//! Operators. Arithmetic is the bytecode's own, so it wraps and fails as in a script.

use std::cmp::Ordering;

use symbel_bytecode::{Op, Type, scalar};
use symbel_syntax::ast::{BinaryOp, UnaryOp};

use super::{Evaluator, Term};
use crate::Answer;
use crate::view::Value;

impl Evaluator<'_, '_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Term) -> Answer<Term> {
        Ok(match (op, self.plain(operand)?) {
            (UnaryOp::Neg, Term::Int(value)) => Term::Int(value.wrapping_neg()),
            (UnaryOp::Neg, Term::Float(value)) => Term::Float(-value),
            (UnaryOp::Neg, Term::Vector(lanes)) => {
                Term::Vector(lanes.iter().map(|lane| -lane).collect())
            }
            (UnaryOp::Not, Term::Bool(value)) => Term::Bool(!value),
            (UnaryOp::BitNot, Term::Int(value)) => Term::Int(!value),
            (_, other) => {
                return Err(format!(
                    "`{}` does not apply to `{}`",
                    op.symbol(),
                    other.type_name(self.view)
                ));
            }
        })
    }

    /// Evaluates `right` only if the operator needs it.
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: Term,
        right: impl FnOnce(&mut Self) -> Answer<Term>,
    ) -> Answer<Term> {
        let left = self.plain(left)?;
        match op {
            BinaryOp::Coalesce => {
                return if let Term::None = left { right(self) } else { Ok(left) };
            }
            BinaryOp::And | BinaryOp::Or => {
                let decides = self.truth(left.clone())? == (op == BinaryOp::Or);
                let last = if decides { left } else { right(self)? };
                return self.truth(last).map(Term::Bool);
            }
            _ => {}
        }
        let right = right(self).and_then(|right| self.plain(right))?;
        let outcome = match op {
            BinaryOp::Eq | BinaryOp::Ne => {
                self.equal(&left, &right).map(|equal| Ok(Term::Bool(equal == (op == BinaryOp::Eq))))
            }
            BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => {
                let holds = |order| match order {
                    Ordering::Less => matches!(op, BinaryOp::Lt | BinaryOp::Le),
                    Ordering::Equal => matches!(op, BinaryOp::Le | BinaryOp::Ge),
                    Ordering::Greater => matches!(op, BinaryOp::Gt | BinaryOp::Ge),
                };
                order(&left, &right).map(|order| Ok(Term::Bool(order.is_some_and(holds))))
            }
            _ => arithmetic(op, &left, &right),
        };
        outcome.unwrap_or_else(|| {
            let [left, right] = [left, right].map(|term| term.type_name(self.view));
            Err(format!("`{}` does not apply to `{left}` and `{right}`", op.symbol()))
        })
    }

    /// Whether two [plain](Self::plain) terms are equal, if they can be compared.
    pub(super) fn equal(&mut self, left: &Term, right: &Term) -> Option<bool> {
        Some(match (left, right) {
            (Term::None, other) | (other, Term::None) => matches!(other, Term::None),
            (Term::Bool(a), Term::Bool(b)) => a == b,
            (Term::Word(a), Term::Word(b)) => a == b,
            (Term::Vector(a), Term::Vector(b)) => a == b,
            (Term::Stored(a), Term::Stored(b)) => return self.same_content(a, b),
            (Term::Stored(array), Term::List(items)) | (Term::List(items), Term::Stored(array)) => {
                let words = self.words_for(array.ty, Term::List(items.clone())).ok()?;
                return self.same_content(array, &Value::new(array.ty, words));
            }
            _ => order(left, right)? == Some(Ordering::Equal),
        })
    }

    fn same_content(&mut self, a: &Value, b: &Value) -> Option<bool> {
        if let (Type::Object(_), Type::Object(_)) =
            (self.view.declared(a.ty), self.view.declared(b.ty))
        {
            return self.view.stop.same(a.word(), b.word()).ok();
        }
        self.view.stop.equal(Some(a.ty).filter(|&ty| ty == b.ty)?, &a.words, &b.words).ok()
    }
}

fn float(term: &Term) -> Option<f64> {
    match *term {
        Term::Int(value) => Some(value as f64),
        Term::Float(value) => Some(value),
        _ => None,
    }
}

/// How two terms are ordered, if their types have an order. NaN is in none.
fn order(left: &Term, right: &Term) -> Option<Option<Ordering>> {
    Some(match (left, right) {
        (Term::Int(a), Term::Int(b)) => a.partial_cmp(b),
        (Term::String(a), Term::String(b)) => a.partial_cmp(b),
        _ => float(left)?.partial_cmp(&float(right)?),
    })
}

fn arithmetic(op: BinaryOp, left: &Term, right: &Term) -> Option<Answer<Term>> {
    let (on_ints, on_floats) = match op {
        BinaryOp::Add => (Op::Add, Some(Op::FAdd)),
        BinaryOp::Sub => (Op::Sub, Some(Op::FSub)),
        BinaryOp::Mul => (Op::Mul, Some(Op::FMul)),
        BinaryOp::Div => (Op::Div, Some(Op::FDiv)),
        BinaryOp::Rem => (Op::Rem, Some(Op::FRem)),
        BinaryOp::Shl => (Op::Shl, None),
        BinaryOp::Shr => (Op::Shr, None),
        BinaryOp::UShr => (Op::Ushr, None),
        BinaryOp::BitAnd => (Op::And, None),
        BinaryOp::BitXor => (Op::Xor, None),
        BinaryOp::BitOr => (Op::Or, None),
        _ => return None,
    };
    let on_floats = on_floats.and_then(scalar::float_binary);
    let by_lane = |a: &[f32], b: &[f32]| {
        let apply = on_floats.filter(|_| a.len() == b.len())?;
        Some(Term::Vector(
            a.iter().zip(b).map(|(&a, &b)| apply(a.into(), b.into()) as f32).collect(),
        ))
    };
    Some(Ok(match (left, right) {
        (&Term::Int(a), &Term::Int(b)) => {
            return Some(
                scalar::int_binary(on_ints, a, b)?.map(Term::Int).map_err(|why| why.to_string()),
            );
        }
        (Term::String(a), Term::String(b)) if op == BinaryOp::Add => {
            Term::String(format!("{a}{b}"))
        }
        (Term::Vector(a), Term::Vector(b)) => by_lane(a, b)?,
        (Term::Vector(a), b) => by_lane(a, &vec![float(b)? as f32; a.len()])?,
        (a, Term::Vector(b)) => by_lane(&vec![float(a)? as f32; b.len()], b)?,
        _ => Term::Float(on_floats?(float(left)?, float(right)?)),
    }))
}
