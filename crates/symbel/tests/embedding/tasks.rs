//! Tasks of the host, and what the host hears of jobs.

use std::sync::mpsc;

use symbel::{Engine, Function, Scope, Vm};

use crate::game::Game;
use crate::{call, loader, on_each_engine};

const ASKER: &str = r#"
    task interview(string question) { blink(); out question, ask(question); }
    job first = spawn interview("a");
    main() { spawn interview("b"); spawn interview("c"); spawn interview("d"); }
    give_up() { first.cancel(); }"#;

#[test]
fn a_host_task_finishes_later_fails_or_is_cancelled() {
    on_each_engine(ASKER, |vm, game| {
        assert!(vm.tick(game, 1.0).is_empty() && vm.tick(game, 1.0).is_empty());
        let [a, b, c, d] = std::mem::take(&mut game.questions).try_into().ok().unwrap();
        assert_eq!((game.take_output(), a.1.is_cancelled()), ("abcd".to_owned(), false));

        call(vm, game, "give_up")?;
        assert!(a.1.is_cancelled());
        std::thread::spawn(|| b.1.finish(42)).join().unwrap();
        c.1.fail("no answer");
        drop(d);
        let errors: Vec<_> =
            vm.tick(game, 1.0).iter().map(|error| error.message().to_owned()).collect();
        assert_eq!(errors, ["no answer", "the host dropped a task without finishing it"]);
        assert_eq!((game.take_output(), vm.job_count(game)?), ("42".to_owned(), 0));
        Ok(())
    });
}

#[test]
fn the_host_hears_of_transitions_and_failures() {
    let script = "
        frame Fight { int hp; string log() { return $\"hp {hp}\"; } }
        state Intro { push Swing(Fight{hp: 0}); pop; }
        state Swing in Fight { out 1 / hp; pop; }
        main() { spawn Intro; }";
    on_each_engine(script, |vm, game| {
        let (sender, heard) = mpsc::channel();
        vm.on_transition(move |change| {
            sender.send(format!("{} {:?} {:?}", change.verb, change.from, change.to)).unwrap()
        });
        let errors = [vm.tick(game, 1.0), vm.tick(game, 1.0)].concat();
        assert_eq!(heard.try_recv().unwrap(), r#"push Some("Intro") Some("Swing")"#);
        assert_eq!(
            (errors[0].message(), errors[0].states()),
            ("cannot divide 1 by zero", "Swing: hp 0\nIntro")
        );
        Ok(())
    });
}

/// Runs `script`, whose `attempt(name)` has the host call a function and pass over its error.
fn output_with_callbacks(script: &'static str) -> String {
    let [interpreted, native] = [Engine::Interpreter, Engine::NativeEager].map(|engine| {
        let loader = loader(script).engine(engine).with_api(|api| {
            api.function("attempt", |scope: &mut Scope<Game>, (name,): (String,)| {
                _ = Function::<(), ()>::find(scope, &name).unwrap().call_in(scope, ());
            });
        });
        let (mut vm, mut game) = (Vm::new(&loader.load("main.sy").unwrap()), Game::default());
        let output = game.output.clone();
        vm.on_output(move |text| output.lock().unwrap().push_str(text));
        vm.start(&mut game).unwrap();
        assert!(vm.tick(&mut game, 1.0).is_empty());
        assert_eq!(vm.job_count(&mut game).unwrap(), 0);
        game.take_output()
    });
    assert_eq!(interpreted, native);
    native
}

#[test]
fn a_job_that_a_callback_cancels_unwinds_whatever_the_host_does_with_the_error() {
    let script = r#"
        job me = spawn work();
        int quit(int n) { defer out "quit "; me.cancel(); return n; }
        relay() { defer out "relay "; bounce("quit", 0); out "never "; }
        step() { defer out "step "; attempt("relay"); out "never "; }
        task work() { defer out "work "; step(); out "never "; }
        task bystander() { attempt("greet"); out "on"; }
        greet() { out "hello "; }
        main() { spawn bystander(); }"#;
    assert_eq!(output_with_callbacks(script), "quit relay step work hello on");
}

#[test]
fn the_defers_of_a_callback_that_has_failed_never_run() {
    let script = r#"
        job me = spawn work();
        broken() { defer out "never "; attempt("nothing"); fail("no"); }
        nothing() {}
        first() { defer out "first "; attempt("broken"); }
        second() { defer out "second "; attempt("broken"); me.cancel(); }
        task work() { defer out "work"; first(); second(); }"#;
    assert_eq!(output_with_callbacks(script), "first second work");
}
