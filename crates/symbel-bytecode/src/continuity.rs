//! What lets a running program go on as an edited one: all that saves and reloads need beyond types.
//!
//! The compiler works it out before optimising, so it is the same for every setting. Saves hold
//! [`Fingerprint`]s, [`Line`]s and [`Kin`] as they are encoded here.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{FuncId, GlobalId, InitialValue, Name, Operand, TypeId};

/// The part of a [`Module`](crate::Module) that only saves and reloads read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Continuity {
    /// The read-only globals and column entries that saves hold, because their initialisers use a
    /// variable, the random state or the host. The rest are computed anew.
    pub kept: Vec<(GlobalId, u32)>,
    /// The initial values that fields declare.
    pub defaults: Vec<FieldDefault>,
    /// The code behind the types of closures and frames.
    pub families: Vec<Family>,
    /// The places at which the frames of tasks and states can wait.
    pub routines: Vec<Routine>,
    /// For each set that has some, the declarations of its unnamed symbols, in id order.
    pub unnamed: Vec<(TypeId, Vec<Fingerprint>)>,
}

impl Continuity {
    /// The functions that compute the initial values of fields.
    pub fn functions(&self) -> impl Iterator<Item = FuncId> {
        self.defaults.iter().filter_map(|default| match default.value {
            InitialValue::Computed(function) => Some(function),
            InitialValue::Constant(_) => None,
        })
    }
}

/// What a field of a struct or a class holds in a value that was saved without it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldDefault {
    /// The struct or class.
    pub ty: TypeId,
    /// The position of the field.
    pub field: u32,
    /// Its value.
    pub value: InitialValue,
}

/// Hashes of the tokens of some source, from the most telling to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// All of it.
    pub whole: u32,
    /// A statement without the statements and closures in it; for a closure, the statement around it.
    pub head: u32,
    /// The head without its literals.
    pub shape: u32,
    /// The shape without its names.
    pub bare: u32,
    /// Whether it holds a string, which tells statements apart far better than a number does.
    pub has_text: bool,
}

/// Pieces of code that go by one name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Family {
    /// What they are.
    pub kin: Kin,
    /// Their name; for closures, that of the declaration around them.
    pub name: Name,
    /// In program order. Only closures and the methods of unnamed symbols come several to a name.
    pub members: Vec<Member>,
}

/// What the members of a [`Family`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kin {
    /// Functions, methods or tasks.
    Function,
    /// The body of a state.
    State,
    /// Closures, at any depth.
    Closure,
}

/// One piece of code in a [`Family`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// Its source.
    pub print: Fingerprint,
    /// The object that stands for it as a value.
    pub value: Option<TypeId>,
    /// Its frame.
    pub frame: Option<TypeId>,
}

/// What the frame of a task or a state holds at each place where it waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Routine {
    /// The type of the frame. Its first field is an index into `points`.
    pub frame: TypeId,
    /// The body, and then each statement, after the one around it.
    pub lines: Vec<Line>,
    /// The first is the start.
    pub points: Vec<Point>,
    /// The values that outlive a wait.
    pub slots: Vec<Held>,
    /// The field that says which deferred statements are pending.
    pub armed: Option<u32>,
}

/// One statement of a [`Routine`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// The index of the line around it.
    pub parent: u32,
    /// Its source.
    pub print: Fingerprint,
}

/// A place at which a [`Routine`] waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    /// The index of its line.
    pub line: u32,
    /// The value of [`Routine::armed`] there.
    pub armed: u32,
}

/// A variable, a pending operand or the frame of a called task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    /// The name of a variable. The others have none, and go by their order.
    pub name: String,
    /// The position of its field in the frame.
    pub field: u32,
    /// The points at which it has a value.
    pub points: Range<u32>,
    /// Those after which the value may be read.
    pub needed: Range<u32>,
    /// The constant that a variable is declared with.
    pub initial: Option<Operand>,
}
