//! The methods of graphs. A key that no exit mentions is a place without exits.

use super::arrays;
use crate::containers::network::{Exit, GAP};
use crate::error::Outcome;
use crate::object::{Array, Call, Graph, Value, Word};
use crate::text::number;

pub fn new<'a>(call: &mut Call<'a>) -> Outcome<Graph<'a>> {
    call.new_graph(call.result_type())
}

/// The name of an exit. Words that are out of range all become one.
#[inline]
fn name(way: Word) -> u32 {
    way.0.min(u64::from(GAP - 1)) as u32
}

#[inline(always)]
pub fn connect<'a>(
    call: &mut Call<'a>,
    this: Graph<'a>,
    from: Value<'a>,
    way: Word,
    to: Value<'a>,
    cost: f64,
) -> Outcome {
    if cost < 0.0 || cost.is_nan() {
        let mut shown = String::new();
        number::push_float(&mut shown, cost, None);
        return Err(call.fail(format_args!("an exit cannot cost {shown}: a cost is 0 or more")));
    }
    this.tidy(call)?;
    let (from, to) = (this.add_node(call, from)?, this.add_node(call, to)?);
    this.connect(call, from, Exit::new(name(way), to, cost))
}

#[inline(always)]
pub fn disconnect<'a>(call: &mut Call<'a>, this: Graph<'a>, from: Value<'a>, way: Word) -> Outcome {
    if let Some(from) = this.node(call, from)? {
        this.network(call).remove(from, name(way));
    }
    Ok(())
}

/// Finds an exit, opens or closes it if `open` says so, and gives it.
#[inline(always)]
fn exit<'a>(
    call: &mut Call<'a>,
    this: Graph<'a>,
    from: Value<'a>,
    way: Word,
    open: Option<bool>,
) -> Outcome<Option<Exit>> {
    let Some(from) = this.node(call, from)? else { return Ok(None) };
    Ok(this.network(call).find(from, name(way)).map(|exit| {
        if let Some(open) = open {
            exit.set_open(open);
        }
        *exit
    }))
}

#[inline(always)]
pub fn set_open<'a>(
    call: &mut Call<'a>,
    this: Graph<'a>,
    from: Value<'a>,
    way: Word,
    open: bool,
) -> Outcome {
    exit(call, this, from, way, Some(open)).map(drop)
}

#[inline(always)]
pub fn is_open<'a>(
    call: &mut Call<'a>,
    this: Graph<'a>,
    from: Value<'a>,
    way: Word,
) -> Outcome<Option<bool>> {
    Ok(exit(call, this, from, way, None)?.map(Exit::is_open))
}

#[inline(always)]
pub fn go<'a>(
    call: &mut Call<'a>,
    this: Graph<'a>,
    from: Value<'a>,
    way: Word,
) -> Outcome<Option<Value<'a>>> {
    let open = exit(call, this, from, way, None)?.filter(|exit| exit.is_open());
    Ok(open.map(|exit| this.key(exit.to)))
}

#[inline(always)]
pub fn exits<'a>(call: &mut Call<'a>, this: Graph<'a>, from: Value<'a>) -> Outcome<Array<'a>> {
    let from = this.node(call, from)?;
    let count = from.map_or(0, |from| this.exits(call, from).filter(|exit| exit.is_open()).count());
    let ways = call.new_array(call.result_type(), count as u64)?;
    if let Some(from) = from {
        let run = this.network(call).into_run(from);
        let (len, bytes) = (run.len(), size_of_val(run));
        call.charge(bytes)?;
        for position in 0..len {
            let exit = this.network(call).run(from)[position];
            if exit.is_open() {
                ways.push_scalar(call, exit.way.into())?;
            }
        }
    }
    Ok(ways.done())
}

/// A cheapest route that was just found.
struct Route {
    cost: f64,
    /// Its first and its last node, which are equal if it takes no exit.
    ends: (u32, u32),
}

fn search<'a>(
    call: &mut Call<'a>,
    this: Graph<'a>,
    from: Value<'a>,
    to: Value<'a>,
) -> Outcome<Option<Route>> {
    let (Some(start), Some(goal)) = (this.node(call, from)?, this.node(call, to)?) else {
        return Ok(call.equal_keys(from, to)?.then_some(Route { cost: 0.0, ends: (0, 0) }));
    };
    Ok(this.search(call, start, goal)?.map(|cost| Route { cost, ends: (start, goal) }))
}

/// The places on a cheapest route, or else its ways.
fn follow<'a>(
    call: &mut Call<'a>,
    this: Graph<'a>,
    from: Value<'a>,
    to: Value<'a>,
    places: bool,
) -> Outcome<Option<Array<'a>>> {
    let Some(Route { ends: (start, goal), .. }) = search(call, this, from, to)? else {
        return Ok(None);
    };
    let (nodes, mut node, mut len) = (this.network(call).nodes, goal, u64::from(places));
    while node != start {
        (node, len) = (nodes[node as usize].previous, len + 1);
    }
    let optional = &call.program.module().types[call.result_type().index()];
    let ty = optional.parts().next().expect("the result is an optional array");
    let (array, mut node) = (call.new_array(ty, len)?, goal);
    while node != start {
        let step = this.network(call).nodes[node as usize];
        match places {
            true => array.push(call, this.key(node))?,
            false => array.push_scalar(call, step.way.into())?,
        }
        node = step.previous;
    }
    if places {
        array.push(call, from)?;
    }
    arrays::reverse(call, array.done())?;
    Ok(Some(array.done()))
}

pub fn route<'a>(
    call: &mut Call<'a>,
    this: Graph<'a>,
    from: Value<'a>,
    to: Value<'a>,
) -> Outcome<Option<Array<'a>>> {
    follow(call, this, from, to, true)
}

pub fn directions<'a>(
    call: &mut Call<'a>,
    this: Graph<'a>,
    from: Value<'a>,
    to: Value<'a>,
) -> Outcome<Option<Array<'a>>> {
    follow(call, this, from, to, false)
}

pub fn distance<'a>(
    call: &mut Call<'a>,
    this: Graph<'a>,
    from: Value<'a>,
    to: Value<'a>,
) -> Outcome<Option<f64>> {
    Ok(search(call, this, from, to)?.map(|route| route.cost))
}
