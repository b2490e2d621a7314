//! Brings control flow to its simplest form.

use symbel_bytecode::{BlockId, Exit};

use super::{Block, Body, Flow};

/// Compacts `body`, then gives each branch target that has other predecessors a block of its own.
pub fn tidy(body: &mut Body) -> Flow {
    let sources = compact(body);
    let mut last_split = vec![None; sources.len()];
    for index in 0..sources.len() {
        if matches!(body.blocks[index].exit, Exit::Jump(_)) {
            continue;
        }
        let mut exit = std::mem::take(&mut body.blocks[index].exit);
        for target in exit.targets_mut().iter_mut().filter(|target| sources[target.index()] > 1) {
            *target = match last_split[target.index()] {
                Some((source, edge)) if source == index => edge,
                _ => {
                    let edge = body.add_block(Block::jump(*target, Vec::new()));
                    last_split[target.index()] = Some((index, edge));
                    edge
                }
            };
        }
        body.blocks[index].exit = exit;
    }
    Flow::of(body)
}

/// Removes the blocks that are empty or unreachable, and joins those that always run in a row.
/// Returns how many predecessors each has left.
pub fn compact(body: &mut Body) -> Vec<u32> {
    let (reached, mut sources) = bypass_empty_blocks(body);
    for &id in &reached {
        while let Exit::Jump(next) = body[id].exit
            && sources[next.index()] == 1
            && body[next].params.is_empty()
        {
            let mut tail = std::mem::take(&mut body[next]);
            sources[next.index()] = 0;
            let block = &mut body[id];
            if block.insts.is_empty() {
                block.insts = tail.insts;
            } else {
                block.insts.append(&mut tail.insts);
            }
            (block.exit, block.passed) = (tail.exit, tail.passed);
        }
    }

    sources[0] = 1;
    if sources.contains(&0) {
        let mut ids = reached;
        ids.clear();
        let mut kept = 0;
        body.blocks.retain(|_| {
            let stays = sources[ids.len()] > 0;
            ids.push(BlockId(kept));
            kept += u32::from(stays);
            stays
        });
        sources.retain(|&count| count > 0);
        let targets = body.blocks.iter_mut().flat_map(|block| block.exit.targets_mut());
        targets.for_each(|target| *target = ids[target.index()]);
    }
    sources[0] = 0;
    sources
}

/// Returns the blocks that are still reached, each after one that leads to it, and the count of every
/// block's predecessors.
fn bypass_empty_blocks(body: &mut Body) -> (Vec<BlockId>, Vec<u32>) {
    let mut sources = vec![0; body.blocks.len()];
    let mut last_source = vec![None; body.blocks.len()];
    let mut reached = Vec::with_capacity(body.blocks.len());
    reached.push(BlockId(0));
    let mut next = 0;
    while let Some(&id) = reached.get(next) {
        next += 1;
        let mut exit = std::mem::take(&mut body[id].exit);
        exit.targets_mut().iter_mut().for_each(|target| *target = destination(body, *target));
        if let [first, rest @ ..] = exit.targets()
            && rest.iter().all(|other| other == first)
        {
            exit = Exit::Jump(*first);
        }
        for &target in exit.targets() {
            if last_source[target.index()].replace(id) != Some(id) {
                sources[target.index()] += 1;
                reached.extend((sources[target.index()] == 1).then_some(target));
            }
        }
        body[id].exit = exit;
    }
    (reached, sources)
}

/// The first block from `start` on that does anything. There is one, as every cycle holds a `Burn`.
fn destination(body: &mut Body, start: BlockId) -> BlockId {
    let mut end = start;
    while let Block { exit: Exit::Jump(next), params, insts, passed } = &body[end]
        && insts.is_empty()
        && params.is_empty()
        && passed.is_empty()
    {
        end = *next;
    }
    let mut at = start;
    while at != end {
        at = std::mem::replace(&mut body[at].exit.targets_mut()[0], end);
    }
    end
}
