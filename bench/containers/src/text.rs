//! `text` beside `string` and `ropey`, at three sizes.

use std::collections::BTreeMap;

use ropey::Rope;

use crate::{Random, nanoseconds, script};

/// What the script's text is made of.
pub const LINE: &str = "the quick brown fox jumps over the lazy dog again\n";
const ROUNDS: usize = 5;
const EDITS: usize = 200_000;

pub fn run() {
    for (size, string_edits) in [(100, 200_000), (10_000, 20_000), (10_000_000, 20)] {
        let mut best = BTreeMap::<(String, String), f64>::new();
        let mut note = |kind: &str, job: &str, time: f64| {
            let known = best.entry((job.to_owned(), kind.to_owned())).or_insert(time);
            *known = time.min(*known);
        };
        let args = [size, EDITS, string_edits].map(|number| number.to_string());
        for _ in 0..ROUNDS {
            let ([insert, erase], sum) = edit_rope(size);
            note("ropey", "insert", insert);
            note("ropey", "erase", erase);
            for line in script::run("text.sy", &args.each_ref().map(String::as_str)).lines() {
                let fields: Vec<&str> = line.split('\t').collect();
                note(fields[0], fields[1], fields[2].parse().unwrap());
                if fields[..2] == ["text", "insert"] {
                    assert_eq!(fields[3], sum.to_string(), "the text differs from the rope");
                }
            }
        }
        println!("{size} bytes: nanoseconds, best of {ROUNDS}");
        for ((job, kind), time) in &best {
            let ratio = time / best[&(job.clone(), "text".to_owned())];
            println!("  {job:16}{kind:8}{time:14.1}{ratio:12.2}x");
        }
    }
}

/// Makes the script's edits, and gives their times and the script's sum.
fn edit_rope(size: usize) -> ([f64; 2], i64) {
    let (mut rope, mut random) = (Rope::from(LINE.repeat(size / LINE.len())), Random::default());
    let (batch, mut times) = (EDITS.min(size / 8), [0.0; 2]);
    let laps = EDITS / batch;
    for _ in 0..laps {
        let mut len = size;
        times[0] += nanoseconds(batch, |_| {
            rope.insert(random.below(len), "word");
            len += 4;
        });
        times[1] += nanoseconds(batch, |_| {
            len -= 4;
            let at = random.below(len);
            rope.remove(at..at + 4);
        });
    }
    let sum = rope.bytes().fold(0i64, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    (times.map(|time| time / laps as f64), sum)
}
