//! Long, deep and runaway programs, each on a small stack. One that took quadratic time would not end
//! in any time that a test may take.

use symbel_compiler::{MemorySources, Options, check};

/// The first error, if any.
fn check_on_small_stack(sources: MemorySources) -> Option<String> {
    let run = move || {
        let errors = check(&sources, "main.sy", &Options::default()).err()?;
        Some(errors.items[0].message.clone())
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(run).unwrap().join().unwrap()
}

#[track_caller]
fn accepts(text: String) {
    assert_eq!(check_on_small_stack(MemorySources::new().with("main.sy", text)), None);
}

#[track_caller]
fn refuses(text: String, cause: &str) {
    let error = check_on_small_stack(MemorySources::new().with("main.sy", text));
    assert!(error.as_ref().is_some_and(|error| error.contains(cause)), "{error:?}");
}

/// `line` for each number below `count`, with `#` for that number and `@` for the next.
fn lines(count: usize, line: &str) -> String {
    (0..count)
        .map(|n| line.replace('#', &n.to_string()).replace('@', &(n + 1).to_string()) + "\n")
        .collect()
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn long_expressions() {
    accepts(format!("f(int n) {{ out n{}; }}", " + n".repeat(100_000)));
    accepts(format!("f(string s) {{ out s{}; }}", " + \"a\"".repeat(50_000)));
    accepts(format!("f(int? n) {{ out n{} ?? 0; }}", " ?? n".repeat(20_000)));
    accepts(format!("f(int? n) {{ out n != none{}; }}", " && n > 0".repeat(20_000)));
    accepts(format!("f(string s) {{ out s{}; }}", ".trim()".repeat(20_000)));
    accepts(format!("class A {{ A? a; }} f(A a) {{ out a.a{}; }}", "?.a".repeat(20_000)));
    accepts(format!("var items = [{}none, 0.5];", "1, ".repeat(100_000)));
}

#[test]
fn long_functions() {
    accepts(format!("f(int n) {{ {} {{ }} }}", lines(5_000, "if (n == #) out #; else")));
    accepts(format!("f(int n) {{ select (n) {{ {} }} }}", lines(5_000, "#: out #;")));
    let locals = lines(5_000, "int? a@ = a# + 1; if (a@ == 3) a@ = 4; while (a@ < 0) a@ = 0;");
    accepts(format!("f(int a0) {{ {locals} }}"));
}

#[test]
fn many_symbols() {
    let symbols = lines(20_000, "symbol Item I# { link = Item.I@; int n() { return #; } }");
    accepts(format!(
        "set Item {{ Item? link; var int uses; int n() {{ return 0; }} }} {symbols} symbol Item I20000 {{ }}"
    ));
}

#[test]
fn long_chains_of_declarations() {
    const N: usize = 10_000;
    accepts(lines(N, "const c# = c@ + 1;") + "const c10000 = 0;");
    accepts(lines(N, "var g# = g@;") + "var g10000 = random();");
    accepts(
        lines(N, "struct S# { S@ inner; }")
            + "struct S10000 { } const S0 S = S0{}; map<S0, int> keyed;",
    );
    accepts(lines(N, "class C# { var inner = C@{}; }") + "class C10000 { }");
    accepts(lines(N, "enum E# { More(E@ inner) }") + "enum E10000 { End, Again(E0 first) }");
    accepts(lines(N, "f#() { f@(); }") + "f10000() { }");
    refuses(lines(N, "var g# = g@;") + "var g10000 = g0;", "depends on itself");
    refuses(
        lines(N, "struct S# { S@ inner; }") + "struct S10000 { S0 first; } S0 s;",
        "contains itself",
    );

    let mut sources = MemorySources::new().with("main.sy", "import m0;").with("m10000.sy", "");
    (0..N).for_each(|n| {
        sources.insert(format!("m{n}.sy"), format!("import m{}; private int own;", n + 1))
    });
    assert_eq!(check_on_small_stack(sources), None);
}

#[test]
fn deep_nesting() {
    let in_function =
        |body: String| accepts(format!("T id<T>(T x) {{ return x; }} f(int? n) {{ {body} }}"));
    in_function(format!("out {};", nested("(1 + ", "1", ")", 200)));
    in_function(format!("out {};", nested("id(", "1", ")", 200)));
    in_function(format!("float{} a = {};", "[]".repeat(200), nested("[", "1", "]", 200)));
    in_function(format!("var a = {};", nested("fn() => ", "n", "", 200)));
    in_function(nested("if (n != none) {", "out n + 1;", "}", 200));
    in_function(nested("n = 1; while (n != 9) {", "n = 2;", "n = 3; }", 200));
}

#[test]
fn exponential_growth() {
    let pair = "struct Pair<A, B> { A a; B b; }";
    refuses(
        format!("{pair} f(int v0) {{ {} }}", lines(100, "var v@ = Pair{a: v#, b: v#};")),
        "made of more than",
    );
    refuses(lines(100, "struct S# { S@ a; S@ b; }") + "struct S100 { } S0 s;", "holds more than");
    refuses(
        format!("{pair} f<T>(T x) {{ f(Pair{{a: x, b: x}}); }} main() {{ f(1); }}"),
        "too many types",
    );
    refuses("f<T>(T x) { f([x]); f([1: x]); } main() { f(1); }".to_owned(), "too many types");
    refuses(
        lines(40, "f#<T>(T x) { f@([x]); f@([1: x]); }") + "f40<T>(T x) { } main() { f0(1); }",
        "too many types",
    );
    refuses("struct S<T> { S<T[]> inner; } S<int> s;".to_owned(), "too many types");
    accepts(lines(100, "const s@ = s# + s#;") + "const s0 = \"a\";");
    accepts(lines(100, "class C# { C@ a = C@{}; C@ b = C@{}; }") + "class C100 { }");
}

#[test]
fn many_errors() {
    refuses(lines(20_000, "int name# = nam#;"), "unknown name");
}
