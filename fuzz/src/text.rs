//! Mutations of source and assembly. Most keep the syntax, so that they reach the checker.

use std::ops::Range;

use crate::mutate_bytes;
use crate::random::Random;

/// Characters that editors and line counting tend to get wrong, and the starts of long tokens.
const AWKWARD: [&str; 12] =
    ["\r", "\r\n", "\t", "\u{feff}", "é", "😀", "\u{301}", "\"", "\"\"\"", "$\"{", "/*", "\\"];

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Word,
    Number,
    Operator,
    Other,
}

/// Changes `text`, at times with a part of one of the `donors`.
pub fn mutate(text: &[u8], donors: &[Vec<u8>], random: &mut Random) -> Option<Vec<u8>> {
    let own = tokens(text);
    let donor = if random.one_in(2) { text } else { random.pick(donors)? };
    let (class, token) = random.pick(&own)?.clone();
    let (victim, new) = match random.below(16) {
        0..=3 => {
            let alike = random.among(tokens(donor).into_iter().filter(|it| it.0 == class))?;
            (token, donor[alike.1].to_vec())
        }
        4 => {
            let number = match random.one_in(4) {
                true => format!("{:?}", random.float()),
                false => random.integer().to_string(),
            };
            (random.among(own.into_iter().filter(|it| it.0 == Class::Number))?.1, number.into())
        }
        5..=7 => (phrase(text, random)?, donor[phrase(donor, random)?].to_vec()),
        8..=11 => {
            let old = statement(text, random)?;
            let victim = if random.one_in(3) { old } else { old.start..old.start };
            (victim, donor[statement(donor, random)?].to_vec())
        }
        12 => (if random.one_in(2) { token } else { statement(text, random)? }, Vec::new()),
        13 if random.one_in(4) => {
            // A phrase grows deep or long around one of its tokens.
            let (whole, times) = (phrase(text, random)?, 1 << random.below(10));
            let core = random.among(own.into_iter().filter(|it| whole.contains(&it.1.start)))?.1;
            let [before, after] = [whole.start..core.start, core.end..whole.end];
            let [before, after] = [before, after].map(|part| text[part].repeat(times));
            (whole, [&before, &text[core], &after].concat())
        }
        13 => (token.start..token.start, random.pick(&AWKWARD)?.as_bytes().to_vec()),
        _ => return Some(mutate_bytes(text)),
    };
    Some([&text[..victim.start], &new, &text[victim.end..]].concat())
}

/// Some name or keyword.
pub fn word(text: &[u8], random: &mut Random) -> Option<Range<usize>> {
    random.among(tokens(text).into_iter().filter(|it| it.0 == Class::Word)).map(|it| it.1)
}

/// What is probably an expression or a type: from after a sign up to the end of that list item.
pub fn phrase(text: &[u8], random: &mut Random) -> Option<Range<usize>> {
    let tokens = tokens(text);
    let leads = |(class, at): &(Class, Range<usize>)| {
        *class == Class::Operator
            || matches!(&text[at.clone()], b"(" | b"[" | b"," | b"out" | b"return")
    };
    let start = random.among(tokens.windows(2).filter(|pair| leads(&pair[0])))?[1].1.start;
    Some(start..balanced_end(text, start, b",;\n"))
}

/// A line, and those up to the end of the brackets that it opens.
fn statement(text: &[u8], random: &mut Random) -> Option<Range<usize>> {
    let follows_a_line = |at: &usize| *at == 0 || text[at - 1] == b'\n';
    let start = random.among((0..text.len()).filter(follows_a_line))?;
    let end = balanced_end(text, start, b"\n");
    Some(start..end + usize::from(text.get(end) == Some(&b'\n')))
}

fn balanced_end(text: &[u8], start: usize, stops: &[u8]) -> usize {
    let mut depth = 0;
    let ends = |byte: &u8| {
        depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        depth < 0 || depth == 0 && stops.contains(byte)
    };
    text[start..].iter().position(ends).map_or(text.len(), |length| start + length)
}

/// A rough split, which serves both languages and text that is neither. It leaves out blanks.
fn tokens(text: &[u8]) -> Vec<(Class, Range<usize>)> {
    let class = |byte: u8| match byte {
        b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => Class::Word,
        b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'=' | b'>' | b'&' | b'|' | b'^' | b'!'
        | b'?' => Class::Operator,
        _ => Class::Other,
    };
    let (mut tokens, mut end) = (Vec::new(), 0);
    for run in text.chunk_by(|&a, &b| class(a) == class(b) && class(a) != Class::Other) {
        let class = if run[0].is_ascii_digit() { Class::Number } else { class(run[0]) };
        end += run.len();
        if !run[0].is_ascii_whitespace() {
            tokens.push((class, end - run.len()..end));
        }
    }
    tokens
}
