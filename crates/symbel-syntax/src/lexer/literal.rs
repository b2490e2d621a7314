//! The values of literal tokens.

use std::borrow::Cow;
use std::num::IntErrorKind;

use super::TRIPLE_QUOTE;
use crate::ast::{Align, ExprKind, FormatSpec, SmolStr};
use crate::{Diagnostic, Span};

/// A value, or the first fault in its literal.
pub type Decoded<T> = Result<T, Box<Diagnostic>>;

fn fault<T>(span: Span, message: &str, help: &str) -> Decoded<T> {
    Err(Box::new(Diagnostic::error(span, message).with_help(help)))
}

/// The `Int` or `Float` that the number at `span` spells.
pub fn number(source: &str, span: Span) -> Decoded<ExprKind> {
    let text = &source[span.range()];
    let text =
        if text.contains('_') { Cow::Owned(text.replace('_', "")) } else { Cow::Borrowed(text) };
    let whole = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&text[2..], 16).map(u64::cast_signed),
        [b'0', b'b' | b'B', ..] => u64::from_str_radix(&text[2..], 2).map(u64::cast_signed),
        bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => {
            return match text.parse::<f64>() {
                Ok(value) if value.is_finite() => Ok(ExprKind::Float(value)),
                Ok(_) => fault(
                    span,
                    "this number is too large for a `float`",
                    "write `INF` for infinity",
                ),
                Err(_) => malformed_number(span),
            };
        }
        _ => text.parse(),
    };
    match whole {
        Ok(value) => Ok(ExprKind::Int(value)),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => fault(
            span,
            "this number is too large for an `int`",
            "the largest is 9223372036854775807; use a float for more",
        ),
        Err(_) => malformed_number(span),
    }
}

fn malformed_number<T>(span: Span) -> Decoded<T> {
    let help = "numbers look like `12`, `1_000`, `0xff`, `0b101`, `1.5` or `2e9`, with no suffix";
    fault(span, "this is not a valid number", help)
}

/// The code point of the literal at `span`, which includes its quotes.
pub fn character(source: &str, span: Span) -> Decoded<i64> {
    let text = unescape(source, inside(span, 1, 1), false)?;
    let mut chars = text.chars();
    match (chars.next(), chars.next()) {
        (Some(only), None) => Ok(u32::from(only).into()),
        _ => fault(
            span,
            "single quotes hold exactly one character",
            "write a string in double quotes",
        ),
    }
}

pub(crate) fn word(source: &str, span: Span) -> Decoded<SmolStr> {
    let is_quoted = source[span.range()].starts_with("#\"");
    let letters = if is_quoted { inside(span, 2, 1) } else { inside(span, 1, 0) };
    Ok(unescape(source, letters, false)?.to_lowercase().into())
}

pub(crate) fn string(source: &str, span: Span) -> Decoded<SmolStr> {
    if !source[span.range()].starts_with(TRIPLE_QUOTE) {
        return Ok(unescape(source, inside(span, 1, 1), false)?.into());
    }
    Ok(multiline(source, &[inside(span, 3, 3)], false)?.concat().into())
}

fn inside(span: Span, before: u32, after: u32) -> Span {
    Span::new(span.start + before, span.end - after)
}

/// Decodes a `"""` string, given as the stretches of text around its holes.
pub(crate) fn multiline(source: &str, stretches: &[Span], has_holes: bool) -> Decoded<Vec<String>> {
    const BLANKS: [char; 2] = [' ', '\t'];
    let mut stretches = stretches.to_vec();
    let last = stretches.len() - 1;
    let body = source[stretches[last].range()].trim_end_matches(BLANKS);
    if let Some(body) = body.strip_suffix("\r\n").or(body.strip_suffix('\n')) {
        stretches[last].end = stretches[last].start + body.len() as u32;
    }
    let first = &source[stretches[0].range()];
    let body = first.trim_start_matches(BLANKS);
    if let Some(body) = body.strip_prefix("\r\n").or(body.strip_prefix('\n')) {
        stretches[0].start += (first.len() - body.len()) as u32;
    }

    // Each stretch as its lines; one that follows a hole starts in the middle of a line.
    let lines_of = |stretch: Span| {
        source[stretch.range()].split('\n').scan(stretch.start, move |start, line| {
            let end = *start + line.len() as u32;
            let is_crlf = end < stretch.end && line.ends_with('\r');
            Some(Span::new(std::mem::replace(start, end + 1), end - u32::from(is_crlf)))
        })
    };
    let shared = |a: &str, b: &str| a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();

    let mut common: Option<&str> = None;
    for (index, &stretch) in stretches.iter().enumerate() {
        for span in lines_of(stretch).skip(usize::from(index > 0)) {
            let line = &source[span.range()];
            let indent = &line[..line.len() - line.trim_start_matches(BLANKS).len()];
            let precedes_hole = index < last && span.end == stretch.end;
            if indent.len() < line.len() || precedes_hole {
                common = Some(common.map_or(indent, |common| &common[..shared(common, indent)]));
            }
        }
    }

    let decode = |(index, &stretch): (usize, &Span)| {
        let mut text = String::new();
        for (row, mut line) in lines_of(stretch).enumerate() {
            if row > 0 {
                text.push('\n');
            }
            if row > 0 || index == 0 {
                line.start += shared(common.unwrap_or(""), &source[line.range()]) as u32;
            }
            text += &unescape(source, line, has_holes)?;
        }
        Ok(text)
    };
    stretches.iter().enumerate().map(decode).collect()
}

/// Decodes the escapes in `span`, and with `has_holes` the doubled braces.
pub fn unescape(source: &str, span: Span, has_holes: bool) -> Decoded<Cow<'_, str>> {
    let is_special = |byte: u8| byte == b'\\' || (has_holes && matches!(byte, b'{' | b'}'));
    let mut rest = &source[span.range()];
    let mut text = String::new();
    while let Some(plain) = rest.bytes().position(is_special) {
        text += &rest[..plain];
        rest = &rest[plain..];
        let start = span.end - rest.len() as u32;
        let first = |length: usize| Span::new(start, start + length as u32);
        let (decoded, length) = match rest.as_bytes() {
            [b'\\', b'n', ..] => ('\n', 2),
            [b'\\', b'r', ..] => ('\r', 2),
            [b'\\', b't', ..] => ('\t', 2),
            [b'\\', b'0', ..] => ('\0', 2),
            [b'\\', same @ (b'\\' | b'"' | b'\''), ..] => (char::from(*same), 2),
            [b'{', b'{', ..] => ('{', 2),
            [b'}', b'}', ..] => ('}', 2),
            [b'\\', b'u', ..] => match code_point(&rest[2..]) {
                Some((decoded, length)) => (decoded, length + 2),
                None => {
                    let help = "write a code point in hex between braces, as in `\\u{e9}`";
                    return fault(first(2), "this `\\u` does not name a character", help);
                }
            },
            [b'\\', ..] => {
                let length = rest.chars().take(2).map(char::len_utf8).sum();
                let help =
                    r#"the escapes are \n \r \t \0 \\ \" \' and \u{e9}; write \\ for a backslash"#;
                return fault(first(length), "unknown escape", help);
            }
            _ => {
                return fault(
                    first(1),
                    "this brace in a string has no partner",
                    "double it to print it",
                );
            }
        };
        text.push(decoded);
        rest = &rest[length..];
    }
    Ok(if text.is_empty() { Cow::Borrowed(rest) } else { Cow::Owned(text + rest) })
}

/// Reads `{e9}` from the start of `text`, and gives its length too.
fn code_point(text: &str) -> Option<(char, usize)> {
    let (digits, _) = text.strip_prefix('{')?.split_once('}')?;
    let code = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    Some((char::from_u32(code)?, digits.len() + 2))
}

pub(crate) fn format_spec(source: &str, span: Span) -> Decoded<FormatSpec> {
    let text = source[span.range()][1..].trim_end();
    let (align, text) = match text.split_at_checked(1) {
        Some(("<", rest)) => (Some(Align::Left), rest),
        Some((">", rest)) => (Some(Align::Right), rest),
        _ => (None, text),
    };
    let count = |digits: &str| {
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let help =
                "after `:` may come `<` or `>`, `0`, a width and `.precision`, as in `{x:>8.2}`";
            return fault(span, "this is not a valid format", help);
        }
        digits
            .parse()
            .or_else(|_| fault(span, "this width or precision is too large", "the limit is 65535"))
    };
    let (width, precision) = match text.split_once('.') {
        Some((width, precision)) => (width, Some(count(precision)?)),
        None => (text, None),
    };
    let zero = width.starts_with('0');
    let width = &width[usize::from(zero)..];
    let width = if width.is_empty() { None } else { Some(count(width)?) };
    Ok(FormatSpec { align, zero, width, precision, span })
}
