//! Graphs: a map of keys without values, and a [network](crate::containers::network) beside it.
//!
//! The map has no dead entries, so the number of a key's entry is the number of its node.
//!
//! To copy a graph, read the [key](Graph::key) and the [exits](Graph::exits) of each node. To rebuild
//! it, [add](Graph::add_node) the keys to a new one, and [connect](Graph::connect) the exits of each
//! node in order. Routes then fall as they did.

use std::cell::UnsafeCell;

use symbel_bytecode::TypeId;

use super::store::Store;
use super::{
    AnyKeys, Call, KeyForm, Map, MapHead, PlainKeys, StringKeys, Value, WordKeys, pointer,
};
use crate::containers::network::{Exit, GAP, Network, Node, State, UNNAMED};
use crate::containers::route::{Progress, Search};
use crate::error::Outcome;
use crate::program::{Form, Program};

const WHAT: &str = "a graph";

/// The object of a graph. The marker reads its start as a map.
#[repr(C)]
pub struct GraphHead {
    pub(crate) keys: MapHead,
    /// The slices of its network: nodes, costs, pool and queue.
    pub(crate) stores: [Store; 4],
    state: UnsafeCell<State>,
}

/// A graph object.
#[derive(Clone, Copy)]
pub struct Graph<'a>(Map<'a>);

impl<'a> Graph<'a> {
    /// A view of a reference.
    ///
    /// # Safety
    ///
    /// It is a graph of this program that stays alive for `'a`.
    #[inline(always)]
    pub unsafe fn new(word: u64, program: &'a Program) -> Graph<'a> {
        // SAFETY: a graph starts as a map does, and its shape is that of its entries.
        Graph(unsafe { Map::new(word, program) })
    }

    /// Its address.
    #[inline(always)]
    pub fn word(self) -> u64 {
        self.0.word()
    }

    fn head(self) -> &'a GraphHead {
        // SAFETY: it is a live graph, whose fields are all cells.
        unsafe { &*pointer(self.word()) }
    }

    /// Its exits.
    #[inline(always)]
    pub fn network<'c>(self, _call: &'c mut Call<'a>) -> Network<'c> {
        let GraphHead { stores: [nodes, costs, pool, queue], state, .. } = self.head();
        // SAFETY: every way to the state and the stores takes the call, which this borrows.
        unsafe {
            Network {
                state: &mut *state.get(),
                nodes: &mut nodes.items()[..self.node_count()],
                costs: &mut costs.items()[..self.node_count()],
                pool: pool.items(),
                queue: queue.items(),
            }
        }
    }

    /// How many nodes it has. Some may have lost all exits from and to them.
    pub fn node_count(self) -> usize {
        self.0.len()
    }

    /// The key of a node.
    pub fn key(self, node: u32) -> Value<'a> {
        self.0.key_at(node as usize)
    }

    /// The exits of a node in order, open or not.
    pub fn exits<'c>(self, call: &'c mut Call<'a>, node: u32) -> impl Iterator<Item = Exit> + 'c {
        self.network(call).into_run(node).iter().copied().filter(|exit| exit.way != GAP)
    }

    /// The node that has this key.
    #[inline(always)]
    pub fn node(self, call: &mut Call<'a>, key: Value<'a>) -> Outcome<Option<u32>> {
        match self.0.shape.keys {
            // Most places are symbols, objects or numbers.
            KeyForm::Word => self.0.number_of::<WordKeys>(call, key),
            _ => self.node_of_content(call, key),
        }
    }

    #[inline(never)]
    fn node_of_content(self, call: &mut Call<'a>, key: Value<'a>) -> Outcome<Option<u32>> {
        match self.0.shape.keys {
            KeyForm::String => self.0.number_of::<StringKeys>(call, key),
            KeyForm::Plain => self.0.number_of::<PlainKeys>(call, key),
            _ => self.0.number_of::<AnyKeys>(call, key),
        }
    }

    /// The node that has this key, which is a new one if none had. May collect.
    pub fn add_node(self, call: &mut Call<'a>, key: Value<'a>) -> Outcome<u32> {
        if let Some(node) = self.node(call, key)? {
            return Ok(node);
        }
        let ([nodes, costs, ..], node) = (&self.head().stores, self.node_count());
        nodes.reserve::<Node>(call, node + 1, WHAT)?;
        costs.reserve::<u64>(call, node + 1, WHAT)?;
        self.0.set::<AnyKeys>(call, key, Value { ty: self.0.shape.item, words: &[] })?;
        self.network(call).reset(node as u32);
        Ok(node as u32)
    }

    /// Gives a node an exit, in the place of the one that has its name. May collect.
    pub fn connect(self, call: &mut Call<'a>, from: u32, exit: Exit) -> Outcome {
        assert!((exit.to as usize) < self.node_count() && exit.way != GAP);
        let mut network = self.network(call);
        if exit.way != UNNAMED
            && let Some(old) = network.find(from, exit.way)
        {
            *old = exit;
            return Ok(());
        }
        let room = network.room_to_add(from);
        self.head().stores[2].reserve::<Exit>(call, room, WHAT)?;
        self.network(call).add(from, exit);
        Ok(())
    }

    /// Now and then lets go of the keys that no exit uses any more, which renumbers the nodes.
    pub fn tidy(self, call: &mut Call<'a>) -> Outcome {
        let Some(work) = self.network(call).sweep_due() else { return Ok(()) };
        call.charge(work)?;
        if self.network(call).sweep() < self.node_count() {
            self.0.retain(call, |call, node| self.network(call).kept(node));
        }
        self.network(call).swept();
        Ok(())
    }

    /// The cost of a cheapest route, whose nodes then tell the one before them. May collect.
    pub fn search(self, call: &mut Call<'a>, from: u32, to: u32) -> Outcome<Option<f64>> {
        let mut search = Search::new(from, to);
        let mut run = || loop {
            self.head().stores[3].reserve::<[u64; 2]>(call, search.room, WHAT)?;
            let (progress, exits) = search.step(self.network(call));
            call.charge(exits * size_of::<Exit>())?;
            match progress {
                Progress::Found(cost) => return Ok(Some(cost)),
                Progress::NoRoute => return Ok(None),
                Progress::Unfinished => {}
            }
        };
        let outcome = run();
        search.end(self.network(call));
        outcome
    }
}

/// Copying whole graphs of one type, as snapshots do.
impl<'a> Graph<'a> {
    pub(super) fn keys(self) -> Map<'a> {
        self.0
    }

    /// About the size of its exits.
    pub(super) fn bytes(self, call: &mut Call<'a>) -> usize {
        self.network(call).exit_count() * size_of::<Exit>()
    }

    /// The networks of two different graphs.
    fn networks<'c>(self, call: &'c mut Call<'a>, other: Graph<'a>) -> [Network<'c>; 2] {
        assert!(self.word() != other.word());
        let call = std::ptr::from_mut(call);
        // SAFETY: the call is borrowed for as long as both are, and they share no memory.
        [self, other].map(|graph| graph.network(unsafe { &mut *call }))
    }

    /// Whether both have the same keys and exits in the same places.
    pub(super) fn matches(self, call: &mut Call<'a>, other: Graph<'a>) -> bool {
        let [own, others] = self.networks(call, other);
        self.0.piece_matches(0..self.node_count(), other.0) && own.matches(&others)
    }

    /// Makes room for a [refill](Self::refill) from `other`. May collect.
    pub(super) fn reserve_for(self, call: &mut Call<'a>, other: Graph<'a>) -> Outcome {
        let ([nodes, costs, pool, _], count) = (&self.head().stores, other.node_count());
        let taken = other.network(call).taken();
        nodes.reserve::<Node>(call, count, WHAT)?;
        costs.reserve::<u64>(call, count, WHAT)?;
        pool.reserve::<Exit>(call, taken, WHAT)?;
        self.0.reserve_for(call, count)
    }

    /// Replaces its nodes and exits with those of `other`.
    pub(super) fn refill(self, call: &mut Call<'a>, other: Graph<'a>) -> Outcome {
        self.reserve_for(call, other)?;
        self.0.refill(call, [(other.0, 0..other.node_count())].into_iter())?;
        let [mut own, others] = self.networks(call, other);
        own.copy_from(&others);
        Ok(())
    }
}

impl<'a> Call<'a> {
    /// A new, empty graph of type `ty`.
    pub fn new_graph(&mut self, ty: TypeId) -> Outcome<Graph<'a>> {
        assert!(self.program.shape(ty).form == Form::Graph);
        let word = self.allocate_zeroed(ty, size_of::<GraphHead>())?;
        // SAFETY: the object is pinned, and an empty graph is all zero after its header.
        Ok(unsafe { Graph::new(word, self.program) })
    }
}
