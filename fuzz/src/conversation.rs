//! A program and a client's messages about it, for either protocol.
//!
//! The messages are lines of JSON, which get their framing here. The first line that starts with `!`,
//! and all after it, are sent as they are, with CRLF for each line end.

use serde_json::{Value, json};

use crate::random::Random;
use crate::{mutate_bytes, project, seeds, text};

/// How many messages a seed has after its opening.
const LENGTH: usize = 12;

/// Messages with the holes `LINE`, `COLUMN`, `NAME`, `CODE` and `SMALL`, which are filled to suit a
/// program. Those before the empty line open each conversation.
pub struct Templates(pub &'static str);

impl Templates {
    pub fn seed(&self, program: &[u8], random: &mut Random) -> Option<Vec<u8>> {
        let (opening, others) = self.0.split_once("\n\n")?;
        let others: Vec<_> = (0..LENGTH).filter_map(|_| random.among(others.lines())).collect();
        let lines = opening.lines().chain(others).filter_map(|it| fill(it, program, random));
        Some(project::join(program, &lines.collect::<Vec<_>>().join(&b'\n')))
    }

    pub fn mutate(&self, input: &[u8], random: &mut Random) -> Option<Vec<u8>> {
        let (program, messages) = project::split(input)?;
        let mut lines: Vec<_> = messages.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
        let at = random.below(lines.len());
        match random.below(16) {
            0..=3 => {
                let program = text::mutate(program, &seeds::SCRIPTS, random)?;
                return Some(project::join(&program, messages));
            }
            4..=7 => lines.insert(at + 1, fill(random.among(self.0.lines())?, program, random)?),
            8 => random.rearrange(&mut lines)?,
            9 => lines[at] = mutate_bytes(&lines[at]),
            10 if random.one_in(4) => {
                let header = format!("!Content-Length: {}\n\n", lines[at].len());
                lines.push(mutate_bytes(&[header.as_bytes(), &lines[at]].concat()));
            }
            _ => {
                let mut message = serde_json::from_slice(&lines[at]).ok()?;
                mutate_value(&mut message, program, random)?;
                lines[at] = message.to_string().into();
            }
        }
        Some(project::join(program, &lines.join(&b'\n')))
    }
}

fn fill(template: &str, program: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let escaped = |at| {
        let quoted = json!(String::from_utf8_lossy(&program[at])).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let word = text::word(program, random)?;
    let place = if random.one_in(2) { word.start } else { word.end };
    let lines = program[..place].split(|&byte| byte == b'\n');
    let filled = template
        .replace("LINE", &(lines.clone().count() - 1).to_string())
        .replace("COLUMN", &lines.clone().next_back()?.len().to_string())
        .replace("SMALL", &(1 + random.below(5)).to_string())
        .replace("NAME", &escaped(text::word(program, random)?))
        .replace("CODE", &escaped(text::phrase(program, random)?));
    Some(filled.into())
}

fn mutate_value(value: &mut Value, program: &[u8], random: &mut Random) -> Option<()> {
    if random.one_in(24) {
        let others =
            [json!(null), json!([]), json!({}), json!(""), json!(u64::MAX), json!([value])];
        *value = random.pick(&others)?.clone();
        return Some(());
    }
    match value {
        Value::Object(fields) => {
            // The arguments lie deeper than what merely names the request.
            let is_deep = |value: &Value| value.is_object() || value.is_array();
            let goes_deeper = fields.values().any(is_deep) && !random.one_in(3);
            let fields = fields.values_mut().filter(|value| !goes_deeper || is_deep(value));
            mutate_value(random.among(fields)?, program, random)?
        }
        Value::Array(items) if random.one_in(4) => random.rearrange(items)?,
        Value::Array(items) => mutate_value(random.pick_mut(items)?, program, random)?,
        Value::String(old) => {
            let new = text::mutate(old.as_bytes(), &[program.to_vec()], random)?;
            *old = String::from_utf8_lossy(&new).into();
        }
        Value::Number(old) if random.one_in(2) => {
            *value = json!(old.as_i64()?.wrapping_add(random.0.i64(-3..=3)))
        }
        _ => {
            *value =
                if value.is_boolean() { json!(*value == false) } else { json!(random.integer()) }
        }
    }
    Some(())
}

/// The messages of a conversation, in a form that cannot name a file outside the target's folder.
pub struct Messages {
    /// A line that is no JSON is a string here.
    pub framed: Vec<Value>,
    pub raw: Vec<u8>,
}

impl Messages {
    /// `confine` sees each string with its key. Raw bytes that could spell `keyword` are left out.
    pub fn read(messages: &[u8], keyword: &str, confine: &dyn Fn(&str, &mut String)) -> Messages {
        let lines: Vec<_> = messages.split(|&byte| byte == b'\n').collect();
        let (framed, raw) =
            lines.split_at(lines.iter().take_while(|it| !it.starts_with(b"!")).count());
        let mut framed: Vec<_> =
            framed.iter().map(|line| serde_json::from_slice(line).unwrap_or(json!("?"))).collect();
        framed.iter_mut().for_each(|message| for_each_string("", message, confine));
        let raw = raw.join(&b"\r\n"[..]);
        let spelling = String::from_utf8_lossy(&raw).to_lowercase();
        let is_safe = !spelling.contains(keyword) && !spelling.contains('\\');
        Messages { framed, raw: raw.get(1..).filter(|_| is_safe).unwrap_or_default().to_vec() }
    }
}

fn for_each_string(key: &str, value: &mut Value, visit: &dyn Fn(&str, &mut String)) {
    match value {
        Value::Object(fields) => {
            fields.iter_mut().for_each(|it| for_each_string(it.0, it.1, visit))
        }
        Value::Array(items) => items.iter_mut().for_each(|it| for_each_string(key, it, visit)),
        Value::String(text) => visit(key, text),
        _ => {}
    }
}

pub fn frame(message: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    symbel::debug::write_message(&mut bytes, message).unwrap();
    bytes
}

/// The messages of a server, which must be whole.
pub fn unframe(mut bytes: &[u8]) -> Vec<Value> {
    std::iter::from_fn(|| symbel::debug::read_message(&mut bytes, usize::MAX).unwrap()).collect()
}

/// An empty folder, and its path with a final `/`. No import leads up through a name with a `-`.
pub fn folder() -> (tempfile::TempDir, String) {
    let folder = tempfile::TempDir::with_prefix("symbel-fuzz-").unwrap();
    let path = format!("{}/", folder.path().display());
    (folder, path)
}
