//! Turns a body back into bytecode that both engines like.

mod coalesce;
mod copies;
mod layout;
mod schedule;

use symbel_bytecode::{Function, Instr, Kind, Reg};

use crate::ir::{Body, Flow, Inst, SiteCopier};

/// The function that has the code of `body` and the name and results of `original`.
pub fn emit(mut body: Body, flow: &Flow, original: &Function) -> Function {
    schedule::schedule(&mut body);
    if body.blocks.len() > 1 {
        coalesce::coalesce(&mut body, flow);
        copies::share_edges(&mut body, flow);
        copies::replace_params(&mut body);
        layout::lay_out(&mut body);
    }
    renumber(&mut body);
    let mut sites = Vec::with_capacity(body.sites.len());
    let mut copier = SiteCopier::new(&body.sites, None);
    // Draining gives each list a new allocation of its exact size.
    let blocks = body.blocks.drain(..).map(|mut block| {
        let instrs = block.insts.drain(..).map(|Inst { op, results, args, site, .. }| Instr {
            op,
            results,
            args,
            site: copier.copy(site, &mut sites),
        });
        symbel_bytecode::Block { instrs: instrs.collect(), exit: block.exit }
    });
    let blocks = blocks.collect();
    Function {
        name: original.name.clone(),
        params: original.params,
        results: original.results.clone(),
        registers: body.kinds.clone(),
        blocks,
        sites,
    }
}

/// Numbers the registers that are in use from 0, in the order that they appear.
pub fn renumber(body: &mut Body) {
    let mut numbers = vec![None; body.kinds.len()];
    let mut kinds: Vec<Kind> = Vec::with_capacity(body.kinds.len().min(256));
    for block in &mut body.blocks {
        block.rename(|reg| {
            *numbers[reg.index()].get_or_insert_with(|| {
                kinds.push(body.kinds[reg.index()]);
                Reg::new(kinds.len() - 1)
            })
        });
    }
    body.kinds = kinds;
}
