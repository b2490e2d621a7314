//! Calls in both directions, what the host keeps, and failures on either side.

use symbel::{ErrorKind, Fuel, Function, Limits, Object, Vm};

use crate::game::Game;
use crate::{call, loader, on_each_engine};

#[test]
fn an_err_or_a_panic_is_an_error_of_the_script() {
    let script = "misread() { out parse(\"12\"); parse(\"x\"); }\nfall() { crash(); }";
    on_each_engine(script, |vm, game| {
        let error = call(vm, game, "misread").unwrap_err().to_string();
        assert_eq!(
            error,
            "main.sy:1:30: invalid digit found in string\n    at misread (main.sy:1:30)"
        );
        assert_eq!(
            call(vm, game, "fall").unwrap_err().message(),
            "the host panicked: the roof fell in"
        );
        assert!(call(vm, game, "misread").is_err());
        assert_eq!(game.take_output(), "1212");
        Ok(())
    });
}

#[test]
fn calls_nest_through_the_host() {
    let script = r#"
        int sum(int n) { return n == 0 ? 0 : n + bounce("sum", n - 1); }
        int forever(int n) { return bounce("forever", n); }
        int leave(int n) { if (n == 0) exit(3); return bounce("leave", n - 1); }"#;
    on_each_engine(script, |vm, game| {
        let mut run = |name, n| vm.function::<(i64,), i64>(name).unwrap().call(vm, game, (n,));
        assert_eq!(run("forever", 0).unwrap_err().kind(), ErrorKind::Depth);
        assert_eq!(run("leave", 2).unwrap_err().kind(), ErrorKind::Exit(3));
        assert_eq!(run("sum", 100)?, 5050);
        Ok(())
    });
}

#[test]
fn a_call_with_numbers_alone_keeps_every_rule() {
    let script = "int share(int n) { out n; for (var i in 0..n) spend(1); return 100 / n; }";
    on_each_engine(script, |vm, game| {
        let share = vm.function::<(i64,), i64>("share").unwrap();
        let mut other = Game { mana: 9, ..Game::default() };
        assert_eq!((share.call(vm, &mut other, (4,))?, other.mana), (25, 5));
        assert_eq!(share.call(vm, game, (0,)).unwrap_err().trace()[0].function, "share");
        assert_eq!(game.take_output(), "40");
        vm.set_limits(Limits { fuel: Fuel::PerCall(50), ..vm.limits() });
        assert_eq!(share.call(vm, game, (100,)).unwrap_err().kind(), ErrorKind::Fuel);
        Ok(())
    });
}

#[test]
fn a_kept_function_takes_what_is_only_lent() {
    on_each_engine(
        "int size(string name, int[] items) { return name.len + items.len; }",
        |vm, game| {
            let size: Function<(&'static str, &'static [i64]), i64> = vm.function("size").unwrap();
            for count in 0..3 {
                let (name, items) = ("x".repeat(count), vec![7; count]);
                assert_eq!(size.call(vm, game, (&name, &items))?, 2 * count as i64);
            }
            Ok(())
        },
    );
}

#[test]
fn the_host_keeps_closures() {
    let script = r#"
        string plain(int n) { return string(n); }
        main() { var total = 0; listen(fn(int n) -> string { total += n; return $"total {total}"; }); listen(plain); }"#;
    on_each_engine(script, |vm, game| {
        let listeners = game.listeners.clone();
        let mut heard = Vec::new();
        for listener in listeners.iter().chain(&listeners) {
            vm.collect();
            heard.push(listener.call(vm, game, (4,))?);
        }
        assert_eq!(heard, ["total 4", "4", "total 8", "4"]);
        Ok(())
    });
}

#[test]
fn the_host_keeps_objects() {
    let script = r#"
        interface Actor { int hit(int damage); }
        class Goblin : Actor { string name = "Gob"; int hp = 10; int hit(int damage) { hp -= damage; return hp; } }
        class Rock { }
        extern follow(Actor target);
        Rock rock() { return Rock{}; }
        main() { follow(Goblin{}); }"#;
    on_each_engine(script, |vm, game| {
        let goblin = game.followed.take().unwrap();
        let hit = vm.function::<(&Object, i64), i64>("Actor.hit").unwrap();
        assert_eq!(hit.call(vm, game, (&goblin, 3))?, 7);
        goblin.set(&mut vm.scope(game)?, "hp", 50)?;
        assert_eq!(hit.call(vm, game, (&goblin, 3))?, 47);
        assert_eq!(goblin.get::<String, _>(&mut vm.scope(game)?, "name")?, "Gob");
        assert_eq!(goblin.class(&mut vm.scope(game)?)?, "Goblin");

        let rock = vm.function::<(), Object>("rock").unwrap().call(vm, game, ())?;
        assert!(
            vm.function::<(Object, i64), i64>("Actor.hit")
                .unwrap()
                .call(vm, game, (rock, 1))
                .is_err()
        );
        let mut other = Vm::new(vm.program());
        assert_eq!(
            hit.call(&mut other, game, (&goblin, 1)).unwrap_err().message(),
            "the host passed an object of another VM"
        );
        Ok(())
    });
}

#[test]
fn a_function_works_in_many_vms_on_many_threads() {
    let program = loader("int count = 10; int step(int by) { count += by; return count; }")
        .load("main.sy")
        .unwrap();
    let step = Vm::new(&program).function::<(i64,), i64>("step").unwrap();
    let other = loader("int unused() { return 0; } int step(int by) { return -by; }")
        .load("main.sy")
        .unwrap();
    std::thread::scope(|threads| {
        for (program, expected) in [(&program, 12), (&program, 12), (&other, -2)] {
            let (mut vm, step) = (Vm::new(program), &step);
            threads.spawn(move || {
                assert_eq!(step.call(&mut vm, &mut Game::default(), (2,)), Ok(expected))
            });
        }
    });
}

#[test]
fn closures_can_be_added_at_run_time() {
    let offset = 100;
    let loader = loader("int run() { return shift(1, 2); }").with_api(|api| {
        api.function("shift", move |scope, (a, b): (i64, i64)| a + b + offset + scope.state().mana);
    });
    let mut vm = Vm::new(&loader.load("main.sy").unwrap());
    let mut game = Game { mana: 20, ..Game::default() };
    assert_eq!(vm.function::<(), i64>("run").unwrap().call(&mut vm, &mut game, ()), Ok(123));
}
