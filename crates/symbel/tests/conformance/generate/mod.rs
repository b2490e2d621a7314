//! A seeded generator of well-typed programs that cover the whole language.
//!
//! The seed chooses a program's size and the few types that it works with, so that even in a small one
//! values flow from one statement to the next. Calls only go to functions that were declared earlier,
//! and loops are short, so a program nearly always ends. Its work happens in jobs, and in functions
//! named `step...` for the host to call, so that one run-time error does not hide the rest.

mod declarations;
mod expressions;
mod files;
mod forms;
mod jobs;
mod statements;
mod types;

use fastrand::Rng;

pub use files::{ENTRY, File};
use types::Ty;

/// The files of a program.
pub fn program(rng: Rng) -> Vec<File> {
    let mut generator = Generator { rng, ..Generator::default() };
    generator.declare_program();
    generator.files()
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Ty,
    assignable: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    params: Vec<Ty>,
    /// Whether its last parameter has a default.
    has_default: bool,
    result: Option<Ty>,
    is_task: bool,
}

/// What the code being written may do.
#[derive(Clone, Default)]
struct Permits {
    suspend: bool,
    leave_loop: bool,
    /// The forms of the statements that leave the function or the state.
    exits: Vec<String>,
    /// The type that `@T` stands for in them.
    result: Option<Ty>,
    /// A struct's method that changes `this` cannot capture it.
    capture: bool,
    call: bool,
}

impl Permits {
    /// What a top-level function or task may do.
    fn of_function(suspend: bool) -> Permits {
        Permits { suspend, capture: true, call: true, ..Permits::default() }
    }

    fn returning(self, result: Option<&Ty>) -> Permits {
        let exit = if result.is_some() { "return @T;" } else { "return;" };
        Permits { exits: vec![exit.to_owned()], result: result.cloned(), ..self }
    }
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    /// The most that there is of each kind of declaration.
    size: usize,
    has_jobs: bool,
    /// Whether it may use operations that fail at run time.
    is_reckless: bool,
    /// Whether it has only integers, in arrays and objects that alias, for the optimisers to reason about.
    /// Its arrays start with four elements and are indexed freely.
    is_dense: bool,
    declarations: Vec<String>,
    names: usize,
    /// The types that variables may have.
    types: Vec<Ty>,
    /// The one that it uses most.
    focus: Ty,
    /// The lanes of its vectors, and the type of its graphs' places.
    lanes: usize,
    node: Ty,
    /// The fields of each struct and class, and the variants of each enum.
    structs: Vec<Vec<Variable>>,
    classes: Vec<Vec<Variable>>,
    enums: Vec<Vec<Vec<Variable>>>,
    symbols: usize,
    /// The states without a frame.
    states: Vec<String>,
    functions: Vec<Function>,
    /// The types that need a function `as...`, which gives a value exactly that type.
    casts: Vec<Ty>,
    /// The globals, then the fields and locals in scope.
    scope: Vec<Variable>,
    permits: Permits,
}

impl Generator {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn find<T: Clone>(&mut self, items: &[T], test: impl Fn(&T) -> bool) -> Option<T> {
        let found: Vec<_> = items.iter().filter(|item| test(item)).collect();
        self.rng.choice(found).cloned()
    }

    /// Writes code with `added` in scope and these permits.
    fn within<R>(
        &mut self,
        added: &[Variable],
        permits: Permits,
        write: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = (self.scope.len(), std::mem::replace(&mut self.permits, permits));
        self.scope.extend_from_slice(added);
        let written = write(self);
        self.scope.truncate(outer.0);
        self.permits = outer.1;
        written
    }
}

fn list<T>(items: &[T], each: impl FnMut(&T) -> String, separator: &str) -> String {
    items.iter().map(each).collect::<Vec<_>>().join(separator)
}

fn typed(variables: &[Variable]) -> String {
    list(variables, |variable| format!("{} {}", variable.ty, variable.name), ", ")
}
