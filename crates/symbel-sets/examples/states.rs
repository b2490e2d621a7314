//! A story as a state machine, which calls a fight as a subroutine with a frame of its own.
//!
//! `cargo run -p symbel-sets --example states`

use std::fmt;
use symbel_sets::machine::{Machine, Step, Turn};
use symbel_sets::{states, symbol};

#[derive(Default)]
struct Game {
    brave: bool,
    lines: Vec<&'static str>,
}

/// The flat machine: scenes that lead to scenes.
mod story {
    use super::*;

    states!(pub(super) Scene for Game);

    #[symbol(Scene)]
    pub(super) fn gate(turn: Turn<Scene>) -> Step<Scene> {
        turn.world.lines.push("Something stirs behind the gate.");
        Step::next(if turn.world.brave { &TROLL } else { &HOME })
    }

    /// Pushing names the state to come back to, so the fight need not know who called it.
    #[symbol(Scene)]
    fn troll(_: Turn<Scene>) -> Step<Scene> {
        Step::push(&fight::SWING, fight::Fight { enemy: "troll", health: 2 }, &HOME)
    }

    #[symbol(Scene)]
    fn home(turn: Turn<Scene>) -> Step<Scene> {
        turn.world.lines.push("You walk home.");
        Step::pop()
    }
}

/// States that share the variables of a frame.
mod fight {
    use super::*;

    pub(super) struct Fight {
        pub enemy: &'static str,
        pub health: u32,
    }

    /// The frame's line in a backtrace.
    impl fmt::Debug for Fight {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "the {} has {} health", self.enemy, self.health)
        }
    }

    states!(pub(super) Fighting for Game, frame Fight);

    #[symbol(Fighting)]
    pub(super) fn swing(turn: Turn<Fighting>) -> Step<Fighting> {
        turn.frame.health -= 1;
        if turn.frame.health == 0 { Step::pop() } else { Step::next(&RECOVER) }
    }

    #[symbol(Fighting)]
    fn recover(turn: Turn<Fighting>) -> Step<Fighting> {
        if turn.state_time < 1.0 { Step::stay() } else { Step::next(&SWING) }
    }
}

fn main() {
    let mut game = Game { brave: true, ..Game::default() };
    let mut machine = Machine::new(&story::GATE, ());
    while let Some(transition) = machine.step(&mut game, 0.5) {
        game.lines.drain(..).for_each(|line| println!("\"{line}\""));
        println!("{transition}");
        machine.backtrace().for_each(|level| println!("    {level}"));
    }
}

#[cfg(test)]
fn log(game: &mut Game) -> Vec<String> {
    let mut machine = Machine::new(&story::GATE, ());
    std::iter::from_fn(|| machine.step(game, 0.5)).map(|step| step.to_string()).collect()
}

#[test]
fn a_flat_machine_follows_its_decisions() {
    let mut game = Game::default();
    assert_eq!(log(&mut game), ["gate goes to home", "home ends"]);
    assert_eq!(game.lines, ["Something stirs behind the gate.", "You walk home."]);
}

#[test]
fn a_pushed_machine_returns_where_its_caller_said() {
    let expected = [
        "gate goes to troll",
        "troll pushes swing",
        "swing goes to recover",
        "recover stays",
        "recover stays",
        "recover goes to swing",
        "swing pops to home",
        "home ends",
    ];
    assert_eq!(log(&mut Game { brave: true, ..Game::default() }), expected);
}

#[test]
fn a_backtrace_shows_states_timers_and_frames() {
    let mut game = Game { brave: true, ..Game::default() };
    let mut machine = Machine::new(&story::GATE, ());
    for _ in 0..4 {
        machine.step(&mut game, 0.5);
    }
    let expected = "\
Fighting::recover (1.00 s): the troll has 1 health
Scene::troll, then home (2.00 s)
";
    assert_eq!((machine.depth(), machine.to_string().as_str()), (2, expected));
}
