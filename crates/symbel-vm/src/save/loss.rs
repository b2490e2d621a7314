//! What cannot be carried over, and how that is told.

use symbel_bytecode::continuity::Kin;
use symbel_bytecode::{Module, TypeId};

use super::format::{Code, Saved, SavedId, Schema};
use crate::text::shorten;

/// The most of a name from a save that a message shows.
const NAME_BYTES: usize = 200;

/// Why a value or an object has no counterpart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Loss<'m> {
    /// Its type is gone, or the code behind it.
    Type(SavedId),
    /// The symbol or the variant at this position is gone.
    Member(SavedId, u32),
    /// Its place has a type that it does not fit.
    Misfit(SavedId, TypeId),
    /// It is `none`, and its place is no longer optional.
    Absent(TypeId),
    /// It lacks a field or a capture that has no initial value.
    Field(SavedId, &'m str),
    /// Its key has become equal to an earlier one.
    Key,
    /// A frame's place cannot be found, or its values do not fit there.
    Place(SavedId),
    /// A frame lacks a variable that the code after its place reads.
    Variable(SavedId, &'m str),
    /// It is the frame of a state that can start over.
    Restart(SavedId),
    /// The program no longer has jobs at all.
    Jobs,
}

impl Loss<'_> {
    /// Whether it is about code and not about data, so that starting a state over mends it.
    pub fn is_of_place(self, schema: &Schema) -> bool {
        match self {
            Loss::Type(ty) => matches!(schema.types[ty as usize], Saved::Frame(..)),
            _ => matches!(self, Loss::Place(_) | Loss::Variable(..)),
        }
    }
}

/// The nearest place with a name that holds a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Global(u32),
    /// A field, a variant or a slot of a frame, by its position.
    Member(SavedId, u32),
    Host,
    Snapshot,
}

/// Words the losses of one restore.
pub struct Teller<'t> {
    pub schema: &'t Schema,
    pub module: &'t Module,
}

impl Teller<'_> {
    pub fn tell(&self, holder: Holder, loss: Loss<'_>, count: usize) -> String {
        let holder = self.holder(holder);
        let now = |ty| self.module.type_name(ty);
        let text = match loss {
            Loss::Type(ty) if loss.is_of_place(self.schema) => {
                format!("a job runs {}, which is gone", self.ty(ty))
            }
            Loss::Type(ty) if matches!(self.saved(ty), Saved::Closure(..)) => {
                format!("{holder} holds {}, which is gone or has changed too much", self.ty(ty))
            }
            Loss::Type(ty) => format!("{holder} holds {}, whose type is gone", self.ty(ty)),
            Loss::Member(ty, at) => {
                format!("{holder} holds {}, which is gone", self.member(ty, at))
            }
            Loss::Misfit(ty, wanted) => {
                format!("{holder} holds {}, which is no `{}`", self.ty(ty), now(wanted))
            }
            Loss::Absent(wanted) => format!("{holder} holds `none`, which is no `{}`", now(wanted)),
            Loss::Field(ty, name) if matches!(self.saved(ty), Saved::Closure(..)) => {
                format!("{holder} holds {}, which has not captured `{name}`", self.ty(ty))
            }
            Loss::Field(ty, name) => {
                format!(
                    "{holder} holds {}, whose new field `{name}` has no initial value",
                    self.ty(ty)
                )
            }
            Loss::Key => format!("{holder} holds two keys that are now equal"),
            Loss::Place(ty) => {
                format!(
                    "a job waits in {}, at a place that cannot be found beyond doubt",
                    self.ty(ty)
                )
            }
            Loss::Variable(ty, name) => {
                format!(
                    "a job waits in {}, and has no value for the new variable `{name}`",
                    self.ty(ty)
                )
            }
            Loss::Restart(ty) => format!("{} starts over", self.ty(ty)),
            Loss::Jobs => "jobs are running, and the program has no tasks or states".to_owned(),
        };
        if count > 1 { format!("{text} ({count} times)") } else { text }
    }

    fn saved(&self, ty: SavedId) -> &Saved {
        &self.schema.types[ty as usize]
    }

    fn holder(&self, holder: Holder) -> String {
        match holder {
            Holder::Host => "the host".to_owned(),
            Holder::Snapshot => "a snapshot".to_owned(),
            Holder::Global(index) => {
                let global = &self.schema.globals[index as usize];
                match global.rows.as_ref().map(|&(set, _)| self.saved(set)) {
                    Some(Saved::Symbol(set, ..)) => {
                        quoted(&format!("{}.{}", set.text, global.name.text))
                    }
                    _ if global.name.origin == LIBRARY => "a job".to_owned(),
                    _ => quoted(&global.name.text),
                }
            }
            Holder::Member(ty, at) => match self.saved(ty) {
                Saved::Record(name, _) if name.origin == LIBRARY => "a job".to_owned(),
                Saved::Closure(_, captures) => {
                    format!("{} in {}", quoted(&captures[at as usize].0), self.ty(ty))
                }
                Saved::Frame(_, waits) => match &*waits.slots[at as usize].0 {
                    "" => self.ty(ty),
                    name => format!("{} in {}", quoted(name), self.ty(ty)),
                },
                _ => self.member(ty, at),
            },
        }
    }

    fn member(&self, ty: SavedId, at: u32) -> String {
        let (owner, name) = match self.saved(ty) {
            Saved::Record(owner, fields) => (owner, &fields[at as usize].0),
            Saved::Enum(owner, variants) => (owner, &variants[at as usize].0),
            Saved::Symbol(owner, names, _) => (owner, &names[at as usize]),
            _ => return self.ty(ty),
        };
        match &**name {
            "" => format!("an unnamed symbol of {}", quoted(&owner.text)),
            name => quoted(&format!("{}.{name}", owner.text)),
        }
    }

    fn ty(&self, ty: SavedId) -> String {
        let plain = match self.saved(ty) {
            Saved::Record(name, _)
            | Saved::Enum(name, _)
            | Saved::Symbol(name, ..)
            | Saved::Host(name) => {
                return format!("a value of {}", quoted(&name.text));
            }
            &Saved::Closure(code, _) => return self.code(code, "function"),
            &Saved::Frame(code, _) => return self.code(code, "task"),
            Saved::Vector(lanes) => return format!("a `vec{lanes}`"),
            Saved::Int => "an `int`",
            Saved::Float => "a `float`",
            Saved::Bool => "a `bool`",
            Saved::Word => "a `word`",
            Saved::String => "a `string`",
            Saved::Text => "a `text`",
            Saved::Snapshot => "a `snapshot`",
            Saved::Flags(_) => "flags",
            Saved::Array(_) => "an array",
            Saved::Map(..) => "a map",
            Saved::Graph(_) => "a graph",
            _ => "a value",
        };
        plain.to_owned()
    }

    fn code(&self, code: Code, noun: &str) -> String {
        let family = &self.schema.families[code.family as usize];
        let name = quoted(&family.name.text);
        match family.kin {
            Kin::Function => format!("the {noun} {name}"),
            Kin::State => format!("the state {name}"),
            Kin::Closure => format!("a closure of {name}"),
        }
    }
}

/// The origin of what the built-in library declares.
pub const LIBRARY: &str = "$prelude";

/// A name from a save may be anything, a terminal's control codes included.
fn quoted(name: &str) -> String {
    format!("`{}`", shorten(name, NAME_BYTES).replace(char::is_control, "?"))
}
