//! Hashes of source, by which a save finds a statement, a closure or an unnamed symbol after an edit.
//!
//! They are taken from tokens, so layout, comments and trailing commas make no difference, nor does a change
//! in how the compiler treats a construct. Saves hold them: the hash function must stay as it is.

use foldhash::HashMap;
use symbel_bytecode::continuity::{Fingerprint, Line};
use symbel_syntax::{Span, TokenKind, tokens};

use crate::hir::{self, FunctionKind, Program};

/// FNV-1a.
#[derive(Clone, Copy)]
struct Hash(u32);

impl Hash {
    const EMPTY: Hash = Hash(0x811c_9dc5);

    /// Adds one token. The bytes of a line's end may differ between two copies of a file.
    fn add(&mut self, bytes: impl IntoIterator<Item = u8>) {
        for byte in bytes.into_iter().filter(|&byte| byte != b'\r').chain([0xff]) {
            self.0 = (self.0 ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
    }
}

fn combine(first: u32, second: u32) -> u32 {
    (first.rotate_left(13) ^ second).wrapping_mul(0x0100_0193)
}

/// The fingerprint of a stretch of a file. The `closures`, which are in order, count only for the whole.
pub(super) fn of_source(text: &str, span: Span, closures: &[Span]) -> Fingerprint {
    let source = text.get(span.range()).unwrap_or_default();
    let [mut whole, mut head, mut shape, mut bare] = [Hash::EMPTY; 4];
    let (mut has_text, mut interpolations) = (false, 0u32);
    let mut tokens = tokens(source).into_iter().peekable();
    while let Some(token) = tokens.next() {
        use TokenKind::*;
        // The formatter adds and removes these.
        let is_trailing_comma = token.kind == Comma
            && tokens.peek().is_some_and(|next| {
                matches!(next.kind, RParen | RBracket | RBrace | Gt | Semi | Colon | LBrace)
            });
        if is_trailing_comma || matches!(token.kind, LBrace | RBrace | Semi | Eof) {
            continue;
        }
        let (spelling, offset) = (&source[token.span.range()], span.start + token.span.start);
        let is_text = matches!(token.kind, String | Word | InterpolationStart);
        has_text |= is_text;
        whole.add(spelling.bytes());
        let later = closures.partition_point(|closure| closure.start <= offset);
        if closures[..later].last().is_some_and(|closure| offset < closure.end) {
            continue;
        }
        head.add(spelling.bytes());

        // An interpolated string is one literal, whatever its holes are, and a sign is part of a number.
        if interpolations == 0 && token.kind != Minus {
            let is_literal = is_text || matches!(token.kind, Number | Char | True | False);
            let spelling = if is_literal { "0" } else { spelling };
            shape.add(spelling.bytes());
            bare.add(if token.kind == Name { "a" } else { spelling }.bytes());
        }
        match token.kind {
            InterpolationStart => interpolations += 1,
            InterpolationEnd => interpolations = interpolations.saturating_sub(1),
            _ => {}
        }
    }
    Fingerprint { whole: whole.0, head: head.0, shape: shape.0, bare: bare.0, has_text }
}

/// The index of the innermost line that holds `offset`, or else of the body.
pub(super) fn line_at(lines: &[hir::Line], offset: u32) -> u32 {
    let mut index = lines.partition_point(|line| line.span.start <= offset).saturating_sub(1);
    while index > 0 && offset >= lines[index].span.end {
        index = lines[index].parent as usize;
    }
    index as u32
}

/// Takes the fingerprints of a program's functions.
pub(super) struct Fingerprinter<'p> {
    program: &'p Program,
    /// The closures that stand directly in each function, in order.
    closures: HashMap<hir::FuncId, Vec<Span>>,
    /// Those of single lines, without the lines in them.
    heads: HashMap<(hir::FuncId, u32), Fingerprint>,
}

impl<'p> Fingerprinter<'p> {
    pub(super) fn new(program: &'p Program) -> Fingerprinter<'p> {
        let mut closures: HashMap<_, Vec<Span>> = HashMap::default();
        for function in &program.functions {
            if let FunctionKind::Closure(owner) = function.kind {
                closures.entry(owner).or_default().push(function.span);
            }
        }
        closures.values_mut().for_each(|spans| spans.sort_by_key(|span| span.start));
        Fingerprinter { program, closures, heads: HashMap::default() }
    }

    fn text(&self, function: hir::FuncId) -> &'p str {
        &self.program.files[self.program[function].file.0 as usize].text
    }

    fn head(&mut self, function: hir::FuncId, index: u32) -> Fingerprint {
        let (text, lines) = (self.text(function), &self.program[function].lines);
        let Some(line) = lines.get(index as usize) else { return Fingerprint::default() };
        let closures = self.closures.get(&function).map_or(&[][..], Vec::as_slice);
        let span = Span::new(line.span.start, line.head_end);
        *self.heads.entry((function, index)).or_insert_with(|| of_source(text, span, closures))
    }

    /// The body of a function, and each of its statements.
    pub(super) fn lines(&mut self, function: hir::FuncId) -> Vec<Line> {
        let written = &self.program[function].lines;
        let line = |index: usize| Line {
            parent: written.get(index).map_or(0, |line| line.parent),
            print: self.head(function, index as u32),
        };
        let mut lines: Vec<Line> = (0..written.len().max(1)).map(line).collect();
        for index in (1..lines.len()).rev() {
            let Line { parent, print: inner } = lines[index];
            let outer = &mut lines[parent as usize].print;
            outer.whole = combine(outer.whole, inner.whole);
            outer.has_text |= inner.has_text;
        }
        lines
    }

    /// A closure in `owner`. `setting` names what it belongs to, where no statement is around it.
    pub(super) fn closure(
        &mut self,
        closure: hir::FuncId,
        owner: hir::FuncId,
        setting: &str,
    ) -> Fingerprint {
        let span = self.program[closure].span;
        let own = of_source(self.text(closure), span, &[]);
        let around = self.head(owner, line_at(&self.program[owner].lines, span.start));
        let mut head = Hash(around.head);
        head.add(setting.bytes());
        Fingerprint {
            head: head.0,
            shape: combine(around.shape, own.shape),
            bare: own.shape,
            ..own
        }
    }
}
