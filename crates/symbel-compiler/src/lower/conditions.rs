//! Expressions of type `bool`, as jumps or as values.

use symbel_bytecode::{BlockId, Kind, Native, Op, Operand, Type, TypeId};

use super::body::Body;
use super::deeper;
use crate::hir::{Comparison, ExprId, ExprKind, Ty};

/// The most leaves that `==` compares without the library.
const INLINE_EQUALITY: usize = 16;

const FALSE: Operand = Operand::Int(0);

impl Body<'_, '_> {
    /// Goes on in a new block if the condition holds, and else to `otherwise`.
    pub(super) fn proceed_if(&mut self, condition: ExprId, otherwise: BlockId) {
        let next = self.code.block();
        self.branch(condition, next, otherwise);
        self.code.enter(next);
    }

    pub(super) fn branch(&mut self, condition: ExprId, yes: BlockId, no: BlockId) {
        deeper(|| match &self.program[condition].kind {
            ExprKind::Not(inner) => self.branch(*inner, no, yes),
            ExprKind::And(terms) => {
                terms.iter().for_each(|&term| self.proceed_if(term, no));
                self.code.jump(yes);
            }
            ExprKind::Or(terms) => {
                for &term in terms {
                    let next = self.code.block();
                    self.branch(term, yes, next);
                    self.code.enter(next);
                }
                self.code.jump(no);
            }
            ExprKind::IsNone(optional) => {
                let presence = self.presence(*optional);
                self.branch_on_presence(presence, no, yes);
            }
            ExprKind::Bind(local, optional) => {
                let (value, found) = (self.expr(*optional), self.code.block());
                self.branch_on_presence(value[0], found, no);
                self.code.enter(found);
                let ty = self.type_of(*local);
                let content = &value[value.len() - self.unit.types.leaves(ty).len()..];
                let content = self.narrow(ty, content);
                self.declare(*local, &content);
                self.code.jump(yes);
            }
            _ => {
                let value = self.scalar(condition);
                self.code.branch(value, yes, no);
            }
        });
    }

    fn branch_on_presence(&mut self, presence: Operand, some: BlockId, none: BlockId) {
        if self.code.function.kind_of(presence) == Some(Kind::Int) {
            self.code.branch(presence, some, none);
        } else {
            let absent = self.is_absent(presence);
            self.code.branch(absent, none, some);
        }
    }

    fn is_absent(&mut self, presence: Operand) -> Operand {
        match self.code.function.kind_of(presence) {
            Some(Kind::Int) => self.test(Op::Eq, [presence, FALSE]),
            Some(Kind::Nullable(_)) => self.test(Op::Same, [presence, Operand::Null]),
            known => Operand::Int(known.is_none().into()),
        }
    }

    /// Emits a comparison.
    fn test(&mut self, op: Op, args: [Operand; 2]) -> Operand {
        if let Some(frame) = &mut self.frame
            && args.iter().any(|arg| arg.reg().is_some())
        {
            frame.note_value(self.code.next_register(), TypeId::BOOL);
        }
        self.code.int(op, &args)
    }

    /// The value of one of the expressions that this module knows.
    pub(super) fn truth(&mut self, id: ExprId) -> Operand {
        let expr = &self.program[id];
        match expr.kind {
            ExprKind::IsNone(optional) => {
                let presence = self.presence(optional);
                self.is_absent(presence)
            }
            ExprKind::IsVariant(value, variant) => {
                let tag = self.variant_of(value);
                self.test(Op::Eq, [tag, Operand::Int(variant.into())])
            }
            ExprKind::Not(inner) => {
                let value = self.scalar(inner);
                self.test(Op::Eq, [value, FALSE])
            }
            ExprKind::Compare(comparison, a, b) => {
                let args = [self.scalar(a), self.scalar(b)];
                self.at(expr.span);
                self.compare(comparison, self.program[a].ty, args)
            }
            ExprKind::Equal(a, b) => {
                let (ty, leaves) = (self.type_at(a), self.exprs(&[a, b]));
                self.at(expr.span);
                self.equal(ty, &leaves)
            }
            _ => {
                let result = self.fresh(TypeId::BOOL)[0];
                let [yes, no, done] = [(); 3].map(|()| self.code.block());
                self.branch(id, yes, no);
                for (block, value) in [(yes, 1), (no, 0)] {
                    self.code.enter(block);
                    self.code.copy(result, Operand::Int(value));
                    self.code.jump(done);
                }
                self.code.enter(done);
                result.into()
            }
        }
    }

    fn compare(&mut self, comparison: Comparison, ty: Ty, mut args: [Operand; 2]) -> Operand {
        if ty == Ty::STRING {
            let order =
                self.native(Native::StringCompare, &[TypeId::STRING; 2], &[TypeId::INT], &args);
            args = [order[0], Operand::Int(0)];
        }
        if matches!(comparison, Comparison::Gt | Comparison::Ge) {
            args.reverse();
        }
        let op = match (matches!(comparison, Comparison::Lt | Comparison::Gt), ty == Ty::FLOAT) {
            (true, false) => Op::Lt,
            (false, false) => Op::Le,
            (true, true) => Op::FLt,
            (false, true) => Op::FLe,
        };
        self.test(op, args)
    }

    /// Compares the two halves of `leaves`. What a value does not use is zero, so tags need no care.
    fn equal(&mut self, ty: TypeId, leaves: &[Operand]) -> Operand {
        let kinds = self.unit.types.leaves(ty).to_vec();
        let tests: Option<Vec<_>> = kinds.into_iter().map(|kind| self.leaf_test(kind)).collect();
        let Some(tests) = tests.filter(|tests| tests.len() <= INLINE_EQUALITY) else {
            return self.native(Native::Equals, &[ty, ty], &[TypeId::BOOL], leaves)[0];
        };
        let (a, b) = leaves.split_at(tests.len());
        let mut all = None;
        for (op, (&a, &b)) in tests.into_iter().zip(a.iter().zip(b)) {
            let same = match op {
                Op::CallImport { .. } => self.produce(op, &[TypeId::BOOL], &[a, b])[0],
                _ => self.test(op, [a, b]),
            };
            all = Some(all.map_or(same, |all| self.test(Op::And, [all, same])));
        }
        all.expect("every value has a leaf")
    }

    /// The operation that compares two leaves, unless that takes a walk.
    fn leaf_test(&mut self, kind: Kind) -> Option<Op> {
        match kind {
            Kind::Int => Some(Op::Eq),
            Kind::Float => Some(Op::FEq),
            Kind::Vec2 | Kind::Vec3 | Kind::Vec4 => Some(Op::VEq),
            Kind::STRING => {
                Some(self.unit.native(Native::StringEquals, &[TypeId::STRING; 2], &[TypeId::BOOL]))
            }
            Kind::Ref(ty) | Kind::Nullable(ty) => {
                let ty = &self.unit.types.table()[ty.index()];
                matches!(ty, Type::Object(_) | Type::Interface(_) | Type::Graph(_))
                    .then_some(Op::Same)
            }
        }
    }
}
