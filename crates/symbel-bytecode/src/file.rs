//! `.syb` files: a header, then a [`Module`] in postcard's encoding.
//!
//! The checksum catches accidents only. What makes a file safe to run is [`verify`](crate::verify),
//! so decoding must merely end soon, and in memory proportional to the file, whatever the bytes are.

use std::fmt;

use crate::{FileId, InitialValue, Module, Operand, SiteId};

/// The version of the format. It changes with anything that changes the encoding or its meaning.
pub const VERSION: u32 = 1;

/// How many bytes come before the module: the magic, then the version, its length and its CRC-32.
pub const HEADER_BYTES: usize = 24;

/// Like that of PNG, it does not survive being handled as text.
const MAGIC: &[u8; 8] = b"\x89SYB\r\n\x1a\n";
/// The part of the magic that tells a mangled file from a foreign one.
const SIGNATURE_BYTES: usize = 4;

const BYTECODE: Envelope = Envelope { magic: MAGIC, version: VERSION };

/// The bytes of a file. Equal modules give equal bytes.
pub fn encode(module: &Module) -> Vec<u8> {
    seal(&postcard::to_allocvec(module).expect("every module has an encoding"))
}

/// Puts a header before an encoded module.
pub fn seal(payload: &[u8]) -> Vec<u8> {
    BYTECODE.seal(&[payload])
}

/// Reads a file. The module has yet to be [verified](crate::verify).
pub fn decode(bytes: &[u8]) -> Result<Module, DecodeError> {
    // Postcard reserves room for no more elements than there are bytes left.
    match postcard::take_from_bytes(BYTECODE.unseal(bytes)?) {
        Ok((module, [])) => Ok(module),
        _ => Err(DecodeError::Malformed),
    }
}

/// The header of a kind of file. Saves have one of the same form.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    /// The first bytes.
    pub magic: &'static [u8; 8],
    /// The version of the format.
    pub version: u32,
}

impl Envelope {
    /// A file that holds `parts`, one after the other.
    pub fn seal(self, parts: &[&[u8]]) -> Vec<u8> {
        let length = parts.iter().map(|part| part.len() as u64).sum::<u64>().to_le_bytes();
        let mut checksum = crc32fast::Hasher::new();
        parts.iter().for_each(|part| checksum.update(part));
        let (version, checksum) = (self.version.to_le_bytes(), checksum.finalize().to_le_bytes());
        [&[&self.magic[..], &version, &length, &checksum], parts].concat().concat()
    }

    /// What a file holds, if it is whole.
    pub fn unseal(self, bytes: &[u8]) -> Result<&[u8], DecodeError> {
        if bytes.is_empty() || !bytes.iter().zip(self.magic).all(|(a, b)| a == b) {
            let is_mangled = bytes.starts_with(&self.magic[..SIGNATURE_BYTES]);
            return Err(if is_mangled { DecodeError::Damaged } else { DecodeError::Foreign });
        }
        let truncated = |missing: u64| DecodeError::Truncated { missing };
        let Some((header, payload)) = bytes.split_first_chunk::<HEADER_BYTES>() else {
            return Err(truncated((HEADER_BYTES - bytes.len()) as u64));
        };
        let number = |from: usize, to: usize| {
            header[from..to].iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
        };
        let (version, length, checksum) =
            (number(8, 12) as u32, number(12, 20), number(20, 24) as u32);
        let present = payload.len() as u64;
        if version != self.version {
            Err(DecodeError::Version(version))
        } else if present < length {
            Err(truncated(length - present))
        } else if present > length || crc32fast::hash(payload) != checksum {
            Err(DecodeError::Damaged)
        } else {
            Ok(payload)
        }
    }
}

/// Removes the debug information. Traces then name functions, but no files or lines.
pub fn strip(module: &mut Module) {
    let mut only_in_sites = vec![false; module.strings.len()];
    let mut mark = |index: usize, value| only_in_sites.get_mut(index).map(|entry| *entry = value);
    for function in &mut module.functions {
        for site in std::mem::take(&mut function.sites) {
            mark(site.function.index(), true);
        }
        let instrs = function.blocks.iter_mut().flat_map(|block| &mut block.instrs);
        instrs.for_each(|instr| instr.site = SiteId::default());
    }
    let blocks = module.functions.iter().flat_map(|function| &function.blocks);
    let in_code = blocks.flat_map(|block| {
        block.instrs.iter().flat_map(|instr| &instr.args).chain(block.exit.args())
    });
    let defaults = module.continuity.defaults.iter().map(|default| &default.value);
    let values = module.initialisers.iter().map(|initialiser| &initialiser.value).chain(defaults);
    let in_globals = values.flat_map(|value| match value {
        InitialValue::Constant(values) => &values[..],
        InitialValue::Computed(_) => &[],
    });
    let slots = module.continuity.routines.iter().flat_map(|routine| &routine.slots);
    for operand in in_code.chain(in_globals).chain(slots.flat_map(|held| &held.initial)) {
        if let Operand::String(id) = operand {
            mark(id.index(), false);
        }
    }
    // Emptied in place, so that every id keeps its meaning.
    for (string, _) in module.strings.iter_mut().zip(only_in_sites).filter(|&(_, unused)| unused) {
        string.clear();
    }
    module.tests.iter_mut().for_each(|test| test.file = FileId::default());
    module.files.clear();
}

/// Why bytes are no module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// They do not start as a file does.
    Foreign,
    /// They are in this other version of the format.
    Version(u32),
    /// They end early.
    Truncated {
        /// At least how many bytes are missing.
        missing: u64,
    },
    /// They are not the bytes that were written.
    Damaged,
    /// They are intact, but do not encode a module that this release knows.
    Malformed,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const AGAIN: &str = "copy or build it again";
        match *self {
            DecodeError::Foreign => {
                f.write_str("this is not a Symbel bytecode file; `symbel build` makes one")
            }
            DecodeError::Version(version) => {
                let (age, remedy) = match version > VERSION {
                    true => ("newer", "update Symbel, or build it with this release"),
                    false => ("older", "build it again from its source"),
                };
                write!(
                    f,
                    "the bytecode is in version {version} of the format, which is {age} than this \
                     release's version {VERSION}; {remedy}"
                )
            }
            DecodeError::Truncated { missing } => {
                let unit = if missing == 1 { "byte" } else { "bytes" };
                write!(f, "the bytecode file is truncated by at least {missing} {unit}; {AGAIN}")
            }
            DecodeError::Damaged => {
                write!(f, "the bytecode file is damaged: it does not match its header; {AGAIN}")
            }
            DecodeError::Malformed => f.write_str(
                "the bytecode file is malformed, or uses an instruction or library function that \
                 this release lacks; build it again with this release",
            ),
        }
    }
}

impl std::error::Error for DecodeError {}
