//! The kind, heading and doc of whatever a name stands for.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;
use symbel_bytecode::Native;
use symbel_compiler::hir::Ty;
use symbel_compiler::{BUILT_INS, Referent};
use symbel_syntax::Span;

use crate::workspace::{Description, Kind, Program, split_path};

/// Describes `name`, which has the type `ty` where it stands.
pub fn describe<'p>(
    program: &'p Program,
    name: &str,
    referent: Referent,
    ty: Ty,
) -> Cow<'p, Description> {
    let ty = program.type_name(ty);
    let typed = |kind| Description::new(kind, format!("{} {name}", ty.unwrap_or("var")));
    Cow::Owned(match referent {
        Referent::Declared(file, span) => {
            match (program.source(file).declarations().at(span), ty) {
                (Some(declared), Some(ty)) if declared.is_inferred => {
                    let heading = declared.description.heading.replacen(' ', &format!(" {ty} "), 1);
                    Description { heading, ..declared.description.clone() }
                }
                (Some(declared), _) => return Cow::Borrowed(&declared.description),
                // `State` is declared by the compiler.
                (None, _) if span.is_empty() => Description::new(Kind::Set, format!("set {name}")),
                (None, _) => typed(Kind::Local),
            }
        }
        Referent::Module(file) => Description {
            doc: format!("The file `{}`.", split_path(&program.source(file).path).1),
            ..Description::new(Kind::Module, format!("import {name}"))
        },
        Referent::Row(row) => return Cow::Borrowed(&ROWS[row]),
        Referent::Type => Description::new(Kind::BuiltInType, name.to_owned()),
        Referent::Property => typed(Kind::Field),
    })
}

/// The parts of a heading that are separated by commas in its first parentheses.
pub fn parameters(heading: &str) -> Option<Vec<Span>> {
    let open = heading.find('(')? + 1;
    let (mut spans, mut start, mut depth) = (Vec::new(), open, 0_u32);
    for (at, byte) in heading.bytes().enumerate().skip(open) {
        match byte {
            b',' | b')' if depth == 0 => {
                spans.extend((at > start).then(|| Span::new(start as u32, at as u32)));
                if byte == b')' {
                    break;
                }
                start = at + ", ".len();
            }
            b'(' | b'<' => depth += 1,
            b')' | b'>' if !heading[..at].ends_with('-') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Some(spans)
}

static ROWS: LazyLock<HashMap<&str, Description>> = LazyLock::new(|| {
    let natives =
        Native::ALL.iter().map(|it| it.info()).map(|it| (it.name, it.signature(), it.doc));
    let built_ins = BUILT_INS.iter().map(|it| (it.name, it.signature.to_owned(), it.doc));
    let describe_row = |(name, heading, doc): (&'static str, String, &str)| {
        let params = parameters(&heading);
        let kind = match (name.contains('.'), params.is_some()) {
            (true, true) => Kind::Method,
            (true, false) => Kind::Field,
            (false, true) => Kind::Function,
            (false, false) => Kind::Constant,
        };
        (name, Description { kind, heading, params, doc: doc.trim().to_owned() })
    };
    built_ins.chain(natives).map(describe_row).collect()
});
