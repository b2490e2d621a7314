//! The literals, operators, library calls and statements that programs are made of.
//!
//! A form is code with holes:
//!
//! | hole | is filled with |
//! |---|---|
//! | `@i @f @b @s @w @v` | an `int`, `float`, `bool`, `string`, `word` or vector |
//! | `@k @l @p` | a symbol, flags, or a place of a graph |
//! | `@j @q @c @d` | a job, a state, a function or a task |
//! | `@n`, `@x`, `@r` | a small count, a value of any type, or a variable of any type |
//! | `@@` | the subject: the value that is read or the place that is changed |
//! | `@T @A @O @K` | the subject's element, an array or an optional of those, or the subject's key |
//! | `@C` | a key that depends on the counter `@1` |
//! | `@=` | an element, where elements can be compared |
//! | `@Y @Z` | the name of the element's type, or of its optional |
//! | `@P @L` | a test of one element, or an order of two |
//! | `@S @R` | a block, or the body of a loop |
//! | `@W` | a write or a call that may change an `int` in memory |
//! | `@1 @2 @3` | new names |

use super::Ty;

type Forms = &'static [&'static str];

#[rustfmt::skip]
pub fn literals(ty: &Ty) -> Forms {
    match ty {
        Ty::Int => &[
            "0", "1", "2", "3", "5", "7", "(-1)", "(-4)", "64", "1_000_003", "0xff", "0b101", "'é'",
            "0x1_0000_0000", "2147483647", "INT_MAX", "INT_MIN",
        ],
        Ty::Float => &["0.0", "(-0.0)", "1.0", "0.1", "(-2.5)", "3.0", "1e19", "1e-40", "PI", "INF"],
        Ty::Bool => &["true", "false"],
        Ty::String => &[
            r#""""#, r#""a""#, r#""a,b""#, r#""Éa b""#, r#""12""#, r#"" 2.5\n\t\"\u{e9}""#,
            r#""a rather longer string, a,b""#, "\"\"\"\n  a\n    b\n  \"\"\"",
        ],
        Ty::Word => &["#a", "#b", "#in", r#"#"""#, r#"#"Pick up""#],
        Ty::Text => &["text(@s)", "text(\"a,b \".repeat(@n * 90))"],
        Ty::Snapshot => &["snapshot()"],
        Ty::Job => &["(spawn idle(@i))", "(spawn Idle)"],
        _ => &[],
    }
}

/// What gives a value of type `ty`.
#[rustfmt::skip]
pub fn operations(ty: &Ty) -> Forms {
    match ty {
        Ty::Int => &[
            "(@i + @i)", "(@i + @n)", "(@i - @i)", "(@i * @i)", "(@i * 8)", "(@i / (@i | 1))",
            "(@i % (@i | 1))", "(@i / 4)", "(@i % 7)", "(@i % 8)", "(@i / -3)", "(@i / 1000003)",
            "mod(@i, 5)", "mod(@i, 16)", "mod(@i, @i | 1)", "(@i & @i)", "(@i | @i)", "(@i ^ @i)",
            "(@i << @n)", "(@i >> (@i & 63))", "(@i >>> @n)", "(-@i)", "(~@i)", "abs(@i)",
            "(@i - @n * @i & 255 ^ @n << 2 | 1)", "min(@i, @i)", "max(@i, @i)", "clamp(@i, -9, 9)",
            "int(min(max(@f, -1e9), 1e9))", "@s.len", "(@s.find(@s) ?? -1)", "(@s.rfind(@s) ?? -1)",
            "((\"ab\" + @s).find(\"a\", 1) ?? @n)", "(@s.to_int() ?? @i)", "(@s + \"ab\")[1]",
            "@s.chars().len", "random_int(0, 9)", "unwind(@n, @c)", "host_sum([@i, @i])",
            "host_call(@c, @i)", "grow(@n).len",
        ],
        Ty::Float => &[
            "(@f + @f)", "(@f - @f)", "(@f * @f)", "(@f / @f)", "(@f % @f)", "(@f * @i)", "(-@f)",
            "(@f * @f + @f / 4)", "float(@i)", "abs(@f)", "sqrt(@f)", "floor(@f)", "ceil(@f)",
            "round(@f)", "min(@f, @f)", "max(@f, @i)", "clamp(@f, -1.5, 2)", "mod(@f, @f)",
            "sin(@f)", "cos(@f)", "tan(@f)", "asin(@f)", "acos(@f)", "atan(@f)", "atan2(@f, @f)",
            "exp(@f)", "log(@f)", "pow(@f, @f)", "lerp(@f, @f, @f)", "random()", "clock()",
            "(@s.to_float() ?? @f)", "dot(@v, @v)", "length(@v)", "distance(@v, @v)",
        ],
        Ty::Bool => &[
            "(@i < @i)", "(@i <= @n)", "(@i > @i)", "(@i >= @i)", "(@i != @i)", "(@i % 2 == 0)",
            "(@f < @f)", "(@f >= @f)", "(@f != @f)", "(@f > @i)", "(@s < @s)", "(@s >= @s)",
            "(@b && @b)", "(@b || @b)", "(!@b)", "(@b || @i < @n && !@b)", "is_nan(@f)",
            "(@s == @s)", "(@s + @s != @s)", "@s.contains(@s)", "@s.starts_with(@s)", "@s.ends_with(@s)",
        ],
        Ty::String => &[
            "(@s + @s)", "(@s + \"-\" + @s)", "@s.upper()", "@s.lower()", "@s.trim()",
            "@s.replace(\"a\", @s)", "@s.split(\",\").join(@s)", "@s.lines().join(\"/\")",
            "string(@s.words())", "@s.repeat(@n)", "(\"abc\" + @s).slice(@n, 3)", "chr(@i & 1023)",
            "string(@x)", "string(args())", "(read_file(\"missing\") ?? @s)", "host_join(@s, @i, @f)",
            "$\"{@r:>6}/{@r}\"", "$\"{{{@i:04}}} {@f:<8.2}\"", "$\"{@i}:{@i + 1}\"",
        ],
        Ty::Word => &["word(@s)", "item(@s.words(), @i, @w)"],
        Ty::Vector(3) => &["cross(@v, @v)", "(@v + @v)", "(@v * @f)", "(-@v)", "normalize(@v)", "(@v / @v)"],
        Ty::Vector(_) => &[
            "(@v + @v)", "(@v - @v)", "(@v * @v)", "(@v / @v)", "(@v / @f)", "(@f * @v)", "(2 * @v)",
            "(-@v)", "normalize(@v)", "lerp(@v, @v, @f)",
        ],
        Ty::Kind => &[
            "(Kind.from_id(@n) ?? @k)", "(Kind.from_name(\"K\" + string(@n)) ?? @k)",
            "Kind.all[mod(@i, Kind.count)]", "(Link.all[@i & 1].after?.to ?? @k)",
        ],
        Ty::Flags => &["(@l | @l)", "(@l & @l)", "(@l - @l)"],
        Ty::Array(_) => &["@A.copy()", "@A.filter(@P)"],
        Ty::State => &["(@j.state ?? @q)"],
        _ => &[],
    }
}

/// The same for a dense program: what can be inlined, hoisted, or kept in registers.
#[rustfmt::skip]
pub fn dense_operations(ty: &Ty) -> Forms {
    match ty {
        Ty::Int => &[
            "(@i + @i)", "(@i + @n)", "(@i - @i)", "(@i - 1)", "(@i * @i)", "(@i / 4)", "(@i % 4)",
            "(@i / (@i | 1))", "(@i & @i)", "(@i ^ @i)", "abs(@i)", "(@i >> (@i & 7))", "(@i >>> 2)",
            "min(@i, @i)", "max(@i, @n)", "mod(@i, 8)", "(@b ? 1 : 0)", "TABLE[@i & 3]",
            "[@i, @i][@i & 1]", "(half(@i) ?? @i)", "tree(@i & 7)", "twice(@c, @i)",
        ],
        Ty::Bool => &[
            "(@i < @i)", "(@i <= @i)", "(@i > @n)", "(@i == @i)", "(@i != @n)", "(@i >= 0)",
            "(@i % 2 == 0)", "(!@b)", "(@b && @b)", "(@b || @b)", "(@b == @b)", "(half(@i) == none)",
        ],
        _ => &[],
    }
}

/// What gives a value of type `ty` from a subject.
#[rustfmt::skip]
pub fn readings(ty: &Ty, subject: &Ty) -> Forms {
    match (ty, subject) {
        (_, Ty::Array(item)) if **item == *ty && !ty.is_optional() => {
            &["item(@@, @i, @T)", "(@@.find(@P) ?? @T)"]
        }
        (_, Ty::Map(_, value)) if **value == *ty => &["(@@.get(@K) ?? @T)", "item(@@.values(), @i, @T)"],
        (_, Ty::Pile(item)) if **item == *ty => &["@@.bottom()"],
        (_, Ty::Optional(content)) if **content == *ty => &["(@@ ?? @T)", "(@@ ?? @O ?? @T)"],
        (Ty::Map(..), _) if ty == subject => &["@@.copy()"],
        (Ty::Int, Ty::Array(_)) => &["@@.len", "(@@.index_of(@=) ?? -1)"],
        (Ty::Int, Ty::Map(..) | Ty::Flags) => &["@@.len"],
        (Ty::Int, Ty::Text) => &["@@.len", "(@@.find(@s) ?? -1)"],
        (Ty::Int, Ty::Kind) => &["@@.id", "@@.weight"],
        (Ty::Int, Ty::Function) => &["@@(@i)"],
        (Ty::Int, Ty::Enum(_)) => &["@@.rank()"],
        (Ty::Float, Ty::Graph(_)) => &["(@@.distance(@p, @p) ?? 0.5)"],
        (Ty::Float, Ty::Job) => &["time()", "delta()", "state_time()"],
        (Ty::Bool, Ty::Array(_)) => &["@@.any(@P)", "@@.all(@P)", "@@.contains(@=)"],
        (Ty::Bool, Ty::Map(..)) => &["@@.has(@K)"],
        (Ty::Bool, Ty::Optional(_)) => &["(@@ == none)", "(@@ != none)"],
        (Ty::Bool, Ty::Flags) => &["@@.has(@k)"],
        (Ty::Bool, Ty::Text) => &["@@.contains(@s)"],
        (Ty::Bool, Ty::Graph(_)) => &["(@@.is_open(@p, @w) ?? @b)"],
        (Ty::Bool, Ty::Job) => &["@@.done", "@@.paused"],
        (Ty::String, Ty::Array(_)) => &["@@.join(@s)"],
        (Ty::String, Ty::Map(..)) => &["string(@@.keys())"],
        (Ty::String, Ty::Kind) => &["@@.name", "@@.doc"],
        (Ty::String, Ty::Job) => &["@@.trace()"],
        (Ty::String, _) => &["string(@@)"],
        _ => &[],
    }
}

/// The statements about a subject that can be assigned.
#[rustfmt::skip]
pub fn assignments(subject: &Ty) -> Forms {
    match subject {
        Ty::Int => &[
            "@@ += @i;", "@@ += @i;", "@@ -= @i;", "@@ *= @i;", "@@ ^= @i;", "@@ &= @i;", "@@ |= @i;",
            "@@ /= @i | 1;", "@@ %= 10;", "@@ <<= @n;", "@@ >>= @n;", "@@ >>>= @n;", "@@++;", "@@--;",
        ],
        Ty::Float => &["@@ += @f;", "@@ -= @i;", "@@ *= @f;", "@@ /= @f;", "@@ = @i;"],
        Ty::Vector(_) => &["@@ += @v;", "@@ -= @v;", "@@ *= @v;", "@@ /= @f;"],
        Ty::String => &["@@ += @s;"],
        Ty::Flags => &["@@.add(@k);", "@@.remove(@k);", "@@ |= @l;"],
        Ty::Optional(_) => &["@@ ??= @T;", "@@ = @T;", "@@ = none;"],
        Ty::Struct(_) => &["out @@.act(@i);"],
        _ => &[],
    }
}

/// The statements about any subject.
#[rustfmt::skip]
pub fn uses(subject: &Ty) -> Forms {
    match subject {
        Ty::Array(item) if matches!(**item, Ty::Int | Ty::Float | Ty::String) => &[
            "@@.sort();", "if (@@.len < 20) @@.push(@T);", "if (@@.len > 0) @@[mod(@i, @@.len)] += @T;",
            "for (var @1 in 1..@@.len) @@[@1] = @@[@1 - 1];", "for (ref @1 in @@) @1 += @T;",
            "for (int @1 = @@.len - 1; @1 >= 0; @1--) out @@[@1];",
        ],
        Ty::Map(..) => &[
            "@@[@K] = @T;", "@@[@K] = @T;", "@@[@K] = @T;", "out @@.remove(@K);", "if (@b) @@.clear();",
            "for (var @1 in @@.keys()) out @@[@1];", "for (var @1, @2 in @@) if (@b) @@.remove(@1);",
            "for (var @1 in 0..@n * 6 + 2) @@[@C] = @T;", "for (var @1 in 0..9) { @@[@C] = @T; if (@1 % 3 > 0) @@.remove(@C); }",
            "for (var @1 in 0..6) { out @@.get(@C), @@.len; if (!@@.has(@C)) @@[@C] = @T; }",
            "int @1; for (var @2, @3 in @@) { @1++; if (@1 < 6) @@[@C] = @3; if (@1 % 2 == 0) @@.remove(@2); }",
            "for (var @1, @2 in @@) { @@[@1] = @T; out @2, @@.get(@1); }",
        ],
        Ty::Text => &[
            "@@.append(@x);", "@@.insert(0, @s);", "@@.insert(@@.len, @s);", "@@.replace(\"a\", @s);",
            "@@.erase(0, @@.find(\",\") ?? 0);", "out @@.slice(@@.find(\"b\") ?? 0, @@.len);",
            "if (@@.len > 3) out @@[@n];", "if (@b) @@.clear();",
        ],
        Ty::Graph(_) => &[
            "@@.connect(@p, @w, @p, @n);", "for (var @1 in 0..3) @@.connect(@p, @w, @p);",
            "@@.set_open(@p, @w, @b);", "@@.disconnect(@p, @w);", "out @@.go(@p, @w), @@.exits(@p);",
            "@@.connect(@p, #a, @p); out @@.route(@p, @p), @@.directions(@p, @p);",
        ],
        Ty::Job => &[
            "if (@b) @@.cancel();", "@@.paused = @b;", "out @@.state, @@.trace(), end;",
            "if (!@@.done) push Idle on @@;",
        ],
        Ty::Snapshot => &["restore(@@);"],
        _ => &[],
    }
}

#[rustfmt::skip]
pub const ARRAY_USES: Forms = &[
    "if (@@.len < 9) @@.push(@T);", "if (@@.len < 9) @@.push(@T);", "if (@@.len < 9) @@.insert(0, @T);",
    "if (@@.len < 9) @@.extend(@A);", "if (@@.len > 0) out @@.pop();", "if (@@.len > 0) @@.swap_remove(0);",
    "if (@@.len > 1) out @@.remove_at(1);", "out @@.remove(@=);", "@@.reverse();", "@@.shuffle();",
    "if (@b) @@.clear();", "out @@.slice(@@.len / 2, @@.len);", "@@.retain(@P);", "@@.sort(@L);",
    "if (@@.len > 1) @@[1] = @T;",
];

#[rustfmt::skip]
pub const DENSE_ARRAY_USES: Forms = &[
    "if (@@.len < 9) @@.push(@T);", "if (@@.len > 4) out @@.pop();", "@@[@i & 3] = @@[@i & 3];",
    "for (var @1 in 1..@@.len) @@[@1] = @@[@1 - 1];", "for (var @1 in 0..4) if (@b) @@[@1] = @T;",
    "for (int @1 = 3; @1 >= 0; @1--) { var @2 = @@[@1]; @@[@1] = @@[0]; @@[0] = @2; }",
];

/// They read an `int` in memory again and again, around what may change it.
#[rustfmt::skip]
pub const PROBES: Forms = &[
    "int @1 = @@; @W out @1 * 3 + @@;",
    "@@ = @i; @W out @@;",
    "int @1 = @@; if (@b) { @W } @1 += @@; @@ = @1; @W @@ = @n;",
    "int @1; for (var @2 in 0..@i % 2 + 4) { @1 = @1 * 3 + @@; @W } out @1;",
    "int @1; for (var @2 in 0..@i % 2 + 3) { @1 = @1 * 3 + @@; for (var @3 in 0..@2 + 1) { @W } } out @1;",
    "for (var @1 in 0..@i % 2 + 5) { @@ += @1; if (@1 % 2 == 0) { @W } } out @@;",
];

/// The statements that need no subject. Their element is of any type.
#[rustfmt::skip]
pub const STATEMENTS: Forms = &[
    "out @x, \" \", @i, end;", "out @x, end;", "out @T, end;", "for (var @1 in 0..3) out @T, end;",
    "out @b, @s, end;", "seed(@i);",
    "@Z @1 = @O; if (@1 != none) { @Y @2 = @1; out @2; }",
    "@Z @1; if (@b) @1 = @T; @Y @2 = @1 == none ? @T : @1; out @2, @1 != none;",
    "@Z @1 = @T; out @1!, end;", "float @1, @2 = @i; out @1 + @2;",
    "var @1 = snapshot(); out @x; restore(@1);",
    "string @1; for (var @2 in 0..5) @1 += string(@2) + @s; out @1;",
    "(fn() -> int)[] @1; for (int @2 = 0; @2 < 3; @2++) @1.push(fn() => @2 + @n); out @1[1]();",
    "for (var @1 in Link) out @1.to, @1.costs, @1.name;",
];

/// Those with blocks.
#[rustfmt::skip]
pub const COMPOUNDS: Forms = &[
    "if (@b) @S else if (@b) @S else @S",
    "int @1 = @n; while (@1 > 0 && @b) { @1--; @R }",
    "int @1; do { @1++; @R } while (@1 < @n);",
    "int @1; while (true) { @1 += 1; if (@1 > @n) break; @R }",
    "var @1 = @O; while (var @2 = @1) { @1 = none; out @2; @R }",
    "var @1 = snapshot(); @S restore(@1);",
    "for (var @1 in [@T, @T]) { out @1; @R }",
    "var @1 = [@i]; @S @1.push(@i); out @1[1] + @1.len;",
    "var @1 = @i; var @2 = fn(int n) { @1 += n; }; @2(@i); @S @2(1); out @1;",
    "var @1 = Box<@Y>{held: @T}; if (@b) @1.held = @T; @S out @1.held;",
];

/// Those that only a task may run.
#[rustfmt::skip]
pub const SUSPENSIONS: Forms = &[
    "yield;", "yield;", "yield;", "wait(0.03);", "wait(@n * 0.01);", "out @i + idle(@i), end;",
    "out join(@j, 0.05), end;", "out join(spawn idle(@n)), end;", "out @d(@i), end;",
    "for (var @1 in 0..3) out idle(@1) + idle(@i), end;",
    "out read_line(), end;", "out @k.perform(@i), end;",
];

/// Those that are likely to fail, or to end the program.
#[rustfmt::skip]
pub const RISKS: Forms = &[
    "out @i / (@i % 3);", "out @i % (@i & 1);", "out @i << @i;", "out int(@f);", "out @A[@i];",
    "out @A[@n];", "@A[@n] = @T;", "out @A.pop();", "out @O!;", "out @s[@i];", "out @s.slice(@n, @n);",
    "out chr(@i);", "out [1: @T][@n];", "out @s.split(@s);", "out random_int(@i, @i);",
    "assert(@b);", "assert(@b, @s);", "if (@b) fail(@s);", "if (@b) exit(@n);", "Kind.all.reverse();",
];
