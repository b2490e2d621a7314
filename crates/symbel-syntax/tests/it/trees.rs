//! The shape of the tree, above all where the grammar is close to ambiguous.

use symbel_syntax::ast::*;
use symbel_syntax::parse;

use crate::parse_cleanly;

fn body(file: &File) -> &[Stmt] {
    let ItemKind::Function(Function { body: Some(body), .. }) = &file.items[0].kind else {
        panic!("{file:?}")
    };
    &body.stmts
}

fn stmt(text: &str) -> StmtKind {
    body(&parse_cleanly(&format!("main() {{ {text} }}")).file)[0].kind.clone()
}

fn expr(text: &str) -> Expr {
    let StmtKind::Return(Some(expr)) = stmt(&format!("return {text};")) else { panic!() };
    expr
}

fn join<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

fn type_shape(ty: &Type) -> String {
    match &ty.kind {
        TypeKind::Named(named) if named.args.is_empty() => named.path.name.text.to_string(),
        TypeKind::Named(named) => {
            format!("{}<{}>", named.path.name.text, join(&named.args, ", ", type_shape))
        }
        TypeKind::Array(inner) => format!("array({})", type_shape(inner)),
        TypeKind::Optional(inner) => format!("optional({})", type_shape(inner)),
        TypeKind::Function(f) => {
            format!(
                "fn({}; {})",
                join(&f.params, ", ", type_shape),
                join(f.result.as_slice(), "", type_shape)
            )
        }
        other => format!("{other:?}"),
    }
}

/// An expression with every operator node in parentheses.
fn shape(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Name(name) => name.to_string(),
        ExprKind::Int(value) => value.to_string(),
        ExprKind::Paren(inner) => shape(inner),
        ExprKind::Unary { op, operand } => format!("({}{})", op.symbol(), shape(operand)),
        ExprKind::Binary { first, rest } => {
            format!(
                "({} {})",
                shape(first),
                join(rest, " ", |r| format!("{} {}", r.op.symbol(), shape(&r.operand)))
            )
        }
        ExprKind::Cast { value, ty } => format!("({} as {})", shape(value), type_shape(ty)),
        ExprKind::Conditional { arms, otherwise } => {
            format!(
                "({} : {})",
                join(arms, " : ", |(a, b)| format!("{} ? {}", shape(a), shape(b))),
                shape(otherwise)
            )
        }
        ExprKind::Postfix { base, suffixes } => {
            let suffixes = join(suffixes, "", |suffix| match &suffix.kind {
                SuffixKind::Member(name) => format!(".{}", name.text),
                SuffixKind::OptionalMember(name) => format!("?.{}", name.text),
                SuffixKind::Call(args) => format!("({})", join(args, ", ", shape)),
                SuffixKind::Index(index) => format!("[{}]", shape(index)),
                SuffixKind::Unwrap => "!".into(),
            });
            shape(base) + &suffixes
        }
        ExprKind::Record(record) => {
            let fields =
                join(&record.fields, ", ", |f| format!("{}: {}", f.name.text, shape(&f.value)));
            format!("{}{{{fields}}}", type_shape(&record.ty))
        }
        ExprKind::Map(entries) => {
            format!("[{}]", join(entries, ", ", |(k, v)| format!("{} => {}", shape(k), shape(v))))
        }
        ExprKind::Range { start, end } => format!("({}..{})", shape(start), shape(end)),
        ExprKind::Spawn(operand) => format!("(spawn {})", shape(operand)),
        ExprKind::Binding(name) => format!("var {}", name.text),
        ExprKind::Interpolation(pieces) => join(pieces, " ", |piece| match piece {
            Piece::Text(text) => format!("{text:?}"),
            Piece::Hole { value, spec: None } => shape(value),
            Piece::Hole { value, spec: Some(FormatSpec { align, zero, width, precision, .. }) } => {
                format!("{}:{align:?},{zero},{width:?},{precision:?}", shape(value))
            }
        }),
        other => format!("{other:?}"),
    }
}

#[track_caller]
fn assert_shapes(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(shape(&expr(text)), *expected, "{text}");
    }
}

#[test]
fn operators_group_by_precedence_into_flat_chains() {
    assert_shapes(&[
        ("a + b - c * d / e + f", "(a + b - (c * d / e) + f)"),
        (
            "a || b && c == d < e ?? f | g ^ h & i << j + k * -l as T",
            "(a || (b && (c == (d < (e ?? (f | (g ^ (h & (i << (j + (k * ((-l) as T))))))))))))",
        ),
        ("a * b + c < d || e", "((((a * b) + c) < d) || e)"),
        ("a >> b >>> c > d >= e", "((a >> b >>> c) > d >= e)"),
        ("a ? b : c ? d ? e : f : g", "(a ? b : c ? (d ? e : f) : g)"),
        ("-a.b(c)[d]!", "(-a.b(c)[d]!)"),
        ("spawn f(x) == j", "((spawn f(x)) == j)"),
    ]);
}

#[test]
fn signs_with_two_meanings() {
    assert_shapes(&[
        ("x! != y!", "(x! != y!)"),
        ("x!=y", "(x != y)"),
        ("a?.b ? c!.d : e", "(a?.b ? c!.d : e)"),
        ("a as T ? b : c", "((a as T) ? b : c)"),
        ("a as T ?? b", "((a as T) ?? b)"),
        ("f(a < b, c > d)", "f((a < b), (c > d))"),
        ("f(a < b, c > (d))", "f((a < b), (c > d))"),
        ("a < b >> c", "(a < (b >> c))"),
        ("Stack<map<int, T?[]>>{}.top", "Stack<map<int, array(optional(T))>>{}.top"),
        ("a < Point{x, y: 2}.x", "(a < Point{x: x, y: 2}.x)"),
        ("[a ? b : c : d ? e : f]", "[(a ? b : c) => (d ? e : f)]"),
    ]);
}

#[test]
fn literals_are_decoded() {
    assert_shapes(&[
        ("1_000", "1000"),
        ("0xffff_ffff_ffff_ffff", "-1"),
        ("0x1e-1", "(30 - 1)"),
        ("0b101", "5"),
        ("-9223372036854775808", "-9223372036854775808"),
        ("2.5e-1", "Float(0.25)"),
        ("'é'", "233"),
        (r#""a\n\"\u{e9}""#, r#"String("a\n\"é")"#),
        ("#Éclair", r#"Word("éclair")"#),
        ("#in", r#"Word("in")"#),
        (r#"#"Pick Up""#, r#"Word("pick up")"#),
        ("ifé", "ifé"),
        (r#"$"{{{a}}} \u{41}{m["}"]}""#, r#""{" a "} A" m[String("}")]"#),
        (r#"$"{x:>08.2}{y:.0}""#, "x:Some(Right),true,Some(8),Some(2) y:None,false,None,Some(0)"),
    ]);
}

#[test]
fn strings_of_several_lines_lose_their_margin() {
    assert_shapes(&[
        ("\"\"\"\n    a\n\n      b\n  \"\"\"", r#"String("a\n\n  b")"#),
        ("\"\"\"\r\n\ta\r\n\t\\tb\r\n\t\"\"\"", r#"String("a\n\tb")"#),
        ("\"\"\"a\n  \"b\"\"\"\"", r#"String("a\n  \"b\"")"#),
        ("\"\"\"\n\"\"\"", r#"String("")"#),
        ("\"\"\"\n  a\n\n  \"\"\"", r#"String("a\n")"#),
        ("$\"\"\"\n  {a}  b\n    c\n  \"\"\"", r#"a "  b\n  c""#),
    ]);
}

#[test]
fn declarations_are_told_from_expressions() {
    for (text, expected) in [
        ("T? x;", "optional(T)"),
        ("T?? x = a ? b : c;", "optional(T)"),
        ("a.T[]? x;", "optional(array(T))"),
        ("map<a, b<c>> x, y;", "map<a, b<c>>"),
        ("(fn() -> int)[] x;", "array(fn(; int))"),
        ("fn(int) -> int[] x;", "fn(int; array(int))"),
        ("const text text = t;", "text"),
    ] {
        let StmtKind::Var(decl) = stmt(text) else { panic!("{text}") };
        assert_eq!(type_shape(&decl.ty.unwrap()), expected);
    }
    for text in ["a[i] = b;", "next = 1;", "push >>= 1;", "(a).b = c;", "pop.x = 1;"] {
        assert!(matches!(stmt(text), StmtKind::Assign(_)), "{text}");
    }
    for text in ["next(a);", "push(a);", "pop();", "spawn S;"] {
        assert!(matches!(stmt(text), StmtKind::Expr(_)), "{text}");
    }
}

#[test]
fn push_is_split_into_its_parts() {
    let StmtKind::Push(push) = stmt("push State.S(F{}) then T;") else { panic!() };
    assert_eq!(
        [&push.target, &push.frame.unwrap(), &push.then.unwrap()].map(shape),
        ["State.S", "F{}", "T"]
    );
    assert_eq!(push.target.span.range().len(), "State.S".len());
    let StmtKind::Push(push) = stmt("push S on on;") else { panic!() };
    assert_eq!([&push.target, &push.on.unwrap()].map(shape), ["S", "on"]);
}

#[test]
fn cases_take_ranges_patterns_and_conditionals() {
    let StmtKind::Select(select) =
        stmt("select (x) { 1..n + 1, a ? b : c: f(); S.R(var w, _): ; } else ;")
    else {
        panic!()
    };
    let labels = join(&select.cases, "; ", |case| join(&case.labels, ", ", shape));
    assert_eq!(labels, "(1..(n + 1)), (a ? b : c); S.R(var w, _)");
    assert!(select.otherwise.is_some());
}

#[test]
fn attributes_reach_their_declaration() {
    let parsed =
        parse_cleanly("/// One.\r\n///  Two.\n//// No.\n@was(a) @was(b) private int c;\nint d;");
    let [first, second] = &parsed.file.items[..] else { panic!() };
    assert_eq!(first.attributes.doc.as_deref(), Some("One.\n Two."));
    assert_eq!(join(&first.attributes.was, " ", |name| name.text.to_string()), "a b");
    assert!(first.attributes.private.is_some());
    assert_eq!(second.attributes, Attributes::default());
}

#[test]
fn unfinished_code_stays_in_the_tree() {
    for (line, expected) in
        [("a.", "a."), ("a.b?.", "a.b?."), ("f(1, a.", "f(1, a.)"), ("f(g(", "f(g(Error))")]
    {
        for next_line in ["var x = 1;", "int x = 1;", "return;"] {
            // A name may go on from these: `a.int x` declares a variable.
            if matches!(line, "a." | "f(g(") && next_line.starts_with("int") {
                continue;
            }
            let parsed = parse(&format!("main() {{\n    {line}\n    {next_line}\n}}"));
            let [Stmt { kind: StmtKind::Expr(expr), .. }, _] = body(&parsed.file) else {
                panic!("{parsed:#?}")
            };
            assert_eq!(shape(expr), expected);
            assert_eq!(parsed.errors.len(), 1, "{:?}", parsed.errors);
        }
    }
}
