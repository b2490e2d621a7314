//! Huge functions and deep programs stay correct, and their code stays in proportion.

use symbel_bytecode::Module;

use crate::{optimised, plain, run};

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn check(source: String) {
    let size = |module: &Module| module.functions.iter().flat_map(|f| f.instrs()).count();
    let small_stack = std::thread::Builder::new().stack_size(512 * 1024);
    let test = move || {
        let before = plain(&source);
        let after = optimised(before.clone());
        assert!(
            size(&after) < 1000 + 12 * size(&before),
            "{} from {}",
            size(&after),
            size(&before)
        );
        assert_eq!(run(after, 1 << 20), run(before, 1 << 20));
    };
    small_stack.spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_long_sum() {
    check(format!("int n = 1; main() {{ out n{}; }}", " + n".repeat(20_000)));
}

#[test]
fn many_else_ifs() {
    let arms = repeat(5000, |i| format!("if (n == {i}) x = {i} * n; else "));
    check(format!("int n = 4321; main() {{ var x = 0; {arms} x = -1; out x; }}"));
}

#[test]
fn many_locals_that_each_change_in_one_arm() {
    let locals = repeat(2000, |i| format!("var x{i} = n + {i};"));
    let arms = repeat(2000, |i| format!("if (n == {i}) x{i} = 0; else "));
    let sum = repeat(2000, |i| format!("n += x{i};"));
    check(format!("int n = 1234; main() {{ {locals} {arms} n = 0; {sum} out n; }}"));
}

#[test]
fn many_calls_in_a_loop() {
    let calls = "add(items, i);".repeat(5000);
    check(format!(
        "add(int[] items, int n) {{ if (n > 0) items.push(n); }}
        main() {{ int[] items; for (var i in 0..2) {{ {calls} }} out items.len; }}"
    ));
}

#[test]
fn a_deep_chain_of_calls() {
    let chain = repeat(3000, |i| format!("int f{i}(int n) {{ return f{}(n) + 1; }}\n", i + 1));
    check(format!("{chain} int f3000(int n) {{ return 7 / n; }} main() {{ out f0(2); }}"));
}

#[test]
fn calls_that_double_at_each_level() {
    let chain = repeat(60, |i| {
        format!("int f{i}(int n) {{ return n < {i} ? n : f{0}(n) + f{0}(n - 1); }}\n", i + 1)
    });
    check(format!("{chain} int f60(int n) {{ return n; }} main() {{ out f0(9); }}"));
}

#[test]
fn a_large_cycle_of_calls() {
    let next = |i| (i + 1) % 2000;
    let cycle = repeat(2000, |i| {
        format!("int f{i}(int n) {{ return n == 0 ? {i} : f{}(n - 1); }}\n", next(i))
    });
    check(format!("{cycle} main() {{ out f0(4500); }}"));
}

#[test]
fn a_program_that_threads_share_comes_out_the_same_each_time() {
    let parts = repeat(300, |i| {
        let other = i * 7 % 300;
        format!(
            "int leaf{i}(int x) {{ return x * {i} + 1; }}
            int even{i}(int x) {{ return x <= 0 ? leaf{other}(x) : odd{i}(x - 1); }}
            int odd{i}(int x) {{ return even{i}(x - 1) + leaf{i}(x); }}
            int part{i}(int[] items) {{
                items.sort(fn(a, b) => leaf{i}(a) < leaf{other}(b));
                var sum = 0;
                for (var item in items) sum += odd{i}(item) + even{other}(item);
                return sum;
            }}"
        )
    });
    let calls = repeat(300, |i| format!("out part{i}([3, 1, 2]), end;"));
    let source = format!("{parts} main() {{ {calls} }}");
    let before = plain(&source);
    assert!(*optimised(before.clone()) == *optimised(before));
    check(source);
}
