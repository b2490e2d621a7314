//! State machines whose states are symbols, with a stack and typed frames.
//!
//! [`states!`](crate::states) declares a set of states that share a *frame*: their variables. A
//! state is a function that returns a [`Step`]. It can go next only to a state of its own set, and
//! can push a state of any set with a fresh frame; the compiler checks both. A flat machine is one
//! set that never pushes.
//!
//! ```
//! use symbel_sets::machine::{Machine, Step, Turn};
//! use symbel_sets::{states, symbol};
//!
//! states!(Door for Vec<&'static str>);
//!
//! #[symbol(Door)]
//! fn open(turn: Turn<Door>) -> Step<Door> {
//!     if turn.state_time < 2.0 { Step::stay() } else { Step::next(&CLOSE) }
//! }
//!
//! #[symbol(Door)]
//! fn close(turn: Turn<Door>) -> Step<Door> {
//!     turn.world.push("slam");
//!     Step::pop()
//! }
//!
//! let (mut machine, mut sounds) = (Machine::new(&OPEN, ()), Vec::new());
//! while machine.step(&mut sounds, 1.0).is_some() {}
//! assert_eq!(sounds, ["slam"]);
//! ```

use crate::{AnySymbol, Set, Symbol};
use std::fmt;

/// A set of states. [`states!`](crate::states) implements it.
pub trait State: Set {
    /// What every state of a machine works on.
    type World: 'static;
    /// The variables that the states of this set share. Its `Debug` form is its log.
    type Frame: fmt::Debug + Send + 'static;

    /// Runs the state once.
    fn run(&self, turn: Turn<'_, Self>) -> Step<Self>;
}

/// Declares a set of states: `states!(pub Scene for Game)`, or with a frame,
/// `states!(pub Fighting for Game, frame Fight)`.
#[macro_export]
macro_rules! states {
    ($(#[$attribute:meta])* $visibility:vis $name:ident for $world:ty) => {
        $crate::states!($(#[$attribute])* $visibility $name for $world, frame ());
    };
    ($(#[$attribute:meta])* $visibility:vis $name:ident for $world:ty, frame $frame:ty) => {
        #[$crate::set(crate = $crate)]
        $(#[$attribute])*
        $visibility struct $name {
            /// The state's function.
            pub run: fn($crate::machine::Turn<'_, $name>) -> $crate::machine::Step<$name>,
        }

        impl $crate::machine::State for $name {
            type World = $world;
            type Frame = $frame;

            fn run(&self, turn: $crate::machine::Turn<'_, Self>) -> $crate::machine::Step<Self> {
                (self.run)(turn)
            }
        }
    };
}

/// What a state is given each time that it runs.
pub struct Turn<'a, S: State> {
    /// What was passed to [`Machine::step`].
    pub world: &'a mut S::World,
    /// The variables of this level of the stack.
    pub frame: &'a mut S::Frame,
    /// The time that this step stands for.
    pub dt: f64,
    /// The time of the state's earlier steps since it was entered: zero on the first.
    pub state_time: f64,
    /// The time since the frame was pushed, that spent in frames above it included.
    pub frame_time: f64,
}

/// What a state of the set `S` does next.
#[must_use]
pub struct Step<S: State> {
    next: Option<&'static Symbol<S>>,
    change: Change<S::World>,
}

enum Change<W> {
    None,
    Push(Box<dyn Level<W>>),
    Pop,
}

impl<S: State> Step<S> {
    /// Runs this state again, with its timer still running.
    pub fn stay() -> Self {
        Self { next: None, change: Change::None }
    }

    /// Enters `state`, in the same frame.
    pub fn next(state: &'static Symbol<S>) -> Self {
        Self { next: Some(state), change: Change::None }
    }

    /// Enters `state` in a new frame, and `then` in this one when that frame pops.
    pub fn push<T: State<World = S::World>>(
        state: &'static Symbol<T>,
        frame: T::Frame,
        then: &'static Symbol<S>,
    ) -> Self {
        Self { next: Some(then), change: Change::Push(Activation::boxed(state, frame)) }
    }

    /// Drops this frame. The machine is finished when its last frame pops.
    pub fn pop() -> Self {
        Self { next: None, change: Change::Pop }
    }
}

/// A level of the stack, with the type of its frame erased.
trait Level<W>: Send {
    fn state(&self) -> AnySymbol;
    fn log(&self) -> Option<String>;
    /// Also tells whether a state was entered.
    fn run(&mut self, world: &mut W, dt: f64, times: [f64; 2]) -> (bool, Change<W>);
}

struct Activation<S: State> {
    state: &'static Symbol<S>,
    frame: S::Frame,
}

impl<S: State> Activation<S> {
    fn boxed(state: &'static Symbol<S>, frame: S::Frame) -> Box<dyn Level<S::World>> {
        Box::new(Self { state, frame })
    }
}

impl<S: State> Level<S::World> for Activation<S> {
    fn state(&self) -> AnySymbol {
        self.state.into()
    }

    fn log(&self) -> Option<String> {
        (size_of::<S::Frame>() > 0).then(|| format!("{:?}", self.frame))
    }

    fn run(&mut self, world: &mut S::World, dt: f64, times: [f64; 2]) -> (bool, Change<S::World>) {
        let [state_time, frame_time] = times;
        let step =
            self.state.run(Turn { world, frame: &mut self.frame, dt, state_time, frame_time });
        self.state = step.next.unwrap_or(self.state);
        (step.next.is_some(), step.change)
    }
}

struct Entry<W> {
    level: Box<dyn Level<W>>,
    /// The state that ran last or runs next: under the top, the one that pushed.
    shown: AnySymbol,
    pushed_at: f64,
}

/// A stack of states over the world `W`. Its `Display` form is its backtrace.
pub struct Machine<W> {
    stack: Vec<Entry<W>>,
    now: f64,
    state_time: f64,
}

impl<W> Machine<W> {
    /// A machine that is about to run `state` in `frame`.
    pub fn new<S: State<World = W>>(state: &'static Symbol<S>, frame: S::Frame) -> Self {
        let mut machine = Self { stack: Vec::new(), now: 0.0, state_time: 0.0 };
        machine.push(Activation::boxed(state, frame));
        machine
    }

    /// Runs the top state once and lets `dt` pass. Returns what happened, to log or to ignore, or
    /// `None` if the machine had already finished.
    pub fn step(&mut self, world: &mut W, dt: f64) -> Option<Transition> {
        let top = self.stack.last_mut()?;
        let from = top.shown;
        let (entered, change) =
            top.level.run(world, dt, [self.state_time, self.now - top.pushed_at]);
        self.now += dt;
        let kind = match change {
            Change::None if entered => TransitionKind::Next,
            Change::None => TransitionKind::Stay,
            Change::Push(level) => {
                self.push(level);
                TransitionKind::Push
            }
            Change::Pop => {
                self.stack.pop();
                TransitionKind::Pop
            }
        };
        self.state_time = if kind == TransitionKind::Stay { self.state_time + dt } else { 0.0 };
        if let Some(top) = self.stack.last_mut() {
            top.shown = top.level.state();
        }
        Some(Transition { from, kind, to: self.state() })
    }

    /// The state that runs next, unless the machine has finished.
    pub fn state(&self) -> Option<AnySymbol> {
        self.stack.last().map(|top| top.shown)
    }

    /// The number of frames: zero once the machine has finished.
    pub fn depth(&self) -> usize {
        self.stack.len()
    }

    /// The levels of the stack, from the top down.
    pub fn backtrace(&self) -> impl Iterator<Item = Trace> {
        self.stack.iter().rev().enumerate().map(|(below_top, entry)| Trace {
            state: entry.shown,
            then: (below_top > 0).then(|| entry.level.state()),
            frame_time: self.now - entry.pushed_at,
            log: entry.level.log(),
        })
    }

    fn push(&mut self, level: Box<dyn Level<W>>) {
        self.stack.push(Entry { shown: level.state(), level, pushed_at: self.now });
    }
}

impl<W> fmt::Display for Machine<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.backtrace().try_for_each(|trace| writeln!(f, "{trace}"))
    }
}

/// One step of a machine. Its `Display` form is a line for a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transition {
    /// The state that ran.
    pub from: AnySymbol,
    /// What it returned.
    pub kind: TransitionKind,
    /// The state that runs next, unless the machine has finished.
    pub to: Option<AnySymbol>,
}

/// Which of the [`Step`]s a state returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransitionKind {
    /// [`Step::stay`].
    Stay,
    /// [`Step::next`].
    Next,
    /// [`Step::push`].
    Push,
    /// [`Step::pop`].
    Pop,
}

impl fmt::Display for Transition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let from = self.from;
        match (self.kind, self.to) {
            (_, None) => write!(f, "{from} ends"),
            (TransitionKind::Stay, _) => write!(f, "{from} stays"),
            (TransitionKind::Next, Some(to)) => write!(f, "{from} goes to {to}"),
            (TransitionKind::Push, Some(to)) => write!(f, "{from} pushes {to}"),
            (TransitionKind::Pop, Some(to)) => write!(f, "{from} pops to {to}"),
        }
    }
}

/// One level of a backtrace.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// At the top, the state that runs next; under it, the state that pushed.
    pub state: AnySymbol,
    /// Under the top, the state that is entered when the level above pops.
    pub then: Option<AnySymbol>,
    /// The time since the frame was pushed.
    pub frame_time: f64,
    /// The frame's `Debug` form, if it has variables.
    pub log: Option<String>,
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.state)?;
        if let Some(then) = self.then {
            write!(f, ", then {then}")?;
        }
        write!(f, " ({:.2} s)", self.frame_time)?;
        self.log.iter().try_for_each(|log| write!(f, ": {log}"))
    }
}
