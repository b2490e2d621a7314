//! Writes a save: the globals, and then each object in the order that something first refers to it.
//!
//! Nothing that is written depends on an address, or on a leaf that its value does not use. Equal
//! strings are one object, as the optimiser decides which of them share memory.

#![allow(unsafe_code)]

mod numbers;
mod snapshots;

use std::cell::Cell;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use symbel_bytecode::{GlobalId, Type, TypeId, Verified};

use super::catalogue::{cell_content, offset, records, tag_words};
use super::describe::{Describer, label};
use super::format::{ENVELOPE, Global, Output};
use super::{SaveError, path};
use crate::Limits;
use crate::heap::{HostValue, prefetch};
use crate::host::on_enough_stack;
use crate::object::{Call, Graph, Map, Object, Part, Text, View};

/// How many objects ahead of the one that is being written are fetched into the cache.
const LOOKAHEAD: usize = 8;
/// A string up to this long is looked up by its content alone.
const SHORT: usize = 64;
/// What a save may take beyond twice the memory cap, as strings that share memory are written apart.
const ALLOWANCE: usize = 64 << 20;

/// The most bytes of a save that a VM with these limits makes.
pub fn largest_save(limits: Limits) -> usize {
    let memory = limits.memory.unwrap_or(usize::MAX);
    memory.saturating_mul(2).saturating_add(ALLOWANCE).min(u32::MAX as usize)
}

/// Gives the bytes for an object of the host from its type's name, its index and its value.
pub type HostWriter<'h> = dyn FnMut(&str, u64, &mut HostValue) -> Result<Vec<u8>, String> + 'h;

/// Why the object that is being written cannot be.
type Written = Result<(), Box<str>>;

/// A save of all that the globals and `roots` reach, and the number that each root has in it.
pub fn write(
    call: Call<'_>,
    roots: &[u64],
    enters_snapshots: bool,
    hosts: &mut HostWriter<'_>,
) -> Result<(Vec<u8>, Vec<u32>), SaveError> {
    let module = call.program.module();
    let mut writer = Writer {
        module,
        describer: Describer::new(module),
        call,
        out: Output::default(),
        objects: Vec::new(),
        finders: Vec::new(),
        current: 0,
        by_address: Default::default(),
        by_content: HashMap::default(),
        words: IndexSet::default(),
        slots: HashMap::default(),
        enters_snapshots,
        parts: HashMap::default(),
        saved_globals: Vec::new(),
    };
    writer.globals().map_err(|problem| SaveError::Unsavable(format!("a global: {problem}")))?;
    let roots = roots.iter().map(|&root| writer.number(root)).collect();
    let globals = std::mem::take(&mut writer.out);
    let objects = writer.objects(hosts)?;

    let Writer { call, describer, words, .. } = writer;
    let mut schema = describer.finish();
    let letters = |&word| call.words.letters(call.program, word).unwrap_or_default().to_owned();
    (schema.words, schema.random) = (words.iter().map(letters).collect(), call.random.0);
    let mut start = Output::default();
    start.bytes(&postcard::to_allocvec(&schema).expect("every schema has an encoding"));
    start.number(globals.0.len() as u64);
    Ok((ENVELOPE.seal(&[&start.0, &globals.0, &objects.0]), roots))
}

/// Nothing collects while it lives.
struct Writer<'a> {
    call: Call<'a>,
    module: &'a Verified,
    describer: Describer<'a>,
    /// The values of the globals, or of one object.
    out: Output,
    /// By number, from 1.
    objects: Vec<Object<'a>>,
    /// The number of the object that first referred to each, or 0.
    finders: Vec<u32>,
    current: u32,
    by_address: numbers::Numbers,
    by_content: HashMap<&'a str, u32>,
    words: IndexSet<u64, foldhash::fast::RandomState>,
    /// The fields that a type of frame holds at a point.
    slots: HashMap<(TypeId, u64), Rc<[usize]>>,
    /// If not, snapshots are left empty. What they share depends on when the collector has run.
    enters_snapshots: bool,
    /// The parts of snapshots, by address.
    parts: HashMap<u64, Part<'a>>,
    /// The id of each global in the schema.
    saved_globals: Vec<u32>,
}

impl<'a> Writer<'a> {
    fn globals(&mut self) -> Written {
        let module = self.module;
        let kept: HashSet<_> = module.continuity.kept.iter().copied().collect();
        for (global, id) in module.globals.iter().zip((0..).map(GlobalId)) {
            let first = u32::from(global.set.is_some());
            let mut runs: Vec<Range<u32>> = Vec::new();
            for symbol in first..first + module.global_rows(id) as u32 {
                if global.mutable || kept.contains(&(id, symbol)) {
                    self.value(global.ty, self.call.row_cells(id, symbol))?;
                    match runs.last_mut() {
                        Some(run) if run.end == symbol => run.end += 1,
                        _ => runs.push(symbol..symbol + 1),
                    }
                }
            }
            if !runs.is_empty() {
                let ty = self.describer.value(global.ty);
                let rows = global.set.map(|set| (self.describer.value(set), runs));
                self.saved_globals.push(id.0);
                self.describer.schema.globals.push(Global { name: label(&global.name), ty, rows });
            }
        }
        Ok(())
    }

    fn objects(&mut self, hosts: &mut HostWriter<'_>) -> Result<Output, SaveError> {
        let most = largest_save(self.call.limits) - ALLOWANCE / 2;
        let mut all = Output::default();
        while let Some(&object) = self.objects.get(self.current as usize) {
            self.objects
                .get(self.current as usize + LOOKAHEAD)
                .inspect(|later| prefetch(later.word()));
            self.current += 1;
            self.out.0.clear();
            let ty = if self.is_part(object) { TypeId::SNAPSHOT } else { object.ty() };
            let saved = self.describer.content(ty);
            if let Err(problem) = self.object(object, hosts) {
                let chain = std::iter::successors(Some(self.current), |&number| {
                    Some(self.finders[number as usize - 1]).filter(|&finder| finder != 0)
                });
                let mut chain: Vec<_> =
                    chain.map(|number| self.objects[number as usize - 1]).collect();
                // The way ends at a snapshot.
                chain
                    .drain(..chain.iter().rposition(|&it| self.is_part(it)).map_or(0, |at| at + 1));
                let path = path::to(&self.call, &self.describer.catalogue, chain);
                return Err(SaveError::Unsavable(format!("{path}: {problem}")));
            }
            all.number(saved.into());
            all.bytes(&self.out.0);
            if all.0.len() > most {
                return Err(SaveError::Unsavable(format!("the game: it takes over {most} bytes")));
            }
        }
        Ok(all)
    }

    /// The number of the object that a word refers to, or 0 for null.
    #[inline]
    fn number(&mut self, reference: u64) -> u32 {
        // SAFETY: callers pass only roots and the reference leaves of live values.
        let Some(object) = (unsafe { Object::new(reference) }) else { return 0 };
        let next = self.objects.len() as u32 + 1;
        let number = self.by_address.of(reference, || next);
        self.list(object, number)
    }

    fn string_number(&mut self, reference: u64) -> u32 {
        // SAFETY: likewise.
        let Some(object) = (unsafe { Object::new(reference) }) else { return 0 };
        let View::String(string) = object.view(self.call.program) else { return 0 };
        let (content, next) = (string.span().as_str(), self.objects.len() as u32 + 1);
        let mut by_content = || *self.by_content.entry(content).or_insert(next);
        let number = match content.len() {
            ..=SHORT => by_content(),
            _ => self.by_address.of(reference, by_content),
        };
        self.list(object, number)
    }

    #[inline]
    fn list(&mut self, object: Object<'a>, number: u32) -> u32 {
        if number as usize > self.objects.len() {
            self.objects.push(object);
            self.finders.push(self.current);
        }
        number
    }

    fn object(&mut self, object: Object<'a>, hosts: &mut HostWriter<'_>) -> Written {
        let ty = object.ty();
        match object.view(self.call.program) {
            View::String(string) => self.out.0.extend_from_slice(string.as_bytes()),
            View::Text(text) => self.text(text),
            View::Array(_) if self.is_part(object) => self.part(object)?,
            View::Array(array) => {
                self.out.number(array.len() as u64);
                self.out.flag(array.is_frozen());
                array.iter().try_for_each(|item| self.value(item.ty(), item.cells()))?;
            }
            View::Map(map) => self.map(map)?,
            View::Graph(graph) => self.graph(graph)?,
            View::Record(_) => self.record(ty, object.cells(self.call.program))?,
            View::Host(index) => {
                let value = self.call.heap.hosts.get(index).expect("a live object keeps its value");
                self.out.0 = hosts(&self.module.type_name(ty), index, value)?;
            }
            View::Snapshot(snapshot) if self.enters_snapshots => self.snapshot(snapshot),
            View::Snapshot(_) => {}
        }
        Ok(())
    }

    fn text(&mut self, text: Text<'a>) {
        let mut buffer = [0; _];
        while self.out.0.len() < text.len(&mut self.call) {
            let piece = text.piece(&mut self.call, self.out.0.len(), &mut buffer);
            self.out.0.extend_from_slice(piece.as_bytes());
        }
    }

    /// The stamps go along, since the loop of a waiting job remembers one.
    fn map(&mut self, map: Map<'a>) -> Written {
        self.out.number(map.len() as u64);
        self.out.flag(map.is_frozen());
        let mut previous = 0;
        for ((key, value), stamp) in map.iter().zip(map.stamps()) {
            self.out.number(stamp - std::mem::replace(&mut previous, stamp) - 1);
            self.value(key.ty(), key.cells())?;
            self.value(value.ty(), value.cells())?;
        }
        self.out.number(map.last_stamp() - previous);
        Ok(())
    }

    fn graph(&mut self, graph: Graph<'a>) -> Written {
        let nodes = 0..graph.node_count() as u32;
        self.out.number(nodes.end.into());
        for key in nodes.clone().map(|node| graph.key(node)) {
            self.value(key.ty(), key.cells())?;
        }
        for node in nodes {
            let exits: Vec<_> = graph.exits(&mut self.call, node).collect();
            self.out.number(exits.len() as u64);
            for exit in exits {
                self.word(exit.way.into());
                self.out.number(exit.to.into());
                self.out.float(exit.cost());
                self.out.flag(exit.is_open());
            }
        }
        self.out.number(graph.network(&mut self.call).state.sweep_at.into());
        Ok(())
    }

    fn record(&mut self, ty: TypeId, cells: &[Cell<u64>]) -> Written {
        let module = self.module;
        if let Some(content) = cell_content(&module.types[ty.index()]) {
            return self.value(content, cells);
        }
        let Some(fields) = self.held(ty, cells)? else { return self.fields(ty, cells) };
        let (frame, layout) = records(module, ty);
        self.out.number(cells[0].get());
        fields.iter().try_for_each(|&field| {
            self.value(frame[0].fields[field].ty, &cells[offset(layout, 0, field)..])
        })
    }

    /// For a frame, the fields that it holds where it waits. The others have stale values.
    #[inline]
    fn held(&mut self, ty: TypeId, cells: &[Cell<u64>]) -> Result<Option<Rc<[usize]>>, Box<str>> {
        let Some(routine) = self.describer.catalogue.routine(ty) else { return Ok(None) };
        let point = below(cells[0].get(), routine.points.len())?;
        Ok(Some(Rc::clone(match self.slots.entry((ty, point)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let slots = routine.slots.iter().filter(|it| it.points.contains(&(point as u32)));
                unknown.insert(slots.map(|held| held.field as usize).collect())
            }
        })))
    }

    /// The fields of a struct, an object or an enum. Each value has at least one byte.
    fn fields(&mut self, ty: TypeId, cells: &[Cell<u64>]) -> Written {
        let (variants, layout) = records(self.module, ty);
        let mut variant = 0;
        if let Type::Enum(_) = self.module.types[ty.index()] {
            variant = below(cells[0].get(), variants.len())? as usize;
            self.out.number(variant as u64);
        } else if variants[0].fields.is_empty() {
            self.out.flag(false);
        }
        for (position, field) in variants[variant].fields.iter().enumerate() {
            self.value(field.ty, &cells[offset(layout, variant, position)..])?;
        }
        Ok(())
    }

    /// The value at the start of `cells`.
    fn value(&mut self, ty: TypeId, cells: &[Cell<u64>]) -> Written {
        let (module, first) = (self.module, cells[0].get());
        match &module.types[ty.index()] {
            Type::Int => self.out.int(first as i64),
            Type::Float => self.out.float(f64::from_bits(first)),
            Type::Bool => self.out.flag(first != 0),
            Type::Word => self.word(first),
            Type::Vec2 => self.vector(cells, 2),
            Type::Vec3 => self.vector(cells, 3),
            Type::Vec4 => self.vector(cells, 4),
            Type::Set(set) => self.out.number(below(first, set.symbols.len() + 1)?),
            &Type::Flags { set, wide } => {
                self.flags(module.symbol_count(set), wide.is_some(), cells)
            }
            &Type::Optional(content) => {
                self.out.flag(first != 0);
                if first != 0 {
                    self.value(content, &cells[tag_words(module, ty)..])?;
                }
            }
            Type::String => {
                let number = self.string_number(first);
                self.out.number(number.into());
            }
            declared if declared.is_reference() => {
                let number = self.number(first);
                self.out.number(number.into());
            }
            _ => on_enough_stack(|| self.fields(ty, cells))?,
        }
        Ok(())
    }

    fn word(&mut self, word: u64) {
        self.out.number(self.words.insert_full(word).0 as u64);
    }

    fn vector(&mut self, cells: &[Cell<u64>], lanes: usize) {
        for lane in 0..lanes {
            self.out.lane(f32::from_bits((cells[lane / 2].get() >> (32 * (lane % 2))) as u32));
        }
    }

    /// The ids of its symbols, and then 0.
    fn flags(&mut self, symbols: usize, is_wide: bool, cells: &[Cell<u64>]) {
        // SAFETY: wide flags are a reference to an array.
        let array = || unsafe { Object::new(cells[0].get()) }.map(|it| it.cells(self.call.program));
        let words = if is_wide { array().unwrap_or_default() } else { &cells[..1] };
        for (word, first) in words.iter().zip((1..).step_by(64)) {
            let mut bits = word.get();
            while bits != 0 && (first + bits.trailing_zeros() as usize) <= symbols {
                self.out.number((first + bits.trailing_zeros() as usize) as u64);
                bits &= bits - 1;
            }
        }
        self.out.number(0);
    }
}

/// Only assembly can make an integer leaf that is out of range.
#[inline]
fn below(number: u64, bound: usize) -> Result<u64, Box<str>> {
    if number < bound as u64 {
        Ok(number)
    } else {
        Err("it holds a number that its type does not allow".into())
    }
}
