//! Chooses line breaks for a flat list of pieces, in two linear passes.
//!
//! A group goes on one line if it fits there together with what follows it up to the next possible break.
//! Otherwise all of its own breaks are taken, and the groups within it choose for themselves.

const WIDTH: usize = 110;
const INDENT: &str = "    ";

/// One step of the output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Piece<'a> {
    Text(&'a str),
    /// A comment that ends its line, after a space. It may run past the margin.
    Remark(&'a str),
    Space,
    /// A space, or a line break if its group is broken.
    Line,
    /// Nothing, or a line break if its group is broken.
    SoftLine,
    /// A line break, which breaks every group around it.
    HardLine,
    /// A hard line with an empty line after it.
    BlankLine,
    /// A comma if its group is broken.
    TrailingComma,
    Open,
    Close,
    Indent,
    Dedent,
}

/// The space owed before the next text. Of several, the largest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Space,
    Line,
    Blank,
}

pub(super) fn print(pieces: &[Piece<'_>]) -> String {
    let mut widths = group_widths(pieces);
    let mut out = String::new();
    let (mut column, mut indent, mut gap) = (0, 0, Gap::None);
    // How many of the open groups are on one line; these are the innermost.
    let mut flat = 0_u32;
    for &piece in pieces {
        if let Piece::Remark(_) = piece {
            gap = gap.max(Gap::Space);
        }
        let next_column = match gap {
            Gap::None => column,
            Gap::Space => column + 1,
            Gap::Line | Gap::Blank => indent * INDENT.len(),
        };
        let text = match piece {
            Piece::Text(text) | Piece::Remark(text) => text,
            Piece::TrailingComma if flat == 0 => ",",
            _ => {
                match piece {
                    Piece::Line | Piece::SoftLine if flat == 0 => gap = gap.max(Gap::Line),
                    Piece::Space | Piece::Line => gap = gap.max(Gap::Space),
                    Piece::HardLine => gap = gap.max(Gap::Line),
                    Piece::BlankLine => gap = Gap::Blank,
                    Piece::Open => {
                        let fits = widths
                            .pop()
                            .flatten()
                            .is_some_and(|width| next_column + width <= WIDTH);
                        flat += u32::from(flat > 0 || fits);
                    }
                    Piece::Close => flat = flat.saturating_sub(1),
                    Piece::Indent => indent += 1,
                    Piece::Dedent => indent -= 1,
                    _ => {}
                }
                continue;
            }
        };
        match std::mem::replace(&mut gap, Gap::None) {
            _ if out.is_empty() => {}
            Gap::None => {}
            Gap::Space => out.push(' '),
            breaks => {
                out.push_str(if breaks == Gap::Blank { "\n\n" } else { "\n" });
                out.extend(std::iter::repeat_n(INDENT, indent));
            }
        }
        column = if out.is_empty() { 0 } else { next_column };
        for line in text.split_inclusive('\n') {
            // After a lone CR in a string, the CR of the line end must stay, or the lone one would join the LF.
            match line.strip_suffix("\r\n").filter(|line| !line.ends_with('\r')) {
                Some(line) => out.extend([line, "\n"]),
                None => out.push_str(line),
            }
            column = if line.ends_with('\n') { 0 } else { column + line.chars().count() };
        }
    }
    if !out.is_empty() {
        out.push('\n');
    }
    out
}

/// The room that each group needs to go on one line, or `None` if it cannot; the last group first.
fn group_widths(pieces: &[Piece<'_>]) -> Vec<Option<usize>> {
    let mut widths = Vec::new();
    // Going backwards: all that has been passed, the part up to the nearest break, and the hard lines.
    let (mut total, mut to_break, mut hard_lines) = (0, 0, 0_usize);
    let mut closes = Vec::new();
    for piece in pieces.iter().rev() {
        match piece {
            Piece::Text(text) => {
                let width = text.lines().next().map_or(0, |line| line.chars().count());
                total += width;
                to_break = if text.contains('\n') { width } else { to_break + width };
            }
            Piece::Space => (total, to_break) = (total + 1, to_break + 1),
            Piece::TrailingComma => to_break += 1,
            Piece::Line => (total, to_break) = (total + 1, 0),
            Piece::SoftLine => to_break = 0,
            Piece::HardLine | Piece::BlankLine => (hard_lines, to_break) = (hard_lines + 1, 0),
            Piece::Close => closes.push((total, to_break, hard_lines)),
            Piece::Open => {
                let (after, tail, hard_lines_after) = closes.pop().unwrap_or_default();
                widths.push((hard_lines == hard_lines_after).then_some(total - after + tail));
            }
            Piece::Remark(_) | Piece::Indent | Piece::Dedent => {}
        }
    }
    widths
}
