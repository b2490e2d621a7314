//! What `out` prints for a value of any type.
//!
//! The values that are open wait on a stack of the printer's own. Their objects carry a flag
//! meanwhile, which is how a cycle shows. An integer that means nothing as its type prints as `?`.

use std::fmt::Write;

use symbel_bytecode::{Enum, Layout, Record, Role, Type, TypeId};

use super::number;
use crate::error::Outcome;
use crate::object::{Array, Call, Cursor, Leaf, Leaves, Map, Object, Text, Value, View};

/// How much of a value an error message shows.
const BRIEF_BYTES: usize = 80;
/// How much of a long value collects in the builder on its way to the output.
const PIECE_BYTES: usize = 4096;
const NONSENSE: &str = "?";

/// How to print.
#[derive(Clone, Copy)]
pub enum Style {
    /// Into the builder, with this many digits after the point of each float.
    Build(Option<usize>),
    /// Into the output.
    Output,
    /// Into the builder, quoted and cut short. It does not collect.
    Brief,
}

/// A value whose parts are being printed.
struct Open<'a> {
    parts: Parts<'a>,
    /// How many parts have been begun.
    begun: u32,
    object: Option<Object<'a>>,
}

enum Parts<'a> {
    /// Of a struct, a class, or with `named` off a variant. `starts` count from `first`.
    Fields {
        record: &'a Record,
        leaves: Leaves<'a>,
        starts: &'a Vec<u32>,
        first: u32,
        named: bool,
    },
    Items(Array<'a>),
    /// With the value whose key was printed last.
    Entries(Map<'a>, Cursor, Option<Value<'a>>),
}

struct Printer<'p, 'a> {
    call: &'p mut Call<'a>,
    style: Style,
    /// The length of the builder at the start.
    start: usize,
    open: Vec<Open<'a>>,
    reserved: usize,
}

impl<'a> Call<'a> {
    /// Prints a value. May collect.
    #[inline]
    pub fn print(&mut self, value: Value<'a>, style: Style) -> Outcome {
        match (value.ty(), style, value.words().next()) {
            (TypeId::INT, Style::Build(_), Some(word)) => {
                self.push_text(itoa::Buffer::new().format(word as i64))
            }
            _ => self.print_any(value, style),
        }
    }

    fn print_any(&mut self, value: Value<'a>, style: Style) -> Outcome {
        let start = self.builder.text.len();
        let mut printer = Printer { call: self, style, start, open: Vec::new(), reserved: 0 };
        let outcome = printer.run(value);
        for object in printer.open.iter().filter_map(|open| open.object) {
            object.set_visiting(false);
        }
        printer.call.heap.release(printer.reserved);
        outcome
    }

    /// A value as an error message shows it.
    pub fn describe(&mut self, value: Value<'a>) -> Outcome<String> {
        let start = self.builder.text.len();
        self.print(value, Style::Brief)?;
        Ok(self.take_text(start, |_, text| shorten(text, BRIEF_BYTES)))
    }
}

/// `text`, or its first `most` bytes and an ellipsis.
pub fn shorten(text: &str, most: usize) -> String {
    let kept = &text[..text.floor_char_boundary(most)];
    [kept, if kept.len() < text.len() { "..." } else { "" }].concat()
}

impl<'a> Printer<'_, 'a> {
    fn run(&mut self, value: Value<'a>) -> Outcome {
        self.value(value)?;
        while !self.open.is_empty() {
            let len = self.call.builder.text.len() - self.start;
            match self.style {
                Style::Brief if len > BRIEF_BYTES => break,
                Style::Output if len > PIECE_BYTES => self.write_out()?,
                _ => self.call.charge(64)?,
            }
            self.next_part()?;
        }
        if let Style::Output = self.style { self.write_out() } else { Ok(()) }
    }

    fn write_out(&mut self) -> Outcome {
        self.call.take_text(self.start, |call, text| call.write(text))
    }

    /// The builder, with room for `len` more bytes.
    fn room(&mut self, len: usize) -> Outcome<&mut String> {
        if !matches!(self.style, Style::Brief) {
            self.call.reserve_text(len)?;
        }
        Ok(&mut self.call.builder.text)
    }

    fn push(&mut self, text: &str) -> Outcome {
        self.room(text.len())?.push_str(text);
        Ok(())
    }

    fn begin(
        &mut self,
        opening: [&str; 2],
        parts: Parts<'a>,
        object: Option<Object<'a>>,
    ) -> Outcome {
        if self.open.len() == self.open.capacity() && self.open.len() > BRIEF_BYTES * 2 {
            let more = size_of_val(&self.open[..]);
            self.call.reserve(more)?;
            self.reserved += more;
        }
        if object.is_some_and(|object| object.set_visiting(true)) {
            return self.push("...");
        }
        self.open.push(Open { parts, begun: 0, object });
        opening.iter().try_for_each(|text| self.push(text))
    }

    fn next_part(&mut self) -> Outcome {
        let Some(open) = self.open.last_mut() else { return Ok(()) };
        let index = open.begun as usize;
        let separator = if index == 0 { "" } else { ", " };
        open.begun += 1;
        let closing = match &mut open.parts {
            &mut Parts::Fields { record, leaves, starts, first, named } => {
                if let Some(field) = record.fields.get(index) {
                    self.push(separator)?;
                    if named {
                        self.push(&field.name.text)?;
                        self.push(": ")?;
                    }
                    return self.part(field.ty, leaves, first + starts[index]);
                }
                if named { "}" } else { ")" }
            }
            &mut Parts::Items(array) if index < array.len() => {
                self.push(separator)?;
                return self.value(array.get(index));
            }
            Parts::Items(_) => "]",
            Parts::Entries(map, cursor, waiting) => {
                if let Some(value) = waiting.take() {
                    self.push(": ")?;
                    return self.value(value);
                }
                if let Some((next, key, value)) = map.next(self.call, *cursor) {
                    (*cursor, *waiting) = (next, Some(value));
                    self.push(separator)?;
                    return self.value(key);
                }
                if index == 0 { ":]" } else { "]" }
            }
        };
        if let Some(Open { object: Some(object), .. }) = self.open.pop() {
            object.set_visiting(false);
        }
        self.push(closing)
    }

    fn value(&mut self, value: Value<'a>) -> Outcome {
        self.part(value.ty(), value.leaves(self.call.program), 0)
    }

    /// Prints or opens the value of type `ty` that starts at the leaf `first`.
    fn part(&mut self, mut ty: TypeId, leaves: Leaves<'a>, mut first: u32) -> Outcome {
        let module = self.call.program.module();
        let leaf = |first: u32| leaves.get(first as usize);
        while let Type::Optional(content) = module.types[ty.index()] {
            if let Leaf::Int(0) = leaf(first) {
                return self.push("none");
            }
            first += module.layouts().value(ty).fields.len() as u32;
            ty = content;
        }
        let layout = module.layouts().value(ty);
        let precision = if let Style::Build(precision) = self.style { precision } else { None };
        let room = number::float_room(precision);
        match (&module.types[ty.index()], leaf(first)) {
            (Type::Struct(record), _) => self.record(record, layout, leaves, first, None),
            (Type::Enum(declared), Leaf::Int(_)) => {
                self.variant(declared, layout, leaves, first, None)
            }
            (Type::Bool, Leaf::Int(value)) => self.push(if value == 0 { "false" } else { "true" }),
            (Type::Word, Leaf::Int(word)) => self.word(word as u64),
            (Type::Set(_), Leaf::Int(id)) => self.symbol(ty, id as u64),
            (&Type::Flags { set, .. }, Leaf::Int(bits)) => {
                self.flags(set, &mut [bits as u64].into_iter())
            }
            (&Type::Flags { set, .. }, Leaf::Reference(Some(bits))) => {
                match bits.view(self.call.program) {
                    View::Array(bits) => self.flags(set, &mut bits.iter().flat_map(Value::words)),
                    _ => self.push(NONSENSE),
                }
            }
            (_, Leaf::Int(value)) => self.push(itoa::Buffer::new().format(value)),
            (_, Leaf::Float(value)) => {
                self.room(room).map(|text| number::push_float(text, value, precision))
            }
            (_, Leaf::Vector(values, lanes)) => {
                self.push(["vec2(", "vec3(", "vec4("][lanes - 2])?;
                for (lane, &value) in values[..lanes].iter().enumerate() {
                    number::push_lane(self.room(room)?, value, precision);
                    self.push(if lane + 1 < lanes { ", " } else { ")" })?;
                }
                Ok(())
            }
            (_, Leaf::Reference(Some(object))) => self.object(object),
            (_, Leaf::Reference(None)) => self.push("none"),
        }
    }

    fn object(&mut self, object: Object<'a>) -> Outcome {
        let program = self.call.program;
        let ty = &program.module().types[object.ty().index()];
        let identity = Some(object);
        match (object.view(program), ty) {
            (View::String(string), _) => self.string(&string),
            (View::Text(text), _) => self.text(text),
            (View::Array(array), _) => self.begin(["", "["], Parts::Items(array), identity),
            (View::Map(map), _) => {
                self.begin(["", "["], Parts::Entries(map, Cursor::default(), None), identity)
            }
            (View::Record(body), Type::Enum(declared)) => {
                self.variant(declared, body.layout(), body, 0, identity)
            }
            (View::Record(body), Type::Object(declared)) => match declared.role {
                Role::Job => self.push("job"),
                Role::Closure => self.push("fn"),
                Role::Class | Role::Cell | Role::Task => {
                    self.record(&declared.record, body.layout(), body, 0, identity)
                }
            },
            _ => self.push(&program.module().type_name(object.ty())),
        }
    }

    fn record(
        &mut self,
        record: &'a Record,
        layout: &'a Layout,
        leaves: Leaves<'a>,
        first: u32,
        object: Option<Object<'a>>,
    ) -> Outcome {
        let parts = Parts::Fields { record, leaves, starts: &layout.fields[0], first, named: true };
        self.begin([&record.name.text, "{"], parts, object)
    }

    fn variant(
        &mut self,
        declared: &'a Enum,
        layout: &'a Layout,
        leaves: Leaves<'a>,
        first: u32,
        object: Option<Object<'a>>,
    ) -> Outcome {
        let tag = match leaves.get(first as usize) {
            Leaf::Int(tag) if (0..declared.variants.len() as i64).contains(&tag) => tag as usize,
            _ => return self.push(NONSENSE),
        };
        let record = &declared.variants[tag];
        if record.fields.is_empty() {
            return self.push(&record.name.text);
        }
        let parts =
            Parts::Fields { record, leaves, starts: &layout.fields[tag], first, named: false };
        self.begin([&record.name.text, "("], parts, object)
    }

    fn word(&mut self, word: u64) -> Outcome {
        let program = self.call.program;
        self.room(self.call.words.letters(program, word).map_or(1, str::len))?;
        let context = &mut **self.call;
        context.builder.text.push_str(context.words.letters(program, word).unwrap_or(NONSENSE));
        Ok(())
    }

    fn symbol(&mut self, set: TypeId, id: u64) -> Outcome {
        let Type::Set(set) = &self.call.program.module().types[set.index()] else {
            return self.push(NONSENSE);
        };
        let symbol =
            usize::try_from(id.wrapping_sub(1)).ok().and_then(|index| set.symbols.get(index));
        self.push(symbol.map_or(NONSENSE, |symbol| &symbol.name.text))
    }

    fn flags(&mut self, set: TypeId, words: &mut dyn Iterator<Item = u64>) -> Outcome {
        let count = self.call.program.module().symbol_count(set);
        let mut separator = "";
        self.push("[")?;
        for (first, bits) in (1..=count as u64).step_by(64).zip(words) {
            self.call.charge(64)?;
            for bit in (0..64).filter(|bit| bits >> bit & 1 != 0) {
                self.push(std::mem::replace(&mut separator, ", "))?;
                self.symbol(set, first + bit)?;
            }
        }
        self.push("]")
    }

    /// Inside another value, a string is printed as its literal.
    fn string(&mut self, mut rest: &str) -> Outcome {
        if let Style::Brief = self.style {
            rest = &rest[..rest.ceil_char_boundary(BRIEF_BYTES)];
        } else if self.open.is_empty() {
            return self.push(rest);
        }
        self.push("\"")?;
        self.escaped(rest)?;
        self.push("\"")
    }

    /// A text prints as a string does.
    #[inline(never)]
    fn text(&mut self, text: Text<'a>) -> Outcome {
        let (mut buffer, mut at, len) = ([0; _], 0, text.len(self.call));
        if let Style::Brief = self.style {
            let start = text.piece(self.call, 0, &mut buffer);
            return self.string(start);
        }
        let quote = if self.open.is_empty() { "" } else { "\"" };
        self.push(quote)?;
        while at < len {
            let piece = text.piece(self.call, at, &mut buffer);
            if quote.is_empty() { self.push(piece) } else { self.escaped(piece) }?;
            if let Style::Output = self.style {
                self.write_out()?;
            }
            at += piece.len();
        }
        self.push(quote)
    }

    fn escaped(&mut self, mut rest: &str) -> Outcome {
        self.call.charge(rest.len())?;
        while let Some((at, special)) =
            rest.char_indices().find(|&(_, c)| c.is_control() || c == '"' || c == '\\')
        {
            self.push(&rest[..at])?;
            let _ = write!(self.room(8)?, "{}", special.escape_debug());
            rest = &rest[at + special.len_utf8()..];
        }
        self.push(rest)
    }
}
