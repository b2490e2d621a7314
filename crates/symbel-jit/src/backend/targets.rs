//! The table through which native code makes the calls that are not direct.
//!
//! It has a row for each function, then for each entry of the program's method table, then for each
//! symbol of each set method. So any such call is one load. A row is null until there is a body to
//! call, and a caller that finds null goes through the VM.

use std::sync::atomic::{AtomicPtr, Ordering};

use foldhash::HashMap;
use symbel_bytecode::{FuncId, TableId, TypeId};
use symbel_vm::Program;

/// The table of one mode. Its rows never move.
pub struct Targets {
    bodies: Box<[AtomicPtr<()>]>,
    functions: Box<[FuncId]>,
    first_method: usize,
    first_of_table: Vec<usize>,
}

/// The addresses from which an index counts rows.
#[derive(Clone, Copy)]
pub struct Rows {
    /// Of the code to call.
    pub bodies: *const AtomicPtr<()>,
    /// Of the function that each row stands for.
    pub functions: *const FuncId,
}

impl Targets {
    /// A table without any code.
    pub fn new(program: &Program) -> Targets {
        let module = program.module();
        let mut functions: Vec<_> = (0..module.functions.len()).map(FuncId::new).collect();
        let first_method = functions.len();
        functions.extend(program.methods());
        let mut first_of_table = Vec::with_capacity(module.tables.len());
        for table in &module.tables {
            first_of_table.push(functions.len());
            functions.extend(&table.functions);
        }
        let bodies = functions.iter().map(|_| AtomicPtr::default()).collect();
        Targets { bodies, functions: functions.into(), first_method, first_of_table }
    }

    /// The rows that a function id indexes.
    pub fn of_functions(&self) -> Rows {
        self.rows(0)
    }

    /// The rows that the type id of a receiver indexes.
    pub fn of_method(&self, program: &Program, interface: TypeId, method: u32) -> Rows {
        self.rows(self.first_method as isize + program.method_base(interface, method))
    }

    /// The rows that a symbol's id indexes.
    pub fn of_table(&self, table: TableId) -> Rows {
        self.rows(self.first_of_table[table.index()] as isize - 1)
    }

    /// Sends the calls of these functions to this code.
    pub fn fill(&self, bodies: &HashMap<FuncId, *const ()>) {
        for (row, function) in self.bodies.iter().zip(&self.functions) {
            if let Some(body) = bodies.get(function) {
                row.store(body.cast_mut(), Ordering::Release);
            }
        }
    }

    fn rows(&self, first: isize) -> Rows {
        Rows {
            bodies: self.bodies.as_ptr().wrapping_offset(first),
            functions: self.functions.as_ptr().wrapping_offset(first),
        }
    }
}
