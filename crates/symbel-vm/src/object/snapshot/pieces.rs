//! The pieces in which an object is copied, so that a small change to a long one costs little.

use std::cell::Cell;
use std::ops::Range;

use symbel_bytecode::TypeId;

use super::same_words;
use crate::abi::HEADER_BYTES;
use crate::error::Outcome;
use crate::object::value::cells;
use crate::object::{Array, Call, Graph, Map, Object, Str, Text};
use crate::program::{Form, Shape};

/// The most words in a piece, unless one element has more. Their buffer fills a size class.
const PIECE_WORDS: usize = 124;

/// How many elements of `shape` make a piece.
pub fn piece_len(shape: &Shape) -> usize {
    (PIECE_WORDS as u32 / shape.words as u32).max(1) as usize
}

/// An object that snapshots copy. Unlike a [`View`](crate::object::View), it needs no layout.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Record(&'a [Cell<u64>]),
    Array(Array<'a>),
    Map(Map<'a>),
    Text(Text<'a>),
    Graph(Graph<'a>),
    /// The copy of a piece of a text.
    String(Str<'a>),
    Other,
}

/// What one copy holds.
pub enum Piece<'a, 'b> {
    Record(&'a [Cell<u64>]),
    Items(&'a [Cell<u64>]),
    /// By their numbers, which count the dead.
    Entries(Map<'a>, Range<usize>),
    Characters(&'b str),
    Graph(Graph<'a>),
}

impl<'a> Content<'a> {
    #[inline(always)]
    pub fn of(call: &Call<'a>, object: Object<'a>) -> Content<'a> {
        let (word, program) = (object.word(), call.program);
        let shape = program.shape(object.ty());
        // SAFETY: the object has the form that the shape of its type says.
        unsafe {
            match shape.form {
                Form::Record => Content::Record(cells(word + HEADER_BYTES as u64, shape.words)),
                Form::Array => Content::Array(Array::new(word, program)),
                Form::Map => Content::Map(Map::new(word, program)),
                Form::Text => Content::Text(Text::new(word)),
                Form::Graph => Content::Graph(Graph::new(word, program)),
                Form::String => Content::String(Str::new(word)),
                _ => Content::Other,
            }
        }
    }

    /// The words of all its elements.
    #[inline(always)]
    pub fn elements(self) -> &'a [Cell<u64>] {
        match self {
            Content::Record(words) => words,
            Content::Array(array) => array.elements(0..array.len()),
            Content::Map(map) => map.entries(),
            Content::Graph(graph) => graph.keys().entries(),
            Content::Text(_) | Content::String(_) | Content::Other => &[],
        }
    }

    /// The bytes that fuel is spent for. They depend on nothing but what a script can see.
    #[inline(always)]
    pub fn bytes(self, call: &mut Call<'a>) -> usize {
        match self {
            Content::Map(map) => map.bytes(),
            Content::Text(text) => text.len(call),
            Content::String(string) => string.len(),
            Content::Graph(graph) => graph.bytes(call),
            _ => 8 * self.elements().len(),
        }
    }

    /// Hands each piece to `action` until that gives false, and tells whether it never did. Even an
    /// empty container has a piece.
    #[inline(always)]
    pub fn all_pieces(
        self,
        call: &mut Call<'a>,
        mut action: impl FnMut(&mut Call<'a>, Piece<'a, '_>) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let mut at = 0;
        loop {
            let (go_on, len) = match self {
                Content::Record(words) => return action(call, Piece::Record(words)),
                Content::Graph(graph) => return action(call, Piece::Graph(graph)),
                Content::Array(array) => {
                    let range = at..array.len().min(at + piece_len(array.shape));
                    at = range.end;
                    (action(call, Piece::Items(array.elements(range)))?, array.len())
                }
                Content::Map(map) => {
                    let room = 1 << piece_len(map.shape).ilog2();
                    let range = at..map.entry_count().min(at + room);
                    at = range.end;
                    (action(call, Piece::Entries(map, range))?, map.entry_count())
                }
                Content::Text(text) => {
                    let buffer = &mut [0; _];
                    let characters = text.piece(call, at, buffer);
                    at += characters.len();
                    (action(call, Piece::Characters(characters))?, text.len(call))
                }
                Content::String(_) | Content::Other => unreachable!("it never changes"),
            };
            if !go_on || at == len {
                return Ok(go_on);
            }
        }
    }
}

impl<'a> Piece<'a, '_> {
    /// Whether `copy`, which was made of the same object, holds just this.
    #[inline(always)]
    pub fn matches(&self, call: &mut Call<'a>, copy: Object<'a>) -> bool {
        match (self, Content::of(call, copy)) {
            (Piece::Record(words) | Piece::Items(words), copy) => {
                same_words(words, copy.elements())
            }
            (Piece::Entries(map, numbers), Content::Map(copy)) => {
                map.piece_matches(numbers.clone(), copy)
            }
            (Piece::Characters(characters), Content::String(copy)) => **characters == *copy,
            (Piece::Graph(graph), Content::Graph(copy)) => graph.matches(call, copy),
            _ => false,
        }
    }

    /// A new, pinned copy of this piece of an object of type `ty`. It spends no fuel.
    pub fn copy(&self, call: &mut Call<'a>, ty: TypeId) -> Outcome<Object<'a>> {
        let word = match *self {
            // SAFETY: the words are those of a live object of this type.
            Piece::Record(words) => return unsafe { call.new_record(ty, words) },
            Piece::Items(words) => {
                let copy =
                    call.new_array(ty, (words.len() / call.program.shape(ty).words) as u64)?;
                copy.push_words(call, words)?;
                copy.done().word()
            }
            Piece::Entries(map, ref numbers) => {
                let (copy, pieces) = (call.new_map(ty)?, [(map, numbers.clone())]);
                copy.refill(call, pieces.into_iter())?;
                copy.word()
            }
            Piece::Characters(characters) => {
                let string =
                    call.loose_string(characters.len(), |writer| _ = writer.push_str(characters))?;
                call.heap.pinned.push(string);
                string
            }
            Piece::Graph(graph) => {
                let copy = call.new_graph(ty)?;
                copy.refill(call, graph)?;
                copy.word()
            }
        };
        // SAFETY: the object is complete and pinned.
        Ok(unsafe { Object::new(word) }.expect("an object is not null"))
    }
}
