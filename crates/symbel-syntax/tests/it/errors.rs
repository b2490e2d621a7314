//! Error messages, exactly as their reader sees them.

use crate::report;

/// Snapshots the report for each source, which should hold one mistake unless it is about several.
fn snapshot(name: &str, sources: impl IntoIterator<Item = String>) {
    let reports: Vec<_> = sources.into_iter().map(|text| report(&text)).collect();
    assert!(reports.iter().all(|report| !report.is_empty()), "{reports:#?}");
    insta::assert_snapshot!(name, reports.join("\n────────\n"));
}

fn statements(name: &str, lines: &[&str]) {
    snapshot(name, lines.iter().map(|line| format!("main() {{\n    {line}\n    done();\n}}\n")));
}

fn files(name: &str, sources: &[&str]) {
    snapshot(name, sources.iter().map(|text| format!("{text}\n")));
}

#[test]
fn literals() {
    statements(
        "literals",
        &[
            "out \"hello, end;",
            "out \"\"\"hello;",
            "/* note",
            "out 'hello';",
            "out 'a;",
            r#"out "C:\games";"#,
            r#"out "\u{d800}";"#,
            "out 9223372036854775808;",
            "out 1.5f;",
            "out .5;",
            "out “hello”;",
            "# a comment",
            "out $\"hp {hp\";",
            "out $\"hp {hp};",
            "out $\"hp {}\";",
            "out $\"hp }\";",
            "out $\"{hp:x}\";",
            "out $\"{a ? 1 : 2}\";",
        ],
    );
}

#[test]
fn expressions() {
    statements(
        "expressions",
        &[
            "var x = 1 +;",
            "f(1, 2;",
            "f(1 2);",
            "f(1));",
            "f(i++);",
            "f(size: 2);",
            "a = b = 1;",
            "out a === b;",
            "out items[1..3];",
            "var p = Point{x = 1};",
            "var p = Point{1, 2};",
            "int[] a = {1, 2};",
            "out first<int>(items);",
            "out actor as Goblin?.hp;",
            "items.map(x => x + 1);",
            "var f = fn(x) => { return x; };",
        ],
    );
}

#[test]
fn statement_forms() {
    statements(
        "statements",
        &[
            "int x = 1",
            "use(key)",
            "out \"hp\" hp;",
            "if (hp = 0) die();",
            "if hp == 0 { die(); }",
            "if (alive { act(); }",
            "if (a) int x = 1;",
            "if (a) f(); g(); else h();",
            "hp == 0;",
            "door.close;",
            "a ? f() : g();",
            "int class = 1;",
            "int scores[10];",
            "for (x in items) f(x);",
            "for (int x : items) f(x);",
            "for (var i in 0..=9) f(i);",
            "if (a) select (b) { 1: f(); } else g();",
            "select (b) { 1: f(); break; }",
            "select (b) { 1: f(); else g(); }",
            "int twice(int n) { return n * 2; }",
            "push S(a, b);",
            "push S then T on j;",
        ],
    );
}

#[test]
fn other_languages() {
    statements(
        "foreign_statements",
        &[
            "switch (x) { case 1: f(); break; }",
            "select (x) { case 1: f(); }",
            "let mut x = 1;",
            "let x: int = 1;",
            "foreach (var x in items) { f(x); }",
            "if (a) { f(); } elif (b) { g(); }",
            "if (a and b) f();",
            "var g = new Goblin();",
        ],
    );
    files(
        "foreign_declarations",
        &[
            "function greet(who) { }",
            "fn twice(int n) -> int { return n * 2; }",
            "twice(n: int) { }",
            "class Goblin { public int hp; }",
            "class Goblin extends Actor { }",
            "import \"goblin.sy\";",
        ],
    );
}

#[test]
fn declarations() {
    files(
        "declarations",
        &[
            "out \"hello\";",
            "main();",
            "extern int roll() { return 4; }",
            "extern int score;",
            "void x;",
            "@old(hp) int health;",
            "struct Point { x = 1; }",
            "symbol Verb Take { label: \"Take\"; }",
            "enum Key { Up = 1 }",
            "enum Key { Up, Down, int code() { return 1; } }",
            "main() { }\n}",
            "main() {\n    if (a) {\n        f();\n    g();\n}\n\nint other() { return 1; }",
            "class A {\n    int x;\nclass B { }",
        ],
    );
}

#[test]
fn several_in_one_run() {
    files(
        "several",
        &[
            "int a = 1\nstruct P { int x int y; }\nmain() {\n    f(1,, 2);\n    out a\n    if (a = 2) { g(; }\n}",
        ],
    );
}
