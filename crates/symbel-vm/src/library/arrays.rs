//! The methods of arrays that take no function.

use super::range_within;
use crate::error::Outcome;
use crate::object::{Array, Call, Str, Value};
use crate::text::Style;

/// Checks that `index` is below `bound`.
#[inline(always)]
fn below(call: &mut Call<'_>, this: Array<'_>, index: i64, bound: usize) -> Outcome<usize> {
    if (index as u64) < bound as u64 {
        Ok(index as usize)
    } else {
        Err(call.bad_index(index, this.len()))
    }
}

pub fn fill<'a>(call: &mut Call<'a>, item: Value<'a>, count: i64) -> Outcome<Array<'a>> {
    let array = call.new_array_of(call.result_type(), count)?;
    call.charge(array.done().bytes(count as usize))?;
    array.push_copies(call, item, count as usize)?;
    Ok(array.done())
}

pub fn insert<'a>(call: &mut Call<'a>, this: Array<'a>, index: i64, item: Value<'a>) -> Outcome {
    let index = below(call, this, index, this.len() + 1)?;
    call.charge(this.bytes(this.len() - index))?;
    this.edit(call)?.insert(call, index, item)
}

pub fn remove_at<'a>(call: &mut Call<'a>, this: Array<'a>, index: i64) -> Outcome<Value<'a>> {
    let index = below(call, this, index, this.len())?;
    call.charge(this.bytes(this.len() - index))?;
    Ok(this.edit(call)?.remove(call, index))
}

#[inline(always)]
pub fn swap_remove<'a>(call: &mut Call<'a>, this: Array<'a>, index: i64) -> Outcome<Value<'a>> {
    let index = below(call, this, index, this.len())?;
    Ok(this.edit(call)?.swap_remove(call, index))
}

#[inline(always)]
pub fn clear<'a>(call: &mut Call<'a>, this: Array<'a>) -> Outcome {
    truncate(call, this, 0)
}

#[inline]
pub fn truncate<'a>(call: &mut Call<'a>, this: Array<'a>, len: i64) -> Outcome {
    this.edit(call)?.truncate(call, len.clamp(0, this.len() as i64) as usize);
    Ok(())
}

pub fn copy<'a>(call: &mut Call<'a>, this: Array<'a>) -> Outcome<Array<'a>> {
    call.copy_array(this, 0..this.len())
}

pub fn slice<'a>(call: &mut Call<'a>, this: Array<'a>, start: i64, end: i64) -> Outcome<Array<'a>> {
    let len = this.len();
    match range_within(start, end, len) {
        Some(range) => call.copy_array(this, range),
        None => {
            Err(call
                .fail(format_args!("cannot slice {start}..{end} from an array of length {len}")))
        }
    }
}

pub fn extend<'a>(call: &mut Call<'a>, this: Array<'a>, other: Array<'a>) -> Outcome {
    call.charge(other.bytes(other.len()))?;
    this.edit(call)?.extend(call, other, 0..other.len())
}

pub fn reverse<'a>(call: &mut Call<'a>, this: Array<'a>) -> Outcome {
    let len = this.len();
    call.charge(this.bytes(len))?;
    this.edit(call)?.permute(call, (0..len / 2).map(|index| (index, len - 1 - index)));
    Ok(())
}

pub fn shuffle<'a>(call: &mut Call<'a>, this: Array<'a>) -> Outcome {
    call.charge(this.bytes(this.len()))?;
    let mut random = call.random;
    let pairs = (1..this.len()).rev().map(|index| (index, random.below(index as u64 + 1) as usize));
    this.edit(call)?.permute(call, pairs);
    call.random = random;
    Ok(())
}

pub fn join<'a>(call: &mut Call<'a>, this: Array<'a>, separator: Str<'a>) -> Outcome<Str<'a>> {
    let start = call.builder.text.len();
    for (index, item) in this.iter().enumerate() {
        call.charge(64)?;
        call.push_text(if index == 0 { "" } else { &separator })?;
        call.print(item, Style::Build(None))?;
    }
    call.finish_text(start)
}

pub fn join_strings<'a>(
    call: &mut Call<'a>,
    this: Array<'a>,
    separator: Str<'a>,
) -> Outcome<Str<'a>> {
    call.charge(this.bytes(this.len()))?;
    let separator = separator.span();
    let len: u64 = this.strings().map(|item| (item.len() + separator.len()) as u64).sum();
    let len = call.string_len(len.saturating_sub(separator.len() as u64).into())?;
    call.build_string(len, |writer| {
        let mut items = this.strings();
        items.next().inspect(|first| writer.push(first.span()));
        for item in items {
            writer.push(separator);
            writer.push(item.span());
        }
    })
}
