//! Writes random programs that are dense in what the optimiser reasons about: aliased memory, short
//! loops, small functions, closures, optionals, operations that may fail, and tasks.

const DECLARATIONS: &str = "
interface Shape { int area(int n); }
class Box : Shape { int v; int w; Box? link; int area(int n) { w++; return v * n; } }
class Dot : Shape { int area(int n) { g = n; return 1; } }
set Rule { int apply(int n) { return n + h; } }
symbol Rule Keep {}
symbol Rule Split { int apply(int n) { h = 6 / (n + 2); return h; } }
symbol Rule Pass {}
struct Pair { int k; int m; }
const TABLE = [3, -1, 0, 7];
int g = 1;
int h = 2;
float z = 0.5;
int[] shared = [4, 3, 2, 1];
Pair[] pairs = [Pair{k: 1, m: 2}; 4];
Box root = Box{v: 5};
bool even(int n) { if (n < 0) return false; return n % 2 == 0; }
int? half(int n) { if (!even(n)) return none; return n / 2; }
int twice(fn(int) -> int step, int n) { for (var i in 0..2) n = step(n); return n; }
int tree(int n) { if (n < 2) return n; h++; return tree(n - 1) + 10 / (tree(n - 2) - 17); }
";
const PARAMS: &str = "int x, int y, int[] a, int[] b, Box p, Box q";

/// In a pattern, `@` and a letter stand for a random part of the kind that [`Generator::part`] gives.
const PLACES: &[&str] = &[
    "x",
    "y",
    "x",
    "y",
    "u",
    "g",
    "h",
    "p.v",
    "q.v",
    "p.w",
    "root.v",
    "a[@k]",
    "b[@k]",
    "shared[@k]",
    "pairs[@k].m",
];
const INDICES: &[&str] = &["0", "1", "3", "@v & 3", "@i & 3", "mod(@v, 4)", "@v & 1", "@v"];
const CONSTANTS: &[&str] =
    &["0", "1", "1", "2", "3", "4", "7", "(-1)", "(-8)", "INT_MAX", "INT_MIN"];
const INTS: &[&str] = &[
    "@v",
    "@v",
    "@p",
    "@p",
    "@n",
    "(@i + @i)",
    "(@v + @n)",
    "(@i - @i)",
    "(@i * @i)",
    "(@i / 4)",
    "(@i % 4)",
    "(@i / (@v | 1))",
    "(@v % @v)",
    "(@i & @i)",
    "(@i | @n)",
    "(@i ^ @i)",
    "abs(@i)",
    "(@i >> (@v & 7))",
    "(@i >>> 2)",
    "min(@i, @i)",
    "max(@v, @n)",
    "mod(@i, 8)",
    "(@c ? @i : @i)",
    "(@c ? 1 : 0)",
    "(@c ? @v : @v)",
    "a.len",
    "shared.len",
    "TABLE[@k]",
    "(half(@i) ?? @i)",
    "(p.link?.v ?? @n)",
    "pairs[@k].k",
    "s.area(@v)",
    "Rule.all[mod(@v, 3)].apply(@v)",
    "tree(@v & 7)",
    "@f",
    "@f",
    "twice(fn(int n) => n + @v, @i)",
    "(@c ? p : q).v",
];
const CONDITIONS: &[&str] = &[
    "@i < @i",
    "@v <= @v",
    "@v < @v",
    "@v > @n",
    "@v == @v",
    "@i != @n",
    "@v >= 0",
    "@v % 2 == 0",
    "even(@i)",
    "!(@c)",
    "(@c && @c)",
    "(@c || @c)",
    "p == q",
    "p.link != none",
    "z < float(@v)",
    "half(@v) == none",
    "(s as Box) != none",
    "((@c) == (@c))",
];
const STATEMENTS: &[&str] = &[
    "@p = @i;",
    "@p = @i;",
    "@p += @i;",
    "@p++;",
    "@p = @v;",
    "x--;",
    "out @i, \" \";",
    "if (@c) @b",
    "if (@c) @b else @b",
    "if (@c) u++;",
    "if (@c) return @i;",
    "if (@c) @j",
    "for (var # in 0..3) @l",
    "for (var # in @v & 1..@v & 7) @l",
    "for (var # in a) @l",
    "for (var # in [@i, @v]) @l",
    "{ var l$ = [@i, @i, @v]; @b u += l$[@k] + l$.len; }",
    "{ var l$ = [@v]; u = l$.len; @b l$.push(u); x = l$[1]; }",
    "for (int # = 0; # < 6 && @c; #++) @l",
    "for (int # = 5; # >= 0; #--) @l",
    "if (var # = half(@i)) { @s }",
    "{ var # = @i; @s }",
    "{ var t$ = x; x = y; y = t$; }",
    "{ var t$ = p; p = q; q = t$; }",
    "p.link = @c ? q : none;",
    "q = p.link ?? q;",
    "a = @c ? a : b;",
    "{ var o$ = Box{v: @i}; if (@c) o$.v += @i; @b u += o$.v; }",
    "{ var o$ = Box{v: @i}; @b q = o$; }",
    "{ var c$ = @i; var f$ = fn(int n) { c$ += n; }; f$(@i); @b f$(1); u = c$; }",
    "if (b.len < 9) b.push(@i);",
    "if (a.len > 4) u = a.pop();",
    "pairs[@k] = pairs[@k];",
    "select (@v & 7) { 0: @b 1, 2: @b 3: @b 5: @b } else @b",
    "z = z / 2.0 + float(@v & 15);",
    "if (@c) s = q; else s = Dot{};",
    "if (@c) { if (@c) u = p.link!.w; }",
    "@y",
];

/// The program for `seed`.
pub fn program(seed: u64) -> String {
    let mut generator = Generator { state: seed, ..Generator::default() };
    let mut source = DECLARATIONS.to_owned();
    for index in 0..6 {
        generator.in_task = index >= 4;
        let task = if generator.in_task { "task " } else { "" };
        let body = generator.expand("var u = 0; Shape s = p; @b return @i + u;", 2 + index % 3);
        source += &format!("{task}int f{index}({PARAMS}) {{\n{body}\n}}\n");
        generator.functions = index.min(3) + 1;
    }
    source += "main() {\nvar a = [1, 2, 3, 0]; var p = Box{v: 2, link: root};\n";
    for job in 0..8 {
        let [x, y] = [(); 2].map(|()| generator.below(6) as i64 - 1);
        let (b, q) = (["a", "shared"][generator.below(2)], ["p", "root"][generator.below(2)]);
        source += &format!("spawn f{}({x}, {y}, a, {b}, p, {q});\n", 4 + job % 2);
    }
    source
        + "for (var i in 0..8) { tick(1.0); out g, h, z, shared, pairs, a, p.v, p.w, root.v, end; }\n}"
}

#[derive(Default)]
struct Generator {
    state: u64,
    /// How many functions may be called.
    functions: usize,
    /// The read-only integers in scope.
    bound: Vec<String>,
    names: usize,
    in_loop: bool,
    in_task: bool,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % bound
    }

    /// One of `patterns`, or at depth 0 of the first `simple` ones.
    fn choose(&mut self, patterns: &[&str], simple: usize, depth: usize) -> String {
        let pattern = patterns[self.below(if depth == 0 { simple } else { patterns.len() })];
        self.expand(pattern, depth.saturating_sub(1))
    }

    /// `$` is a number for fresh names, and `#` an integer that the pattern's last part may read.
    fn expand(&mut self, pattern: &str, depth: usize) -> String {
        self.names += 1;
        let (name, scope) = (format!("n{}", self.names), self.bound.len());
        let binds = pattern.contains('#');
        let pattern = pattern.replace('#', &name).replace('$', &self.names.to_string());
        let mut pieces = pattern.split('@').peekable();
        let mut text = pieces.next().unwrap().to_owned();
        while let Some(piece) = pieces.next() {
            self.bound.extend((binds && pieces.peek().is_none()).then(|| name.clone()));
            text += &self.part(&piece[..1], depth);
            text += &piece[1..];
        }
        self.bound.truncate(scope);
        text
    }

    fn part(&mut self, kind: &str, depth: usize) -> String {
        match kind {
            "v" => match self.below(3 + 2 * self.bound.len()).checked_sub(3) {
                Some(index) => self.bound[index / 2].clone(),
                None => ["x", "y", "u"][self.below(3)].to_owned(),
            },
            "n" => self.choose(CONSTANTS, 9, depth),
            "k" => self.choose(INDICES, 4, depth),
            "p" => self.choose(PLACES, PLACES.len(), depth),
            "i" => self.choose(INTS, 5, depth.min(2)),
            "c" => self.choose(CONDITIONS, 8, depth.min(2)),
            "f" if self.functions > 0 => {
                let function = self.below(self.functions);
                self.expand(&format!("f{function}(@i, @v, b, a, q, p)"), 0)
            }
            "f" => "g".to_owned(),
            "s" => self.choose(STATEMENTS, 7, depth),
            "b" => {
                let count = 1 + self.below(2 + depth);
                let statements: Vec<_> = (0..count).map(|_| self.part("s", depth)).collect();
                format!("{{\n{}\n}}", statements.join("\n"))
            }
            "l" => {
                let outer = std::mem::replace(&mut self.in_loop, true);
                let body = self.expand(["@b", "{ @b @y }"][depth % 2], depth);
                self.in_loop = outer;
                body
            }
            "j" if self.in_loop => ["break;", "continue;"][self.below(2)].to_owned(),
            "y" if self.in_task => self.expand("if (@c) yield;", 0),
            _ => "h--;".to_owned(),
        }
    }
}
