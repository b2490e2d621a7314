//! The methods of `string`.

use smallvec::SmallVec;

use super::range_within;
use super::search::Matches;
use crate::error::{Failed, Outcome};
use crate::limits::BYTES_PER_FUEL;
use crate::object::{Array, Call, Span, Str, Word};

#[inline(always)]
pub fn concat<'a>(call: &mut Call<'a>, a: Str<'a>, b: Str<'a>) -> Outcome<Str<'a>> {
    call.concat(a, b)
}

#[inline(always)]
pub fn equals(call: &mut Call<'_>, a: Str<'_>, b: Str<'_>) -> Outcome<bool> {
    if a.len() != b.len() {
        return Ok(false);
    }
    // Native code compares short strings itself, and does not look at the fuel for them.
    if a.len() >= BYTES_PER_FUEL {
        call.charge(a.len())?;
    }
    Ok(a.equals(b))
}

pub fn compare(call: &mut Call<'_>, a: Str<'_>, b: Str<'_>) -> Outcome<i64> {
    call.charge(a.len().min(b.len()))?;
    Ok(a.span().compare(b.span()) as i64)
}

pub fn to_word(call: &mut Call<'_>, letters: Str<'_>) -> Outcome<Word> {
    call.intern(&letters)
}

#[inline(always)]
pub fn chr<'a>(call: &mut Call<'a>, code: i64) -> Outcome<Str<'a>> {
    match u32::try_from(code).ok().and_then(char::from_u32) {
        Some(ascii @ ..='\x7f') => Ok(call.program.constants().ascii(ascii as u8)),
        Some(other) => call.new_string(other.encode_utf8(&mut [0; 4])),
        None => Err(call.fail(format_args!("{code} is not the code of a character"))),
    }
}

/// Checks that an offset lies in the string or at its end, and not inside a character.
#[inline(always)]
fn offset(call: &mut Call<'_>, this: Str<'_>, at: i64) -> Outcome<usize> {
    #[cold]
    fn refuse(call: &mut Call<'_>, this: &str, at: i64) -> Failed {
        let len = this.len();
        if at as u64 > len as u64 {
            return call
                .fail(format_args!("offset {at} is out of bounds for a string of length {len}"));
        }
        let inside =
            &this[this.floor_char_boundary(at as usize)..this.ceil_char_boundary(at as usize)];
        call.fail(format_args!("offset {at} is inside the character '{inside}'"))
    }
    usize::try_from(at)
        .ok()
        .filter(|&at| this.is_char_boundary(at))
        .ok_or_else(|| refuse(call, &this, at))
}

#[inline(always)]
pub fn slice<'a>(call: &mut Call<'a>, this: Str<'a>, start: i64, end: i64) -> Outcome<Str<'a>> {
    let len = this.len();
    if range_within(start, end, len).is_none() {
        return Err(
            call.fail(format_args!("cannot slice {start}..{end} from a string of length {len}"))
        );
    }
    let range = offset(call, this, start)?..offset(call, this, end)?;
    call.substring(this, range)
}

#[inline]
pub fn find(
    call: &mut Call<'_>,
    this: Str<'_>,
    pattern: Str<'_>,
    from: i64,
) -> Outcome<Option<i64>> {
    let from = offset(call, this, from)?;
    if pattern.is_empty() {
        return Ok(Some(from as i64));
    }
    let found = Matches::new(this.span(), pattern.span(), from).next();
    call.charge(found.map_or(this.len(), |at| at + pattern.len()) - from)?;
    Ok(found.map(|at| at as i64))
}

pub fn rfind(call: &mut Call<'_>, this: Str<'_>, pattern: Str<'_>) -> Outcome<Option<i64>> {
    let found = match pattern.as_bytes() {
        &[byte] => memchr::memrchr(byte, this.as_bytes()),
        bytes if bytes.len() > this.len() => None,
        bytes => memchr::memmem::rfind(this.as_bytes(), bytes),
    };
    call.charge(this.len() - found.unwrap_or(0))?;
    Ok(found.map(|at| at as i64))
}

pub fn contains(call: &mut Call<'_>, this: Str<'_>, pattern: Str<'_>) -> Outcome<bool> {
    Ok(find(call, this, pattern, 0)?.is_some())
}

#[inline(always)]
pub fn starts_with(call: &mut Call<'_>, this: Str<'_>, prefix: Str<'_>) -> Outcome<bool> {
    call.charge(prefix.len().min(this.len()))?;
    Ok(this.span().has_at(0, prefix.span()))
}

#[inline(always)]
pub fn ends_with(call: &mut Call<'_>, this: Str<'_>, suffix: Str<'_>) -> Outcome<bool> {
    call.charge(suffix.len().min(this.len()))?;
    Ok(this.len().checked_sub(suffix.len()).is_some_and(|at| this.span().has_at(at, suffix.span())))
}

/// Every match of a pattern, paid for. `verb` is what an empty one cannot be used for.
#[inline(always)]
fn matches<'a>(
    call: &mut Call<'_>,
    this: Str<'a>,
    pattern: Str<'a>,
    verb: &str,
) -> Outcome<Matches<'a>> {
    if pattern.is_empty() {
        return Err(call.fail(format_args!("cannot {verb} an empty pattern")));
    }
    call.charge(this.len())?;
    Ok(Matches::new(this.span(), pattern.span(), 0))
}

pub fn replace<'a>(
    call: &mut Call<'a>,
    this: Str<'a>,
    pattern: Str<'a>,
    with: Str<'a>,
) -> Outcome<Str<'a>> {
    // The first few matches are kept, and any others are found a second time.
    const KEPT: usize = 8;
    let (text, with, skipped) = (this.span(), with.span(), pattern.len());
    let mut kept = SmallVec::<[usize; KEPT]>::new();
    let mut count = 0;
    for at in matches(call, this, pattern, "replace")? {
        if count < KEPT {
            kept.push(at);
        }
        count += 1;
    }
    if count == 0 {
        return Ok(this);
    }
    let len = (text.len() - count * skipped) as u128 + count as u128 * with.len() as u128;
    let len = call.string_len(len)?;
    call.build_string(len, |writer| {
        let mut start = 0;
        let mut put = |at: usize| {
            writer.push(text.part(start..at));
            writer.push(with);
            start = at + skipped;
        };
        kept.iter().for_each(|&at| put(at));
        if count > KEPT {
            Matches::new(text, pattern.span(), kept[KEPT - 1] + skipped).for_each(put);
        }
        writer.push(text.part(start..text.len()));
    })
}

/// An array of the pieces of `text` around each match of `skipped` bytes, with `tidy` done to each.
#[inline(always)]
fn pieces<'a>(
    call: &mut Call<'a>,
    text: Span<'a>,
    matches: Matches<'a>,
    skipped: usize,
    tidy: impl Fn(Span<'a>, bool) -> Option<Span<'a>>,
) -> Outcome<Array<'a>> {
    let count = matches.clone().total() + 1;
    call.charge(count.saturating_mul(32))?;
    let array = call.new_array(call.result_type(), count as u64)?;
    let mut start = 0;
    for at in matches {
        if let Some(piece) = tidy(text.part(start..at), false) {
            array.push_string(call, piece)?;
        }
        start = at + skipped;
    }
    if let Some(piece) = tidy(text.part(start..text.len()), true) {
        array.push_string(call, piece)?;
    }
    Ok(array.done())
}

pub fn split<'a>(call: &mut Call<'a>, this: Str<'a>, separator: Str<'a>) -> Outcome<Array<'a>> {
    let matches = matches(call, this, separator, "split at")?;
    pieces(call, this.span(), matches, separator.len(), |piece, _| Some(piece))
}

pub fn lines<'a>(call: &mut Call<'a>, this: Str<'a>) -> Outcome<Array<'a>> {
    let matches = matches(call, this, call.program.constants().ascii(b'\n'), "split at")?;
    pieces(call, this.span(), matches, 1, |line, is_last| match is_last {
        true => Some(line).filter(|line| !line.is_empty()),
        false => Some(line.part(0..line.len() - usize::from(line.ends_with('\r')))),
    })
}

pub fn words<'a>(call: &mut Call<'a>, this: Str<'a>) -> Outcome<Array<'a>> {
    call.charge(this.len().saturating_mul(8))?;
    let array = call.new_array(call.result_type(), 4)?;
    let runs = this.split(|c: char| !(c.is_alphanumeric() || c == '\'' || c == '-'));
    for letters in runs.filter(|letters| !letters.is_empty()) {
        let word = call.intern(letters)?;
        array.push_scalar(call, word.0)?;
    }
    Ok(array.done())
}

pub fn trim<'a>(call: &mut Call<'a>, this: Str<'a>) -> Outcome<Str<'a>> {
    let rest = this.trim_start();
    let (start, len) = (this.len() - rest.len(), rest.trim_end().len());
    call.charge(this.len() - len)?;
    call.substring(this, start..start + len)
}

pub fn upper<'a>(call: &mut Call<'a>, this: Str<'a>) -> Outcome<Str<'a>> {
    change_case(call, this, str::make_ascii_uppercase, str::to_uppercase)
}

pub fn lower<'a>(call: &mut Call<'a>, this: Str<'a>) -> Outcome<Str<'a>> {
    change_case(call, this, str::make_ascii_lowercase, str::to_lowercase)
}

#[inline(always)]
fn change_case<'a>(
    call: &mut Call<'a>,
    this: Str<'a>,
    ascii: fn(&mut str),
    any: fn(&str) -> String,
) -> Outcome<Str<'a>> {
    if this.is_ascii() {
        return call.build_string(this.len(), |writer| ascii(writer.push_str(&this)));
    }
    // A character takes at most three times its bytes in the other case.
    call.charge(this.len())?;
    call.make_room(this.len().saturating_mul(3))?;
    call.new_string(&any(&this))
}

pub fn repeat<'a>(call: &mut Call<'a>, this: Str<'a>, count: i64) -> Outcome<Str<'a>> {
    match u64::try_from(count) {
        Ok(count) => call.repeated(this.span(), count),
        Err(_) => Err(call.fail(format_args!("cannot repeat a string {count} times"))),
    }
}

pub fn chars<'a>(call: &mut Call<'a>, this: Str<'a>) -> Outcome<Array<'a>> {
    call.charge(this.len().saturating_mul(8))?;
    let array = call.new_array(call.result_type(), this.chars().count() as u64)?;
    this.chars().try_for_each(|code| array.push_scalar(call, code.into()))?;
    Ok(array.done())
}

pub fn to_int(call: &mut Call<'_>, this: Str<'_>) -> Outcome<Option<i64>> {
    call.charge(this.len())?;
    Ok(this.parse().ok())
}

pub fn to_float(call: &mut Call<'_>, this: Str<'_>) -> Outcome<Option<f64>> {
    call.charge(this.len())?;
    Ok(this.parse().ok())
}
