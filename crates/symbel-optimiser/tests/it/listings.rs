//! Each optimisation, shown by the listing of a small function `f` and of the copies that it calls.

use std::fmt::Write;

use symbel_bytecode::{FuncId, Op};

use crate::{optimised, plain};

fn listing(source: &str) -> String {
    let module = optimised(plain(source));
    let mut shown = vec![module.export("f").unwrap().function];
    let is_exported = |id: FuncId| module.exports.iter().any(|export| export.function == id);
    for instr in module.functions[shown[0].index()].instrs() {
        if let Op::Call { function } = instr.op
            && !is_exported(function)
        {
            shown.push(function);
        }
    }
    let mut text = source.lines().map(|line| line.trim().to_owned() + "\n").collect::<String>();
    shown.into_iter().for_each(|id| write!(text, "\n{}", module.listing(id)).unwrap());
    text
}

macro_rules! listings {
    ($($name:ident: $source:literal)*) => {$(
        #[test]
        fn $name() {
            insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
                insta::assert_snapshot!(listing($source));
            });
        }
    )*};
}

listings! {
    constants_fold_through_branches_and_tables:
        "const STEPS = [4, 5, 6];
        int f() { var n = 2; if (n * 3 > STEPS.len) n = STEPS[n]; return n + 1; }"
    ranges_make_division_cheap:
        "int f(int[] a, int n) { return a.len / 4 + a.len % 8 + mod(n, 16) + n / 4; }"
    floats_keep_their_order:
        "float f(float x) { return (x + 1.0 + 2.0) * 1.0 / 4.0 + x / 3.0 + 0.0; }"
    a_dominating_test_decides_a_later_one:
        "int f(int a, int b) { if (a < b) { if (b <= a) return 1; return 2; } return 3; }"
    an_inlined_optional_becomes_control_flow:
        "int? half(int n) { if (n % 2 != 0) return none; return n / 2; }
        int f(int n) { if (var h = half(n)) return h; return -1; }"
    an_inlined_condition_becomes_branches:
        "bool inside(int x, int w) { return x >= 0 && x < w; }
        f(int x, int y, int w) { if (inside(x, w) && inside(y, w)) out x; }"
    loads_are_reused_unless_a_store_may_alias:
        "class P { int x; int y; }
        int f(P a, P b) { a.x = 1; b.y = a.y; var sum = a.x + a.y; b.x = 2; return sum + a.x; }"
    an_overwritten_store_goes_unless_a_failure_may_see_it:
        "int g;
        f(int n) { g = 1; g = 2; g = 10 / n; }"
    only_the_leaves_in_use_are_loaded:
        "struct S { int a; int b; int c; }
        int f(S[] items, int i) { var s = items[i]; return s.c; }"
    a_pure_library_call_is_made_once:
        "int f(string s) { return s.upper().len + s.upper()[0]; }"
    an_object_that_does_not_escape_is_not_made:
        "class Sum { int total; void add(int n) { total += n; } }
        int f(int n) { var sum = Sum{}; for (var i in 0..n) sum.add(i); return sum.total; }"
    a_closure_and_its_cell_are_not_made:
        "each(int n, fn(int) visit) { for (var i in 0..n) visit(i); }
        int f(int n) { var total = 0; each(n, fn(int i) { total += i; }); return total; }"
    an_only_implementer_is_inlined:
        "interface Shape { int area(); }
        class Square : Shape { int side; int area() { return side * side; } }
        Shape make() { return Square{}; }
        int f(Shape shape) { return shape.area(); }"
    a_few_implementers_are_tested_for:
        "interface Shape { int area(); }
        class Square : Shape { int side; int area() { return side * side; } }
        class Dot : Shape { int area() { return 0; } }
        Shape[] make() { return [Square{}, Dot{}]; }
        int f(Shape shape) { return shape.area(); }"
    a_few_symbols_are_switched_on:
        "set Verb { int cost() { return 1; } }
        symbol Verb Go { int cost() { return 3; } }
        symbol Verb Look {}
        symbol Verb Wait {}
        int f(Verb verb) { return verb.cost(); }"
    a_constant_symbol_calls_directly:
        "set Verb { int cost; int run(); }
        symbol Verb Go { cost = 3; int run() { return cost; } }
        symbol Verb Look { cost = 1; int run() { return 0; } }
        int f() { return Verb.Go.run(); }"
    a_recursive_callee_is_specialised_for_its_closure:
        "private int sum(int n, fn(int) -> int term) { return n == 0 ? 0 : term(n) + sum(n - 1, term); }
        int f(int n) { return sum(n, fn(int i) => i * i); }
        int g(int n) { return sum(n, fn(int i) => i + 1); }"
    base_cases_are_tested_before_the_call:
        "f(int n, int[] seen) { if (n == 0) return; for (var item in seen) f(n - 1, seen); }"
    an_array_loop_reads_its_length_once:
        "int[] items;
        int f(int scale) { var sum = 0; for (var item in items) sum += item * (scale + 1); return sum; }"
    a_loop_that_only_pushes_cannot_shrink_its_array:
        "f(int[] from, int[] to) { for (var item in from) to.push(item); }"
    a_check_that_may_fail_is_peeled:
        "int f(int[][] grid, int y, int w) { var sum = 0; for (var x in 0..w) sum += grid[y][x]; return sum; }"
    a_short_counted_loop_is_unrolled:
        "const DX = [1, -1];
        int f(int[] row, int x) { var sum = 0; for (var d in 0..2) sum += row[x + DX[d]]; return sum; }"
    a_loop_over_a_literal_makes_no_array:
        "f(int x, int y) { for (var n in [x, y]) out n; }"
    a_global_stays_in_a_register_through_a_loop:
        "int seed;
        f(int n) { for (var i in 0..n) seed = seed * 5 + 1; }"
    small_choices_need_no_branch:
        "int f(int[] a) { var count = 0; var best = 0;
        for (var x in a) { if (x > 9) count++; if (x > best) best = x; } return count + best; }"
    work_moves_to_the_side_that_needs_it:
        "class P { int x; }
        f(P p, int n) { var scaled = p.x * n; if (n > 9) out scaled; }"
    a_swap_takes_three_moves_and_failures_come_last:
        "int f(int a, int b, int n) { while (n > 0) { assert(a != 3); var t = a; a = b; b = t; n--; } return a; }"
}
