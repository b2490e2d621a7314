//! Spreads a program's declarations over files, and adds the helpers that they name.

use super::{Generator, list};

/// The path of the entry file.
pub const ENTRY: &str = "main.sy";

pub struct File {
    pub path: &'static str,
    pub text: String,
}

/// Each is declared if the program, or a helper before it, has the text beside it.
const HELPERS: &[(&str, &str)] = &[
    (
        "item(",
        "T item<T>(T[] items, int index, T otherwise) {
        return items.len == 0 ? otherwise : items[mod(index, items.len)]; }",
    ),
    (
        "Box<",
        "class Box<T> { T held; T swap(T other) { var old = held; held = other; return old; } }",
    ),
    (
        "Pile",
        "enum Pile<T> { One(T item), More(T item, Pile<T> rest);
        T bottom() { select (this) { Pile.One(var last): return last;
        Pile.More(_, var below): return below.bottom(); } } }",
    ),
    (
        "unwind(",
        "int unwind(int n, fn(int) -> int step) {
        return n <= 0 ? 0 : step(n) + unwind(n - 1, step) * 3; }",
    ),
    ("TABLE", "const TABLE = [3, -1, 0, 7];"),
    ("half(", "int? half(int n) { if (n < 0 || n % 2 != 0) return none; return n / 2; }"),
    (
        "twice(",
        "int twice(fn(int) -> int step, int n) { for (var i in 0..2) n = step(n); return n; }",
    ),
    (
        "tree(",
        "int grown; int tree(int n) { if (n < 2) return n; grown++; return tree(n - 1) * grown + tree(n - 2); }",
    ),
    (
        "grow(",
        "int[] grow(int n) { if (n <= 0) return [n]; var items = grow(n - 1); items.push(n); return items; }",
    ),
    ("triple", "int triple(int n) { return n * 3; }"),
    ("Actor", "interface Actor { int act(int by); }"),
    ("Idle", "state Idle { out state_time(), end; pop; }"),
    ("idle", "task int idle(int n) { defer out n; for (var i in 0..n % 4) yield; return n; }"),
    (
        "Link",
        "set Link { Kind to; Link? after; int[] costs = [1, 2]; }
        symbol Link First { to = Kind.K1; after = Link.First; }
        symbol Link { to = Kind.K0; after = Link.First; costs = [Kind.K1.id]; }",
    ),
    ("host_sum(", "extern int host_sum(int[] a);"),
];

impl Generator {
    pub(super) fn files(mut self) -> Vec<File> {
        let mut declarations = std::mem::take(&mut self.declarations);
        for (index, ty) in self.casts.iter().enumerate() {
            declarations.push(format!("{ty} as{index}({ty} value) {{ return value; }}"));
        }
        for (mention, helper) in HELPERS {
            if declarations.iter().any(|declaration| declaration.contains(mention)) {
                declarations.push((*helper).to_owned());
            }
        }

        let paths: &[_] =
            if self.one_in(6) { &[ENTRY, "parts/a.sy", "parts/b.sy"] } else { &[ENTRY] };
        let mut parts = vec![Vec::new(); paths.len()];
        for declaration in declarations {
            let is_for_host = ["main(", "task main(", "step", "test "]
                .iter()
                .any(|start| declaration.starts_with(start));
            parts[if is_for_host { 0 } else { self.rng.usize(..paths.len()) }].push(declaration);
        }
        let file = |(&path, mut part): (_, Vec<String>)| {
            if paths.len() > 1 {
                let imports = match path {
                    ENTRY => "import parts.*;",
                    "parts/a.sy" => "import main; import parts.b;",
                    _ => "import parts.a;\nimport main;",
                };
                part.insert(0, format!("{imports}\nprivate int hidden = {};", part.len()));
            }
            File { path, text: self.dress(&list(&part, String::clone, "\n")) }
        };
        paths.iter().zip(parts).map(file).collect()
    }

    /// Adds what changes nothing: comments, blank lines, tabs, CRLF, a `#!` line or a byte-order mark.
    fn dress(&mut self, code: &str) -> String {
        let mut text = self.pick(&["", "", "\u{feff}", "#!/usr/bin/env symbel\n"]).to_owned();
        let line_end = self.pick(&["\n", "\n", "\r\n"]);
        for line in code.lines() {
            text += line;
            if line.ends_with([';', '{', '}']) && self.one_in(8) {
                text += self.pick(&[" // a remark", " /* a remark */", "\n", "\t", "\n// é"]);
            }
            text += line_end;
        }
        text
    }
}
