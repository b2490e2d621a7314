use insta::assert_snapshot;

use crate::support::{ENGINES, Project, Run};

/// Pipes `input` to a session on both engines, which must agree.
fn session(input: &str) -> Run {
    let project = Project::new(&[("dice.sy", "int rolls; int roll() { rolls++; return 4; }")]);
    let [native, interp] =
        ENGINES.map(|engine| project.pipe(&format!("repl --fuel 100000 --engine {engine}"), input));
    assert_eq!(native, interp);
    native
}

/// The lines that a session without errors prints, joined by `|`.
#[track_caller]
fn prints(input: &str) -> String {
    session(input).ok().lines().collect::<Vec<_>>().join("|")
}

#[test]
fn expressions_are_printed_and_statements_are_not() {
    let input =
        "\u{feff}1 + 2\r\n\r\n// nothing\r\n[1.5]; sqrt(4);\r\nsqrt(9)\r\nseed(1)\r\nout 4, end";
    assert_eq!(prints(input), "3|[1.5]|3.0|4");
}

#[test]
fn nothing_runs_twice() {
    let input = r#"
        int calls;
        int next() { calls++; out "call", end; return calls; }
        var a = next(), b = a + 10
        var r = random()
        [a, b, calls]
        r == random()"#;
    assert_eq!(prints(input), "call|[1, 11, 1]|false");
}

#[test]
fn an_input_may_span_lines_and_hold_several_pieces() {
    let input = r#"
        bool even(int n) { return n == 0 || odd(n - 1); } bool odd(int n) {
            return n != 0 && even(n - 1);
        }
        /// Documented.
        set Dish { int cost; }
        symbol Dish Soup { cost = 2; } var text = """
            two

            lines
            """; text.lines().len
        for (var i in 0..2)
            out even(i), end;
        1 +
        Dish.Soup.cost
        if (odd(2)) out "a"; else do { out "b", end; } while (false);"#;
    assert_eq!(prints(input), "3|true|false|3|b");
}

#[test]
fn a_name_can_be_declared_again() {
    let input = "
        var x = 1
        string show() { return $\"<{x}>\"; }
        var x = [x, x + 1]
        show()
        string show() { return string(x.len); }
        show()
        class Orc { int hp = 3; }
        var orc = Orc{hp: 9}
        class Orc { int rage = 5; int hp; }
        orc
        const N = 2
        const N = x.len * 10
        x.push(0)
        N";
    assert_eq!(prints(input), "<[1, 2]>|2|Orc{rage: 5, hp: 9}|20");
}

#[test]
fn closures_outlive_their_input() {
    let input = "
        var step = 1
        (fn() -> int)[] all
        for (var i in 0..2) { var n = i; all.push(fn() -> int { n += step; return n; }); }
        var add = fn(int a) => a + step
        all[1]()
        step = 10
        [all[1](), add(1)]
        all.clear(); var add = 0;
        var step = \"gone\"
        step";
    assert_eq!(prints(input), "2|[12, 11]|gone");
}

#[test]
fn jobs_run_while_an_input_waits() {
    let input = r#"
        task count(int n) { for (var i in 0..n) { out i, end; wait(1.0); } }
        var j = spawn count(4)
        tick(1.0)
        task int slow() { wait(1.5); return 7; }
        var seven = slow()
        [j.done, time() > 2]
        :run
        [seven, j.done ? 1 : 0]
        var line = read_line()
        typed
        line!.trim()"#;
    let input: Vec<_> = input.lines().map(str::trim).collect();
    assert_eq!(prints(&input.join("\n")), "0|1|[false, true]|2|3|[7, 1]|typed");
}

#[test]
fn a_snapshot_outlives_its_input() {
    let input =
        "var a = [1]\nvar s = snapshot()\na.push(2)\nvar b = 3\nrestore(s)\n[a[0], a.len, b]";
    assert_eq!(prints(input), "[1, 1, 3]");
}

#[test]
fn files_can_be_imported() {
    assert_eq!(prints("import dice;\nroll() + roll()\nrolls"), "8|2");
}

#[test]
fn errors_point_into_the_input_and_change_nothing() {
    let input = "var n = 1
int at(int i) { return [n][i]; }
var n = at(5)
var n = \"text\"
out n + * 2;
n + nope
while (true) {}
task late() { yield; fail(\"late\"); }
n = 2; late(); n = 3;
:what
enum Way { Up, Down } var way = Way.Up;
enum Way { Down }
at(0)
:reset
n
int open() {";
    assert_snapshot!(session(input));
}

#[test]
fn exit_ends_the_session() {
    assert_eq!(session("exit(3)\n1"), Run { status: 3, out: "".into(), err: "".into() });
    assert_eq!(prints("1\n:quit\n2"), "1");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_only_what_is_running() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Command;

    let project = Project::new(&[]);
    for engine in ENGINES {
        let mut child = project.command(&format!("repl --engine {engine}")).spawn().unwrap();
        // A failed job is reported at once, whereas output into a pipe is buffered.
        let input = "var n = 7
            task signal() { fail(\"ready\"); }
            task spin() { while (true) {} }
            { spawn signal(); tick(1.0); while (true) {} }
            { spawn signal(); wait(1.0); spin(); }
            { spawn signal(); wait(1.0); while (true) yield; }
            { spawn signal(); spawn spin(); tick(1.0); }
            wait(1.0); n";
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let mut interrupts = 0;
        for line in BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap) {
            if line.ends_with("ready") {
                Command::new("sh")
                    .arg("-c")
                    .arg(format!("kill -INT {}", child.id()))
                    .status()
                    .unwrap();
            }
            interrupts += usize::from(line.ends_with("interrupted"));
        }
        assert_eq!(
            (interrupts, Run::from(child.wait_with_output().unwrap()).ok()),
            (4, "7\n".into())
        );
    }
}
