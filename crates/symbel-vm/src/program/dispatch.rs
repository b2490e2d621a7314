//! The table that finds the function behind a method call in one load.
//!
//! Each method of each interface is a sparse row, indexed by the type of the receiver. The rows are
//! shifted until they fit into each other's gaps. Verified code never reads a gap.

use symbel_bytecode::{FuncId, Module, Type, TypeId};

use crate::LoadError;

/// How many places a row tries before it goes to the end of the table.
const TRIES: usize = 64;
const GAP: FuncId = FuncId(u32::MAX);

/// The implementations of all methods.
pub struct Dispatch {
    pub functions: Vec<FuncId>,
    /// Where type 0 would stand in each row, by interface and method.
    bases: Vec<Box<[isize]>>,
}

impl Dispatch {
    pub fn new(module: &Module) -> Result<Dispatch, LoadError> {
        let mut implementers: Vec<Vec<(usize, &[FuncId])>> = vec![Vec::new(); module.types.len()];
        let mut entries = 0;
        for (id, ty) in module.types.iter().enumerate() {
            let Type::Object(object) = ty else { continue };
            for given in &object.implements {
                implementers[given.interface.index()].push((id, &given.methods));
                entries += given.methods.len();
            }
        }
        let mut packer = Packer::default();
        let mut bases = Vec::with_capacity(module.types.len());
        for (ty, implementers) in module.types.iter().zip(&implementers) {
            let methods =
                if let Type::Interface(interface) = ty { interface.methods.len() } else { 0 };
            let rows = (0..methods).map(|method| {
                let base =
                    packer.place(implementers.iter().map(|(id, methods)| (*id, methods[method])));
                (packer.functions.len() <= (1 << 24) + 64 * entries).then_some(base)
            });
            bases.push(rows.collect::<Option<_>>().ok_or_else(|| {
                LoadError("the program's interfaces have too many methods and classes".to_owned())
            })?);
        }
        Ok(Dispatch { functions: packer.functions, bases })
    }

    #[inline]
    pub fn base(&self, interface: TypeId, method: u32) -> isize {
        self.bases[interface.index()][method as usize]
    }
}

#[derive(Default)]
struct Packer {
    functions: Vec<FuncId>,
    /// Where the search for gaps goes on. It only moves forwards, so packing takes linear time.
    search: usize,
    previous: isize,
}

impl Packer {
    /// Adds a row, which is in type order, and gives its base.
    fn place(&mut self, row: impl Iterator<Item = (usize, FuncId)> + Clone) -> isize {
        let Some((first, _)) = row.clone().next() else { return 0 };
        let is_gap = |at: usize| self.functions.get(at).is_none_or(|&function| function == GAP);
        let fits = |&start: &usize| row.clone().all(|(id, _)| is_gap(start + id - first));
        // Closures implement one method each, so the rows of all function types fit at one base.
        let start = first.checked_add_signed(self.previous).filter(fits).unwrap_or_else(|| {
            let gaps = (self.search..).filter(|&at| is_gap(at));
            let start = gaps.take(TRIES).find(fits);
            self.search = start.unwrap_or(self.search + TRIES).min(self.functions.len());
            start.unwrap_or(self.functions.len())
        });
        for (id, function) in row {
            let at = start + id - first;
            self.functions.resize(self.functions.len().max(at + 1), GAP);
            self.functions[at] = function;
        }
        self.previous = start as isize - first as isize;
        self.previous
    }
}
