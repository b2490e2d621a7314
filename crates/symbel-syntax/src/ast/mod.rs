//! The syntax tree: plain owned structs and enums, each with the span of its source.
//!
//! - **Depth is bounded.** Operator, `else if`, `?:` and postfix chains are one node with a list, and
//!   the parser refuses nesting past [`MAX_NESTING`](crate::MAX_NESTING), so a pass may recurse on the tree.
//!   One level can still hold some fifteen nodes, so such a pass must be ready to grow its stack.
//! - **Broken code stays in the tree**, as an `Error` node or a [missing](Name::is_missing) name. Each of
//!   these comes with a diagnostic from the parser, so later passes should stay silent about them.
//! - **Names are not resolved.** `goblin.name`, `Shape.Dot` and `point.x` are all a name with a member
//!   suffix; `int`, `string` and `map` are ordinary names.

mod expr;
mod item;
mod stmt;
mod ty;

pub use expr::*;
pub use item::*;
pub use smol_str::SmolStr;
pub use stmt::*;
pub use ty::*;

use crate::Span;

/// A name as written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// The letters; empty if the name is missing.
    pub text: SmolStr,
    /// Where it stands, or should have stood.
    pub span: Span,
}

impl Name {
    /// The letters.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether the source lacks a name here, as after the dot of `a.`.
    pub fn is_missing(&self) -> bool {
        self.text.is_empty()
    }
}

/// A name that may be qualified by an import: `Type` or `goblin.Type`.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The part before the dot.
    pub qualifier: Option<Name>,
    /// The last part.
    pub name: Name,
}

impl Path {
    /// The span of both parts.
    pub fn span(&self) -> Span {
        self.qualifier
            .as_ref()
            .map_or(self.name.span, |qualifier| qualifier.span.to(self.name.span))
    }
}
