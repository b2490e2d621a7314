//! Makes the mutant of a seed, and runs it.

use std::fs;

use symbel::bytecode::{Module, Verified, file, verify};
use symbel::{Engine, Loader, Stress};

use crate::ending::{End, assert_alike};
use crate::random::Random;
use crate::{code, declarations};

/// Programs of up to this many bytes are equally likely; a larger one gets just as much time.
const SMALL: usize = 1500;

/// Each conformance program that compiles, with and without the optimiser.
pub struct Corpus(Vec<Original>);

struct Original {
    path: String,
    module: Module,
    size: usize,
}

impl Corpus {
    pub fn load() -> Corpus {
        std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance"))
            .unwrap();
        let groups =
            fs::read_dir(".").unwrap().flat_map(|group| fs::read_dir(group.unwrap().path()));
        let entries = groups.flatten().map(|entry| entry.unwrap().path());
        let files = entries.map(|path| if path.is_dir() { path.join("main.sy") } else { path });
        let mut paths: Vec<_> = files.map(|path| path.display().to_string()).collect();
        paths.retain(|path| path.ends_with(".sy") || path.ends_with(".dasm"));
        paths.sort();
        let mut originals = Vec::new();
        for path in paths {
            let Ok(plain) = Loader::<()>::new().optimise(false).bytecode(&path) else { continue };
            for module in [plain.clone().into_module(), symbel_optimiser::optimise(plain)] {
                originals.push(Original {
                    path: path.clone(),
                    size: stripped(module.clone()).len(),
                    module,
                });
            }
        }
        assert!(!originals.is_empty());
        Corpus(originals)
    }

    /// Nothing, unless the mutant differs from its original and passes the verifier.
    pub fn mutant(&self, seed: u64) -> Option<Mutant<'_>> {
        let mut random = Random(fastrand::Rng::with_seed(seed));
        let original = loop {
            let original = random.pick(&self.0)?;
            if random.below(original.size) < SMALL {
                break original;
            }
        };
        let (mut module, mut before) = (original.module.clone(), None);
        let bytes = if random.one_in(3) {
            // Without debug information, more of the bytes matter.
            let intact = if random.one_in(4) { file::encode(&module) } else { stripped(module) };
            let mut payload = intact[file::HEADER_BYTES..].to_vec();
            (0..=random.below(2)).try_for_each(|_| mutate_bytes(&mut payload, &mut random))?;
            before = Some(intact);
            file::seal(&payload)
        } else {
            for _ in 0..=random.below(3) {
                let mutate = if random.one_in(4) { declarations::mutate } else { code::mutate };
                mutate(&mut module, &mut random);
            }
            file::encode(&module)
        };
        let module = verify(file::decode(&bytes).ok()?).ok()?;
        let is_new = bytes != before.unwrap_or_else(|| file::encode(&original.module));
        let stress = *random.pick(&[Stress::Off, Stress::Full, Stress::Incremental])?;
        let native = if random.one_in(4) { Engine::NativeSwitching } else { Engine::NativeEager };
        is_new.then_some(Mutant {
            path: &original.path,
            module,
            optimise: random.one_in(2),
            stress,
            native,
        })
    }
}

fn stripped(mut module: Module) -> Vec<u8> {
    file::strip(&mut module);
    file::encode(&module)
}

fn mutate_bytes(bytes: &mut Vec<u8>, random: &mut Random) -> Option<()> {
    if random.one_in(8) {
        return random.rearrange(bytes);
    }
    // The bytes of names are the least interesting.
    let byte = random.among(bytes.iter_mut().filter(|byte| !byte.is_ascii_alphabetic()))?;
    *byte = match random.below(3) {
        0 => *byte ^ 1 << random.below(8),
        1 => byte.wrapping_add_signed(random.0.i8(-3..=3)),
        _ => random.integer() as u8,
    };
    Some(())
}

pub struct Mutant<'a> {
    /// That of its original.
    path: &'a str,
    pub module: Verified,
    optimise: bool,
    stress: Stress,
    native: Engine,
}

impl Mutant<'_> {
    /// Panics unless it ends alike on both engines.
    pub fn run(mut self) {
        let Mutant { path, optimise, stress, native, .. } = self;
        if optimise {
            self.module = verify(symbel_optimiser::optimise(self.module)).expect(path);
        }
        let ends = [Engine::Interpreter, native].map(|on| End::of(path, &self.module, on, stress));
        let context = format!("{path}, {native:?}, stress {stress:?}, optimised: {optimise}");
        assert_alike(&ends[0], &ends[1], &context);
    }
}
