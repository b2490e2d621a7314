use symbel::debug::json;
use symbel::{Callback, Loader, Outcome, Scope};

use crate::client::Game;

#[test]
fn back_and_forth_within_one_call() {
    let game = Game::script(
        "int add(int a, int b) {
            return a + b;
        }
        main() {
            var total = 0;
            for (var i in 1..5) {
                total = add(total, i);
                out total, \";\";
            }
            out \"end\";
        }",
    );
    let mut client = game.debug(json!([{ "line": 8, "hitCondition": "2" }, { "line": 10 }]));
    client.halt();
    client.print("total = 100");
    assert_eq!(client.go("continue"), "breakpoint main:10");
    let mut went = |command| format!("{} {}", client.go(command), client.print("total"));
    assert_eq!(went("stepBack"), "step main:6 107");
    assert_eq!(went("stepBack"), "step main:8 107");
    assert_eq!(went("stepBack"), "step main:7 103");
    assert_eq!(went("reverseContinue"), "breakpoint main:8 103");
    assert_eq!(went("reverseContinue"), "breakpoint main:8 100");
    assert_eq!(went("reverseContinue"), "breakpoint main:8 1");
    assert_eq!(went("next"), "step main:6 1");
    assert!(client.print("total = 5").starts_with("error: the past cannot be changed"));
    client.set(json!([]));
    assert_eq!(client.go("reverseContinue"), "entry main:5");
    assert_eq!(client.go("stepBack"), "entry main:5");
    assert_eq!(client.go("continue"), "breakpoint main:10");
    assert_eq!((client.print("total"), game.output()), ("107".into(), "1;100;103;107;".into()));
    assert_eq!(client.go("stepBack"), "step main:6");
    // A client that vanishes in the past leaves the game in the present.
    drop(client);
    assert_eq!(game.end().0, "1;100;103;107;end");
}

#[derive(Default)]
struct Table {
    calls: i64,
    listener: Option<Callback<(String,), i64>>,
}

#[derive(symbel::Opaque)]
struct Die(i64);

#[symbel::api]
impl Table {
    fn roll(&mut self) -> i64 {
        self.calls += 1;
        self.calls * 7 % 11
    }

    fn names(&mut self) -> Vec<String> {
        self.calls += 1;
        vec![format!("guest {}", self.calls), "host".to_owned()]
    }

    fn speech(&mut self) -> String {
        self.calls += 1;
        format!("{}{}", self.calls, " ".repeat(64 << 10))
    }

    fn new_die(&mut self) -> Die {
        Die(self.calls)
    }

    fn face(&self, die: &Die) -> i64 {
        die.0
    }

    fn listen(&mut self, listener: Callback<(String,), i64>) {
        self.listener = Some(listener);
    }

    fn announce(scope: &mut Scope<Table>) -> Outcome<i64> {
        let (listener, calls) = (scope.state().listener.clone().unwrap(), scope.state().calls);
        listener.call_in(scope, ("!".repeat(calls as usize % 5),))
    }
}

const PARTY: &str = "\
int ticks;
int sum;
string latest;
int[] busy = [1; 300];
hear(string news) { latest = news; }
task play() {
    var first = new_die();
    while (true) {
        ticks++;
        sum += roll() + random_int(0, 100) + names()[0].len + face(new_die()) + face(first) + announce();
        for (var i in 0..10) for (var n in busy) sum += n;
        out \".\";
        yield;
    }
}
main() {
    listen(fn(string noise) -> int {
        return noise.len;
    });
    spawn play();
}
";

#[test]
fn six_hundred_ticks_back_repeat_nothing_in_the_host() {
    let play = |vm: &mut symbel::Vm<Table>| {
        let (table, hear) = (&mut Table::default(), vm.function::<(String,), ()>("hear").unwrap());
        vm.start(table).unwrap();
        for tick in 0..700 {
            hear.call(vm, table, (format!("tick {tick}"),)).unwrap();
            assert!(vm.tick(table, 1.0).is_empty());
        }
        (table.calls, vm.global::<i64>(table, "sum").unwrap())
    };
    let loader = || Loader::<Table>::new().sources([("main.sy", PARTY)]);
    let undisturbed = Game::host(loader, "main.sy", false, play).end();

    let game = Game::host(loader, "main.sy", true, play);
    let mut client =
        game.debug(json!([{ "line": 18, "condition": "ticks == 30 || ticks == 630" }]));
    let state = "$\"{ticks} {sum} {latest} {noise}\"";
    client.halt();
    let early = client.print(state);
    client.go("continue");
    let late = client.print(state);
    assert!(early.starts_with("\"30 ") && late.starts_with("\"630 "), "{early} {late}");

    assert_eq!(client.go("reverseContinue"), "breakpoint fn in main:18");
    assert_eq!((client.print(state), client.stack(client.thread.clone()).len()), (early, 2));
    assert_eq!(client.go("stepBack"), "step play:10");
    client.go("stepBack");
    client.go("stepBack");
    assert_eq!(
        (client.go("stepBack"), client.print("ticks")),
        ("step play:13".into(), "29".into())
    );
    client.go("continue");
    client.go("continue");
    assert_eq!(client.print(state), late);
    assert_eq!(game.output().len(), 629);
    drop(client);
    assert_eq!(game.end(), undisturbed);
}

#[test]
fn a_full_recording_drops_its_oldest_part() {
    let text = "int ticks;\nstring heard;\ntask main() {\nwhile (true) {\nheard = speech();\nticks++;\nyield;\n}\n}";
    let loader = move || Loader::<Table>::new().sources([("main.sy", text)]);
    let game = Game::host(loader, "main.sy", true, |vm| {
        let table = &mut Table::default();
        vm.start(table).unwrap();
        (0..3000).for_each(|_| assert!(vm.tick(table, 1.0).is_empty()));
    });
    let mut client = game.debug(json!([{ "line": 7, "condition": "ticks == 3000" }]));
    client.halt();
    assert!(client.go("reverseContinue").starts_with("entry"));
    // At 64 KiB a tick, the budget has room for 1,024 at most.
    let oldest: i64 = client.print("ticks").parse().unwrap();
    assert!((600..1024).contains(&(3000 - oldest)), "{oldest}");
    assert_eq!(client.print("heard.starts_with($\"{ticks} \")"), "true");
}

#[test]
fn back_from_an_error_to_its_cause() {
    let game = Game::script("main() {\nvar items = [\"a\"];\nitems.clear();\nout items[0];\n}");
    let mut client = game.debug(json!([]));
    assert_eq!(client.halt(), "exception main:4");
    assert_eq!(client.go("stepBack"), "step main:4");
    assert_eq!(
        (client.go("stepBack"), client.print("items")),
        ("step main:3".into(), "[\"a\"]".into())
    );
    assert_eq!(
        (client.go("continue"), client.print("items")),
        ("exception main:4".into(), "[]".into())
    );
}
