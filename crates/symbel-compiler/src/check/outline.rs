//! The statements of a body as they were written, by which a save finds a place again after an edit.

use symbel_syntax::Span;
use symbel_syntax::ast::{Block, Stmt, StmtKind};

use super::with_stack;
use crate::hir::Line;

/// The lines of a body.
pub(super) fn of_block(block: &Block) -> Vec<Line> {
    let mut outline = Outline::new(block.span);
    block.stmts.iter().for_each(|statement| outline.statement(statement, 0));
    outline.0
}

/// The lines of a body that is one expression.
pub(super) fn of_expression(span: Span) -> Vec<Line> {
    let mut outline = Outline::new(span);
    outline.line(span, span.end, 0);
    outline.0
}

struct Outline(Vec<Line>);

impl Outline {
    fn new(span: Span) -> Outline {
        Outline(vec![Line { span, head_end: span.start, parent: 0 }])
    }

    fn line(&mut self, span: Span, head_end: u32, parent: u32) -> u32 {
        self.0.push(Line { span, head_end, parent });
        self.0.len() as u32 - 1
    }

    /// Adds a line that starts at `start` and holds `body`. Braces around that make no difference.
    fn around(&mut self, start: u32, body: &Stmt, end: u32, parent: u32) {
        let line = self.line(Span::new(start, end), body.span.start, parent);
        match &body.kind {
            StmtKind::Block(block) => block.stmts.iter().for_each(|it| self.statement(it, line)),
            _ => self.statement(body, line),
        }
    }

    fn statement(&mut self, statement: &Stmt, parent: u32) {
        let span @ Span { start, end } = statement.span;
        with_stack(|| match &statement.kind {
            StmtKind::Block(_) => self.around(start, statement, end, parent),
            StmtKind::While { body, .. }
            | StmtKind::DoWhile { body, .. }
            | StmtKind::Defer(body) => self.around(start, body, end, parent),
            StmtKind::For(it) => self.around(start, &it.body, end, parent),
            StmtKind::ForIn(it) => self.around(start, &it.body, end, parent),
            // Each arm is a line of its own, so that one can be added without changing the others.
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    self.around(
                        arm.condition.value.span.start,
                        &arm.body,
                        arm.body.span.end,
                        parent,
                    );
                }
                if let Some(body) = otherwise {
                    self.around(body.span.start, body, end, parent);
                }
            }
            StmtKind::Select(select) => {
                let line = self.line(span, select.subject.span.end, parent);
                for case in &select.cases {
                    let start =
                        case.labels.first().map_or(case.body.span, |label| label.span).start;
                    self.around(start, &case.body, case.body.span.end, line);
                }
                if let Some(body) = &select.otherwise {
                    self.around(body.span.start, body, body.span.end, line);
                }
            }
            _ => _ = self.line(span, end, parent),
        });
    }
}
