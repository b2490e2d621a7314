//! Frames and timers. The `states` example has the tests of logs and backtraces.

use symbel_sets::machine::{Machine, Step, Turn};
use symbel_sets::{states, symbol};

states!(Descent for Vec<(u32, f64, f64)>, frame u32);

#[symbol(Descent)]
fn down(turn: Turn<Descent>) -> Step<Descent> {
    if *turn.frame == 0 { Step::next(&UP) } else { Step::push(&DOWN, *turn.frame - 1, &UP) }
}

#[symbol(Descent)]
fn up(turn: Turn<Descent>) -> Step<Descent> {
    turn.world.push((*turn.frame, turn.state_time, turn.frame_time));
    if turn.state_time < turn.dt { Step::stay() } else { Step::pop() }
}

#[test]
fn each_level_has_its_own_frame_and_timers() {
    let (mut machine, mut seen) = (Machine::new(&DOWN, 1), Vec::new());
    while machine.step(&mut seen, 1.0).is_some() {}
    assert_eq!(seen, [(0, 0.0, 1.0), (0, 1.0, 2.0), (1, 0.0, 4.0), (1, 1.0, 5.0)]);
    assert_eq!((machine.state(), machine.depth()), (None, 0));
}

#[test]
fn a_deep_stack_takes_no_native_stack() {
    let mut machine = Machine::new(&DOWN, 100_000);
    for _ in 0..100_000 {
        machine.step(&mut Vec::new(), 0.0);
    }
    assert_eq!(machine.depth(), 100_001);
}
