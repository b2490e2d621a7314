//! Values as text, spelled as in the source, and cut short however large they are.

use std::fmt::Write;

use symbel_bytecode::{Role, Type};
use symbel_vm::Cursor;

use super::{Value, View};

/// How much to show.
#[derive(Clone, Copy)]
pub enum Detail {
    /// What fits a row of a table.
    Line,
    /// What fits a console.
    Page,
}

impl View<'_, '_> {
    pub fn describe(&mut self, value: &Value, detail: Detail) -> String {
        let (depth, room) = match detail {
            Detail::Line => (2, 120),
            Detail::Page => (5, 4000),
        };
        let mut text = String::new();
        self.write(&mut text, value, depth, room);
        text
    }

    /// Adds `value` to `text`, and leaves out the parts below `depth` or after about `room` bytes.
    fn write(&mut self, text: &mut String, value: &Value, depth: u32, room: usize) {
        let Some(value) = &self.content(value) else {
            let is_optional = matches!(self.declared(value.ty), Type::Optional(_));
            return text.push_str(if is_optional { "none" } else { "<not set>" });
        };
        let (declared, cursor) = (self.declared(value.ty), &mut Cursor::default());
        let (name, mut fields) = match declared {
            Type::Object(object) if object.role == Role::Job => {
                let order = self.field(value, "order").map_or(0, |order| order.word());
                return text.push_str(&format!("job {order}"));
            }
            Type::Object(object) if object.role != Role::Class => {
                return text.push_str(&object.record.name.text);
            }
            Type::Array(_) | Type::Map(..) => Default::default(),
            _ => match self.record(value) {
                Some((name, fields)) => (name, fields.into_iter()),
                None => return self.write_leaf(text, value, room),
            },
        };
        text.push_str(&name);
        let [open, close] = match declared {
            Type::Enum(_) if fields.len() == 0 => return,
            Type::Enum(_) => ['(', ')'],
            Type::Array(_) | Type::Map(..) => ['[', ']'],
            _ => ['{', '}'],
        };
        text.push(open);
        for index in 0.. {
            let (label, key, part) = match *declared {
                Type::Array(ty) => (None, None, self.item(value.word(), ty, index).ok()),
                Type::Map(..) => {
                    let (key, entry) = self.entry(value, cursor).unzip();
                    text.extend((index == 0 && entry.is_none()).then_some(':'));
                    (None, key, entry)
                }
                _ => {
                    let (label, field) = fields.next().unzip();
                    (label.filter(|_| open == '{'), None, field)
                }
            };
            let Some(part) = part else { break };
            text.push_str(if index > 0 { ", " } else { "" });
            if depth == 0 || text.len() >= room {
                text.push_str("...");
                break;
            }
            key.iter().for_each(|key| self.write(text, key, depth - 1, room));
            text.extend(label.or(key.map(|_| String::new())).map(|label| label + ": "));
            self.write(text, &part, depth - 1, room);
        }
        text.push(close);
    }

    fn write_leaf(&mut self, text: &mut String, value: &Value, room: usize) {
        let printed = self.stop.display(value.ty, &value.words);
        let printed = printed.unwrap_or_else(|error| format!("<{}>", error.message()));
        let shown = &printed[..printed.floor_char_boundary(room)];
        let _ = match self.declared(value.ty) {
            Type::String | Type::Text => write!(text, "{shown:?}"),
            Type::Word if symbel_syntax::is_name(shown) => write!(text, "#{shown}"),
            Type::Word => write!(text, "#{shown:?}"),
            Type::Set(set) => write!(text, "{}.{shown}", set.name.text),
            _ => write!(text, "{shown}"),
        };
        text.push_str(if shown.len() < printed.len() { "..." } else { "" });
    }
}
