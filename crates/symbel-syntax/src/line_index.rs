//! Byte offsets to lines and columns, and back.

use crate::BOM;

/// A place in a file. Both numbers count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column, in the unit that was asked for.
    pub column: u32,
}

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnUnit {
    /// Characters, as in error messages.
    Char,
    /// UTF-16 code units, as in editor protocols.
    Utf16,
}

/// A character of several bytes, with running totals that include it.
#[derive(Clone, Copy, Debug)]
struct WideChar {
    start: u32,
    end: u32,
    /// How many characters there are up to `end`.
    chars: u32,
    /// How many UTF-16 code units there are up to `end`.
    utf16: u32,
}

impl WideChar {
    fn units(&self, unit: ColumnUnit) -> u32 {
        match unit {
            ColumnUnit::Char => self.chars,
            ColumnUnit::Utf16 => self.utf16,
        }
    }
}

/// Converts between offsets and positions in logarithmic time, however long the lines.
///
/// A line ends in LF or CRLF. A byte-order mark takes no column.
#[derive(Clone, Debug)]
pub struct LineIndex {
    /// The start of each line, and its end before the line break.
    lines: Vec<(u32, u32)>,
    wide: Vec<WideChar>,
}

impl LineIndex {
    /// Indexes `text`.
    pub fn new(text: &str) -> LineIndex {
        let mut start = if text.starts_with(BOM) { BOM.len_utf8() as u32 } else { 0 };
        let mut lines = Vec::new();
        for newline in memchr::memchr_iter(b'\n', text.as_bytes()) {
            lines.push((start, newline as u32 - u32::from(text[..newline].ends_with('\r'))));
            start = newline as u32 + 1;
        }
        lines.push((start, text.len() as u32));

        let mut wide = Vec::new();
        if !text.is_ascii() {
            let mut utf16 = 0;
            for (chars, (start, c)) in (1..).zip(text.char_indices()) {
                utf16 += c.len_utf16() as u32;
                if !c.is_ascii() {
                    wide.push(WideChar {
                        start: start as u32,
                        end: (start + c.len_utf8()) as u32,
                        chars,
                        utf16,
                    });
                }
            }
        }
        LineIndex { lines, wide }
    }

    /// The number of lines; a final line break starts one more, which is empty.
    pub fn line_count(&self) -> u32 {
        self.lines.len() as u32
    }

    /// The line that holds `offset`, from 0.
    pub fn line(&self, offset: u32) -> u32 {
        self.lines.partition_point(|&(start, _)| start <= offset).saturating_sub(1) as u32
    }

    /// The bytes of a line without its line break, or `None` past the last line.
    pub fn line_span(&self, line: u32) -> Option<crate::Span> {
        self.lines.get(line as usize).map(|&(start, end)| crate::Span::new(start, end))
    }

    /// Where `offset` is. One inside a character or a line break counts as its start.
    pub fn position(&self, offset: u32, unit: ColumnUnit) -> Position {
        let line = self.line(offset);
        let (start, end) = self.lines[line as usize];
        Position {
            line,
            column: self.units_before(offset.clamp(start, end), unit)
                - self.units_before(start, unit),
        }
    }

    /// The line and the column in characters, both from 1, as messages name them.
    pub fn line_column(&self, offset: u32) -> (u32, u32) {
        let Position { line, column } = self.position(offset, ColumnUnit::Char);
        (line + 1, column + 1)
    }

    /// The offset of `position`. One past the end of its line, or of the file, counts as that end.
    pub fn offset(&self, position: Position, unit: ColumnUnit) -> u32 {
        let Some(&(start, end)) = self.lines.get(position.line as usize) else {
            return self.lines.last().map_or(0, |&(_, end)| end);
        };
        let units = self.units_before(start, unit).saturating_add(position.column);
        let passed = self.wide.partition_point(|c| c.units(unit) <= units);
        let offset = self.wide[..passed]
            .last()
            .map_or(units, |c| c.end.saturating_add(units - c.units(unit)));
        offset.min(self.wide.get(passed).map_or(end, |next| next.start.min(end)))
    }

    fn units_before(&self, offset: u32, unit: ColumnUnit) -> u32 {
        let passed = self.wide.partition_point(|c| c.end <= offset);
        let offset = self.wide.get(passed).map_or(offset, |next| offset.min(next.start));
        self.wide[..passed].last().map_or(offset, |c| c.units(unit) + (offset - c.end))
    }
}
