//! What the fuzz targets share. `docs/fuzzing.md` describes them.
//!
//! An input holds all that it needs, its program included, and its bytes decide every choice of a
//! run. So a finding is one file, which goes on failing when the project's own files change.

#![forbid(unsafe_code)]

#[path = "../../crates/symbel/tests/mutants/code.rs"]
pub mod code;
pub mod conversation;
#[path = "../../crates/symbel/tests/mutants/declarations.rs"]
pub mod declarations;
#[path = "../../crates/symbel/tests/mutants/ending.rs"]
pub mod ending;
pub mod project;
#[path = "../../crates/symbel/tests/mutants/random.rs"]
pub mod random;
pub mod running;
pub mod seeds;
pub mod text;

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Seek, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use cpu_time::ProcessTime;
use random::Random;
use symbel::Stress;

/// Hosts call from threads as small as this.
const STACK: usize = 512 << 10;
/// The CPU time of one input, with instrumentation.
const PATIENCE: Duration = Duration::from_secs(3);
/// The same if it collects at every allocation, which marks up to 64 KiB thousands of times.
const PATIENCE_UNDER_STRESS: Duration = Duration::from_secs(30);

static LATEST: OnceLock<File> = OnceLock::new();
static IS_STRESSED: AtomicBool = AtomicBool::new(false);

/// Declares a target by its functions `seeds`, `mutate` and `run`.
#[macro_export]
macro_rules! target {
    ($seeds:expr, $mutate:expr, $run:expr) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::prepare(env!("CARGO_BIN_NAME"), $seeds),
            |input: &[u8]| $crate::supervise(input, $run)
        );
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            let mutant = $mutate(&data[..size], &mut $crate::random_for(seed));
            match mutant.filter(|mutant| mutant.len() <= most) {
                Some(mutant) => {
                    data[..mutant.len()].copy_from_slice(&mutant);
                    mutant.len()
                }
                None => libfuzzer_sys::fuzzer_mutate(data, size, most),
            }
        });
    };
}

/// Seeds a target's corpus, if that is empty.
pub fn prepare(target: &str, seeds: fn(&mut Random) -> Vec<Vec<u8>>) {
    let [corpus, artifacts] = ["corpus", "artifacts"].map(|kind| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(kind).join(target);
        fs::create_dir_all(&folder).unwrap();
        folder
    });
    LATEST.set(File::create(artifacts.join("latest")).unwrap()).unwrap();
    if fs::read_dir(&corpus).unwrap().next().is_none() {
        for (index, seed) in seeds(&mut random_for(target)).iter().enumerate() {
            fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
        }
    }
}

/// Runs one input on a small stack, and fails if that takes long.
pub fn supervise(input: &[u8], run: fn(&[u8], &mut Random) -> Option<()>) {
    // A stack overflow ends the process before libFuzzer can keep the input.
    let mut latest = LATEST.get().unwrap();
    latest.rewind().and(latest.write_all(input)).and(latest.set_len(input.len() as u64)).unwrap();
    let start = ProcessTime::now();
    stacker::grow(STACK, || run(input, &mut random_for(input)));
    let patience = if IS_STRESSED.swap(false, Relaxed) { PATIENCE_UNDER_STRESS } else { PATIENCE };
    assert!(start.elapsed() < patience, "a slow input: {:?}", start.elapsed());
}

/// How the current input collects.
pub fn stress(random: &mut Random) -> Stress {
    let stress = [Stress::Off, Stress::Off, Stress::Incremental, Stress::Full][random.below(4)];
    IS_STRESSED.fetch_or(stress == Stress::Full, Relaxed);
    stress
}

/// The same choices for the same seed.
pub fn random_for(seed: impl Hash) -> Random {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    Random(fastrand::Rng::with_seed(hasher.finish()))
}

/// One of libFuzzer's own mutations, which know the values that the product has compared.
pub fn mutate_bytes(bytes: &[u8]) -> Vec<u8> {
    let mut mutant = [bytes, &[0; 16]].concat();
    let most = mutant.len();
    let size = libfuzzer_sys::fuzzer_mutate(&mut mutant, bytes.len(), most);
    mutant.truncate(size);
    mutant
}
