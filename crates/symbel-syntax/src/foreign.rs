//! Advice for words that programmers bring from other languages.

/// What to write in place of `word`, if it is a keyword or type of another language.
///
/// These words are ordinary names in Symbel, so `null` or `let x = 1;` parses. The parser gives this
/// advice only for code that does not parse; the checker should give it when such a name is unknown.
pub fn foreign_word_help(word: &str) -> Option<&'static str> {
    Some(match word {
        "null" | "nil" | "NULL" | "nullptr" | "None" | "undefined" => "write `none`",
        "True" | "False" => "write `true` or `false`",
        "self" => "write `this`",
        "let" | "auto" | "local" | "val" | "mut" => {
            "declare a variable with `var`, as in `var n = 1;`"
        }
        "final" | "readonly" | "constexpr" => "declare a constant with `const`",
        "function" | "func" | "def" | "fun" => {
            "a function starts with its return type or its name: `int twice(int n) { ... }`"
        }
        "switch" | "match" => "write `select (value) { 1: ...; 2, 3: ...; } else ...`",
        "case" => "a case of `select` has no keyword: write `1: ...;`",
        "default" => "write `else ...` after the closing brace of the `select`",
        "elif" | "elseif" | "elsif" => "write `else if`",
        "foreach" => "write `for (var x in items)`",
        "loop" => "write `while (true)`",
        "and" => "write `&&`",
        "or" => "write `||`",
        "not" => "write `!`",
        "new" => "build a value with braces, as in `Goblin{hp: 10}`",
        "print" | "println" | "printf" | "puts" | "echo" => "print with `out \"text\", end;`",
        "public" | "pub" | "export" => "leave it out: everything is visible unless it is `private`",
        "static" => "leave it out, and declare the function or variable at the top level",
        "virtual" | "override" | "abstract" => "leave it out: methods need no marker",
        "extends" | "implements" => "list interfaces after a colon: `class Goblin : Actor { ... }`",
        "async" | "await" => {
            "declare the function as a `task`; a task that calls a task waits for it"
        }
        "try" | "catch" | "throw" | "raise" => {
            "there are no exceptions: return an optional, or stop with `fail(message)`"
        }
        "using" | "use" | "require" | "include" | "#include" => "write `import folder.file;`",
        "double" | "f32" | "f64" => "write `float`",
        "long" | "short" | "char" | "byte" | "uint" | "i32" | "i64" => "write `int`",
        "boolean" => "write `bool`",
        "str" | "String" => "write `string`",
        _ => return None,
    })
}
