//! A body at rest. All the functions of a program wait at once, so each is packed into a few lists,
//! which take half the memory and are freed in one step.

use smallvec::SmallVec;
use symbel_bytecode::{Exit, Kind, Op, Operand, Reg, Site, SiteId};

use super::{Block, Body, Check, Inst};

/// Its lists hold the parts of each block and instruction in turn.
pub struct Packed {
    pub kinds: Box<[Kind]>,
    pub sites: Box<[Site]>,
    blocks: Box<[PackedBlock]>,
    insts: Box<[PackedInst]>,
    written: Box<[Reg]>,
    read: Box<[Operand]>,
}

/// The numbers are counts.
struct PackedBlock {
    params: u32,
    insts: u32,
    passed: u32,
    exit: Exit,
}

struct PackedInst {
    op: Op,
    results: u32,
    args: u32,
    site: SiteId,
    check: Check,
}

impl Packed {
    pub fn new(body: &Body) -> Packed {
        let mut insts = Vec::with_capacity(body.blocks.iter().map(|it| it.insts.len()).sum());
        let mut written = Vec::with_capacity(body.kinds.len());
        let mut read = Vec::with_capacity(2 * insts.capacity() + body.kinds.len());
        let pack = |block: &Block| {
            let params = append(&mut written, &block.params);
            insts.extend(block.insts.iter().map(|inst| PackedInst {
                op: inst.op,
                results: append(&mut written, &inst.results),
                args: append(&mut read, &inst.args),
                site: inst.site,
                check: inst.check,
            }));
            let passed = append(&mut read, &block.passed);
            PackedBlock {
                params,
                insts: block.insts.len() as u32,
                passed,
                exit: block.exit.clone(),
            }
        };
        Packed {
            kinds: body.kinds[..].into(),
            sites: body.sites[..].into(),
            blocks: body.blocks.iter().map(pack).collect(),
            insts: insts.into(),
            written: written.into(),
            read: read[..].into(),
        }
    }

    /// Those of the function.
    pub fn params(&self) -> &[Reg] {
        &self.written[..self.blocks[0].params as usize]
    }

    pub fn has_insts(&self) -> bool {
        !self.insts.is_empty()
    }

    /// A copy of each block.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        let (mut insts, mut written, mut read) = (&*self.insts, &*self.written, &*self.read);
        self.blocks.iter().map(move |block| {
            let params = SmallVec::from_slice(take(&mut written, block.params));
            let unpack = |&PackedInst { op, results, args, site, check }: &PackedInst| Inst {
                check,
                ..Inst::new(op, take(&mut written, results), take(&mut read, args), site)
            };
            let insts = take(&mut insts, block.insts).iter().map(unpack).collect();
            let passed = take(&mut read, block.passed).to_vec();
            Block { params, insts, exit: block.exit.clone(), passed }
        })
    }

    pub fn unpack(&self) -> Body {
        let blocks = self.blocks().collect();
        Body { kinds: self.kinds.to_vec(), blocks, sites: self.sites.to_vec() }
    }
}

/// Returns the count of `items`.
fn append<T: Copy>(list: &mut Vec<T>, items: &[T]) -> u32 {
    // Most have one or two, for which a call of `memcpy` is slow.
    items.iter().for_each(|&item| list.push(item));
    items.len() as u32
}

fn take<'a, T>(list: &mut &'a [T], count: u32) -> &'a [T] {
    list.split_off(..count as usize).expect("the counts add up")
}
