//! The methods of `text`.

use std::ops::Range;

use memchr::memmem::Finder;

use super::range_within;
use crate::error::{Failed, Outcome};
use crate::object::{Call, Chunks, Str, Text, Value};
use crate::text::Style;

/// The window of a search for a pattern of ordinary length, which lies on the native stack.
const WINDOW: usize = Chunks::window_for(1);

pub fn new<'a>(call: &mut Call<'a>, content: Str<'a>) -> Outcome<Text<'a>> {
    let text = call.new_text()?;
    text.append(call, &content)?;
    Ok(text)
}

pub fn len<'a>(call: &mut Call<'a>, this: Text<'a>) -> Outcome<i64> {
    Ok(this.len(call) as i64)
}

pub fn byte<'a>(call: &mut Call<'a>, this: Text<'a>, index: i64) -> Outcome<i64> {
    if index as u64 >= this.len(call) as u64 {
        return Err(out_of_bounds(call, this, "index", index));
    }
    Ok(this.chunks(call).byte(index as usize).into())
}

#[cold]
#[inline(never)]
fn out_of_bounds<'a>(call: &mut Call<'a>, this: Text<'a>, what: &str, at: i64) -> Failed {
    let len = this.len(call);
    call.fail(format_args!("{what} {at} is out of bounds for a text of length {len}"))
}

fn continues_a_character(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// Checks that an offset lies in the text or at its end, and not inside a character.
fn offset<'a>(call: &mut Call<'a>, this: Text<'a>, at: i64) -> Outcome<usize> {
    #[cold]
    #[inline(never)]
    fn inside<'a>(call: &mut Call<'a>, this: Text<'a>, at: usize) -> Failed {
        let (mut chunks, mut buffer) = (this.chunks(call), [0; _]);
        let start = (0..at).rfind(|&start| !continues_a_character(chunks.byte(start)));
        let piece = this.piece(call, start.unwrap_or(0), &mut buffer);
        let inside = &piece[..piece.ceil_char_boundary(1)];
        call.fail(format_args!("offset {at} is inside the character '{inside}'"))
    }
    let len = this.len(call);
    match usize::try_from(at) {
        Ok(at) if at < len && continues_a_character(this.chunks(call).byte(at)) => {
            Err(inside(call, this, at))
        }
        Ok(at) if at <= len => Ok(at),
        _ => Err(out_of_bounds(call, this, "offset", at)),
    }
}

/// Checks a range, with which the script wants to do `verb`.
fn range<'a>(
    call: &mut Call<'a>,
    this: Text<'a>,
    Range { start, end }: Range<i64>,
    verb: &str,
) -> Outcome<Range<usize>> {
    let len = this.len(call);
    if range_within(start, end, len).is_none() {
        return Err(
            call.fail(format_args!("cannot {verb} {start}..{end} from a text of length {len}"))
        );
    }
    Ok(offset(call, this, start)?..offset(call, this, end)?)
}

pub fn slice<'a>(call: &mut Call<'a>, this: Text<'a>, start: i64, end: i64) -> Outcome<Str<'a>> {
    let range = range(call, this, start..end, "slice")?;
    this.slice(call, range)
}

pub fn to_string<'a>(call: &mut Call<'a>, this: Text<'a>) -> Outcome<Str<'a>> {
    let len = this.len(call);
    this.slice(call, 0..len)
}

pub fn find<'a>(
    call: &mut Call<'a>,
    this: Text<'a>,
    pattern: Str<'a>,
    from: i64,
) -> Outcome<Option<i64>> {
    let (from, len) = (offset(call, this, from)?, this.len(call));
    if pattern.is_empty() || pattern.len() > len - from {
        return Ok(pattern.is_empty().then_some(from as i64));
    }
    let finder = Finder::new(pattern.as_bytes());
    let mut chunks = this.chunks(call);
    let chunk = chunks.chunk(from);
    let mut found = finder.find(chunk).map(|at| from + at);
    if found.is_none() && from + chunk.len() < len {
        let rest = from + chunk.len().saturating_sub(pattern.len() - 1);
        with_window(call, pattern, &mut |call, window| {
            this.chunks(call).search(&finder, rest, window, &mut |at| {
                found = Some(at);
                false
            });
            Ok(())
        })?;
    }
    call.charge(found.map_or(len, |at| at + pattern.len()) - from)?;
    Ok(found.map(|at| at as i64))
}

/// Runs `action` with a window for a search. It does not collect before that.
fn with_window<'a>(
    call: &mut Call<'a>,
    pattern: Str<'a>,
    action: &mut dyn FnMut(&mut Call<'a>, &mut [u8]) -> Outcome,
) -> Outcome {
    let len = Chunks::window_for(pattern.len());
    if len == WINDOW {
        return action(call, &mut [0; WINDOW]);
    }
    call.reserve_without_collecting(len)?;
    let mut window = Vec::new();
    let outcome = if window.try_reserve_exact(len).is_ok() {
        window.resize(len, 0);
        action(call, &mut window)
    } else {
        Err(call.system_refused(len))
    };
    call.heap.release(len);
    outcome
}

pub fn contains<'a>(call: &mut Call<'a>, this: Text<'a>, pattern: Str<'a>) -> Outcome<bool> {
    Ok(find(call, this, pattern, 0)?.is_some())
}

pub fn append<'a>(call: &mut Call<'a>, this: Text<'a>, value: Value<'a>) -> Outcome {
    let start = call.builder.text.len();
    call.print(value, Style::Build(None))?;
    call.take_text(start, |call, printed| this.append(call, printed))
}

pub fn append_string<'a>(call: &mut Call<'a>, this: Text<'a>, value: Str<'a>) -> Outcome {
    this.append(call, &value)
}

pub fn append_int<'a>(call: &mut Call<'a>, this: Text<'a>, value: i64) -> Outcome {
    this.append(call, itoa::Buffer::new().format(value))
}

pub fn insert<'a>(call: &mut Call<'a>, this: Text<'a>, at: i64, content: Str<'a>) -> Outcome {
    let at = offset(call, this, at)?;
    this.insert(call, at, &content)
}

pub fn erase<'a>(call: &mut Call<'a>, this: Text<'a>, start: i64, end: i64) -> Outcome {
    let range = range(call, this, start..end, "erase")?;
    call.charge(range.len())?;
    this.chunks(call).erase(range);
    Ok(())
}

pub fn replace<'a>(
    call: &mut Call<'a>,
    this: Text<'a>,
    pattern: Str<'a>,
    with: Str<'a>,
) -> Outcome {
    if pattern.is_empty() {
        return Err(call.fail(format_args!("cannot replace an empty pattern")));
    }
    let len = this.len(call);
    if pattern.len() > len {
        return Ok(());
    }
    call.charge(len)?;
    let finder = Finder::new(pattern.as_bytes());
    with_window(call, pattern, &mut |call, window| {
        let mut count = 0usize;
        this.chunks(call).search(&finder, 0, window, &mut |_| {
            count += 1;
            true
        });
        if count == 0 {
            return Ok(());
        }
        let growth = count as u128 * with.len().saturating_sub(pattern.len()) as u128;
        if len as u128 + growth > i32::MAX as u128 {
            return Err(call.too_large("a text", len as u128 + growth, "bytes"));
        }
        call.charge(count.saturating_mul(64).saturating_add(len + growth as usize))?;
        let room = this.chunks(call).room_to_replace(growth as usize, window.len());
        this.reserve(call, room)?;
        this.chunks(call).replace(&finder, with.as_bytes(), window);
        Ok(())
    })
}

pub fn clear<'a>(call: &mut Call<'a>, this: Text<'a>) -> Outcome {
    this.clear(call);
    Ok(())
}
