//! Places the pieces of a batch in executable memory.
//!
//! The memory is writable until the pieces are joined and executable afterwards, never both.

use std::io::{self, Write};

use cranelift_codegen::binemit::Reloc;
use foldhash::HashMap;
use memmap2::{Mmap, MmapMut};

use super::convention::Symbol;

/// A cache line, so that the speed of a loop does not depend on what was placed before its function.
const ALIGNMENT: usize = 64;

/// Machine code that has no address yet.
#[derive(Clone)]
pub struct Piece {
    /// Its instructions and constants.
    pub bytes: Vec<u8>,
    /// Where it names other pieces.
    pub references: Vec<Reference>,
    /// The size of its frame.
    pub frame: u32,
}

/// A place in a [`Piece`] that needs the address of another.
#[derive(Clone)]
pub struct Reference {
    /// Where in the piece.
    pub offset: usize,
    /// How the address is encoded.
    pub kind: Reloc,
    /// The other piece.
    pub target: Symbol,
    /// What is added to its address.
    pub addend: i64,
}

/// Pieces that name only each other.
#[derive(Default)]
pub struct Batch {
    pieces: Vec<(Symbol, usize, Piece)>,
    offsets: HashMap<Symbol, usize>,
    size: usize,
}

impl Batch {
    /// Adds a piece.
    pub fn add(&mut self, symbol: Symbol, piece: Piece) {
        let offset = self.size.next_multiple_of(ALIGNMENT);
        self.size = offset + piece.bytes.len();
        self.offsets.insert(symbol.clone(), offset);
        self.pieces.push((symbol, offset, piece));
    }

    /// Gives a piece a second name.
    pub fn alias(&mut self, alias: Symbol, symbol: &Symbol) {
        self.offsets.insert(alias, self.offsets[symbol]);
    }

    /// Whether it has this piece.
    pub fn contains(&self, symbol: &Symbol) -> bool {
        self.offsets.contains_key(symbol)
    }

    /// The symbols that the piece which was added as number `index` names.
    pub fn needs(&self, index: usize) -> Option<Vec<Symbol>> {
        let (_, _, piece) = self.pieces.get(index)?;
        Some(piece.references.iter().map(|reference| reference.target.clone()).collect())
    }

    /// Makes the code ready to run.
    pub fn link(&self) -> io::Result<Mmap> {
        let mut memory = MmapMut::map_anon(self.size.max(1))?;
        let base = memory.as_ptr().addr();
        for (_, start, piece) in &self.pieces {
            memory[*start..][..piece.bytes.len()].copy_from_slice(&piece.bytes);
            for reference in &piece.references {
                let place = start + reference.offset;
                let target = (base + self.offsets[&reference.target]) as i64 + reference.addend;
                patch(&mut memory[place..], reference.kind, target, target - (base + place) as i64)
                    .ok_or_else(|| io::Error::other(format!("cannot encode {}", reference.kind)))?;
            }
        }
        let memory = memory.make_exec()?;
        #[cfg(target_arch = "aarch64")]
        flush_instruction_caches(&memory)?;
        Ok(memory)
    }

    /// Where `symbol` lies in the `memory` that [`link`](Self::link) gave.
    pub fn address(&self, memory: &Mmap, symbol: &Symbol) -> Option<*const ()> {
        Some(memory[*self.offsets.get(symbol)?..].as_ptr().cast())
    }

    /// Lists the pieces in the file where the `perf` profiler looks for the names of generated code.
    pub fn write_perf_map(
        &self,
        memory: &Mmap,
        name: impl Fn(&Symbol) -> String,
    ) -> io::Result<()> {
        let mut lines = Vec::new();
        for (symbol, start, piece) in &self.pieces {
            let (address, size) = (memory.as_ptr().addr() + start, piece.bytes.len());
            writeln!(lines, "{address:x} {size:x} {}", name(symbol).escape_debug())?;
        }
        let path = format!("/tmp/perf-{}.map", std::process::id());
        std::fs::File::options().create(true).append(true).open(path)?.write_all(&lines)
    }
}

fn patch(code: &mut [u8], kind: Reloc, address: i64, distance: i64) -> Option<()> {
    match kind {
        Reloc::Abs8 => *code.first_chunk_mut()? = address.to_le_bytes(),
        Reloc::X86CallPCRel4 => {
            *code.first_chunk_mut()? = i32::try_from(distance).ok()?.to_le_bytes()
        }
        Reloc::Arm64Call if distance.unsigned_abs() < 1 << 27 => {
            let instruction = code.first_chunk_mut()?;
            let words = (distance >> 2) as u32 & ((1 << 26) - 1);
            *instruction = (u32::from_le_bytes(*instruction) | words).to_le_bytes();
        }
        _ => return None,
    }
    Some(())
}

#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
fn flush_instruction_caches(code: &[u8]) -> io::Result<()> {
    // SAFETY: the range is mapped, and no thread runs it yet.
    unsafe { icache::clear_cache(code.as_ptr().cast(), code.len()) }
        .and_then(|()| icache::pipeline_flush_mt())
        .map_err(|error| io::Error::other(error.to_string()))
}
