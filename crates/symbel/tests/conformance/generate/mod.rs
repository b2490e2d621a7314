//! A seeded generator of well-typed programs that cover the whole language.
//!
//! Calls only go to functions that were declared earlier, and loops are short, so a program nearly
//! always ends. Most of its work happens in jobs, so that one run-time error does not hide the rest.

mod declarations;
mod expressions;
mod statements;
mod types;

use fastrand::Rng;

use types::Ty;

/// The program for `seed`.
pub fn program(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), ..Generator::default() };
    generator.declare_program();
    generator.source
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
    result: Ty,
    is_task: bool,
}

/// What the code being written may do.
#[derive(Clone, Default)]
struct Permits {
    suspend: bool,
    leave_loop: bool,
    /// The type that it may return.
    result: Option<Ty>,
    /// A struct's method that changes `this` cannot capture it.
    capture: bool,
    call: bool,
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    source: String,
    names: usize,
    /// The types that variables may have.
    types: Vec<Ty>,
    /// The fields of each struct and class, and the variants of each enum.
    structs: Vec<Vec<Variable>>,
    classes: Vec<Vec<Variable>>,
    enums: Vec<Vec<Vec<Variable>>>,
    symbols: usize,
    functions: Vec<Function>,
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
