//! Positions as a client counts them, written apart from the server's.

use serde_json::Value;

/// The line and the UTF-16 column of a byte.
pub fn place(text: &str, offset: usize) -> (usize, usize) {
    let line = text[..offset].rsplit('\n').next().unwrap();
    (text[..offset].matches('\n').count(), line.encode_utf16().count())
}

pub fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |position: &Value| {
        let number = |key: &str| position[key].as_u64().unwrap() as usize;
        let start: usize = text.split_inclusive('\n').take(number("line")).map(str::len).sum();
        let units: Vec<_> = text[start..].encode_utf16().take(number("character")).collect();
        start + String::from_utf16(&units).unwrap().len()
    };
    offset(&range["start"])..offset(&range["end"])
}

/// Applies edits that are in source order.
pub fn edited(text: &str, edits: &Value) -> String {
    let mut result = text.to_owned();
    for edit in list(edits).iter().rev() {
        result.replace_range(bytes(text, &edit["range"]), string(&edit["newText"]));
    }
    result
}

/// Null is an empty list.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap()
}
