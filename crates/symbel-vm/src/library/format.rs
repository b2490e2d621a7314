//! `out`, `string(x)` and interpolation. Strings and numbers have bodies of their own, for speed.

use symbel_bytecode::TypeId;

use crate::error::Outcome;
use crate::object::{Call, Str, Value};
use crate::text::{Style, number};

/// The numbers of `align`.
const LEFT: i64 = 1;
const RIGHT: i64 = 2;

pub fn print<'a>(call: &mut Call<'a>, value: Value<'a>) -> Outcome {
    call.print(value, Style::Output)
}

pub fn print_string(call: &mut Call<'_>, value: Str<'_>) -> Outcome {
    call.charge(value.len())?;
    call.write(&value)
}

pub fn print_int(call: &mut Call<'_>, value: i64) -> Outcome {
    call.write(itoa::Buffer::new().format(value))
}

pub fn to_string<'a>(call: &mut Call<'a>, value: Value<'a>) -> Outcome<Str<'a>> {
    if let Some(string) = value.as_string() {
        return Ok(string);
    }
    let start = call.builder.text.len();
    add(call, value)?;
    call.finish_text(start)
}

#[inline(always)]
pub fn int_to_string<'a>(call: &mut Call<'a>, value: i64) -> Outcome<Str<'a>> {
    call.new_string(itoa::Buffer::new().format(value))
}

pub fn add<'a>(call: &mut Call<'a>, value: Value<'a>) -> Outcome {
    call.print(value, Style::Build(None))
}

#[inline(always)]
pub fn add_string(call: &mut Call<'_>, value: Str<'_>) -> Outcome {
    call.push_text(&value)
}

#[inline(always)]
pub fn add_int(call: &mut Call<'_>, value: i64) -> Outcome {
    call.push_text(itoa::Buffer::new().format(value))
}

pub fn add_float(call: &mut Call<'_>, value: f64) -> Outcome {
    pad_float(call, value, 0, false, 0, -1)
}

#[inline(always)]
pub fn finish<'a>(call: &mut Call<'a>) -> Outcome<Str<'a>> {
    call.finish_text(0)
}

/// As in Rust, a precision cuts a string short and the zero flag is for numbers alone.
pub fn pad<'a>(
    call: &mut Call<'a>,
    value: Value<'a>,
    align: i64,
    _zero: bool,
    width: i64,
    precision: i64,
) -> Outcome {
    let start = call.builder.text.len();
    match (value.as_string(), count(precision)) {
        (Some(string), Some(most)) => call.push_text(&string[..first_characters(&string, most)])?,
        (_, Some(most)) if value.ty() == TypeId::TEXT => {
            add(call, value)?;
            let text = &mut call.builder.text;
            text.truncate(start + first_characters(&text[start..], most));
        }
        (_, precision) => call.print(value, Style::Build(precision))?,
    }
    let text = &call.builder.text;
    let (at, len) =
        (if align == RIGHT { start } else { text.len() }, text[start..].chars().count());
    fill(call, at, false, width, len)
}

/// How many bytes the first `count` characters take.
fn first_characters(text: &str, count: usize) -> usize {
    text.char_indices().nth(count).map_or(text.len(), |(at, _)| at)
}

pub fn pad_int(
    call: &mut Call<'_>,
    value: i64,
    align: i64,
    zero: bool,
    width: i64,
    _precision: i64,
) -> Outcome {
    let start = call.builder.text.len();
    add_int(call, value)?;
    pad_number(call, start, align, zero, width)
}

#[inline]
pub fn pad_float(
    call: &mut Call<'_>,
    value: f64,
    align: i64,
    zero: bool,
    width: i64,
    precision: i64,
) -> Outcome {
    let (start, precision) = (call.builder.text.len(), count(precision));
    call.reserve_text(number::float_room(precision))?;
    number::push_float(&mut call.builder.text, value, precision);
    pad_number(call, start, align, zero, width)
}

/// A width or a precision, unless it is negative.
fn count(number: i64) -> Option<usize> {
    (number >= 0).then(|| usize::try_from(number).unwrap_or(usize::MAX))
}

#[inline(always)]
fn pad_number(call: &mut Call<'_>, start: usize, align: i64, zero: bool, width: i64) -> Outcome {
    let text = &call.builder.text;
    let len = text.len() - start;
    if width <= len as i64 {
        return Ok(());
    }
    let at = match (zero, align) {
        (true, _) => start + usize::from(text[start..].starts_with('-')),
        (false, LEFT) => text.len(),
        (false, _) => start,
    };
    fill(call, at, zero, width, len)
}

/// Inserts at `at` what `len` characters lack of `width`.
fn fill(call: &mut Call<'_>, at: usize, zero: bool, width: i64, len: usize) -> Outcome {
    let missing = count(width).unwrap_or(0).saturating_sub(len);
    let filler = if zero { "0000000000000000" } else { "                " };
    call.reserve_text(missing)?;
    let text = &mut call.builder.text;
    if let Some(padding) = filler.get(..missing) {
        text.insert_str(at, padding);
    } else {
        let rest = text.split_off(at);
        text.extend(filler.chars().cycle().take(missing));
        text.push_str(&rest);
    }
    Ok(())
}
