//! Tasks of the host, and what the host hears of jobs.

use std::sync::mpsc;

use crate::{call, on_each_engine};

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
