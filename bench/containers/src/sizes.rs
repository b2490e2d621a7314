//! The VM's chunks at other sizes, and under other indexes, in texts of 100 KB and 10 MB.

use std::hint::black_box;

use crate::chunks::{Chunks, State};
use crate::text::LINE;
use crate::{Random, nanoseconds};

const EDITS: usize = 200_000;
const ROUNDS: usize = 3;

/// The times of an insert, an erase, a read at random and a copy of 1,000 bytes.
type Times = [f64; 4];
type Measure = fn(&str) -> Times;

pub fn run() {
    [100_000, 10_000_000].into_iter().for_each(run_at);
}

fn run_at(size: usize) {
    let content = LINE.repeat(size / LINE.len());
    let trees: [(&str, Measure); _] = [
        ("32, tree of 4", tree::<32, 4>),
        ("128, tree of 16", tree::<128, 16>),
        ("256, tree of 32", tree::<256, 32>),
        ("512, tree of 32", tree::<512, 32>),
        ("1024, tree of 8", tree::<1024, 8>),
        ("1024, tree of 16", tree::<1024, 16>),
        ("1024, tree of 32", tree::<1024, 32>),
        ("1024, tree of 64", tree::<1024, 64>),
        ("1024, tree of 128", tree::<1024, 128>),
        ("2048, tree of 32", tree::<2048, 32>),
        ("4096, tree of 32", tree::<4096, 32>),
    ];
    let mut best = trees.map(|_| [f64::MAX; 4]);
    for _ in 0..ROUNDS {
        for ((_, measure), best) in trees.iter().zip(&mut best) {
            best.iter_mut().zip(measure(&content)).for_each(|(best, time)| *best = time.min(*best));
        }
    }
    println!("{size:<8} bytes        insert   erase  random  copy KB (ns, best of {ROUNDS})");
    for ((name, _), [insert, erase, random, copy]) in trees.iter().zip(best) {
        println!("{name:20}{insert:8.0}{erase:8.0}{random:8.0}{copy:9.0}");
    }
    let lengths = black_box(vec![1024u32; size.div_ceil(1024)]);
    let mut random = Random::default();
    let walk = nanoseconds(EDITS / 10, |_| {
        let mut left = random.below(size) as i64;
        black_box(lengths.iter().position(|&len| {
            left -= i64::from(len);
            left < 0
        }));
    });
    println!("{:36}{walk:8.0}", "1024, row of lengths");
}

fn tree<const CHUNK: usize, const FANOUT: usize>(content: &str) -> Times {
    let size = content.len();
    let (mut state, mut pool, mut random) =
        (State::default(), vec![1u32; 2 * size], Random::default());
    let pool = bytemuck::cast_slice_mut(&mut pool);
    let mut chunks = Chunks::<CHUNK, FANOUT> { state: &mut state, pool };
    chunks.insert(0, content.as_bytes());
    let (batch, mut insert, mut erase) = (EDITS.min(size / 8), 0.0, 0.0);
    let laps = EDITS / batch;
    for _ in 0..laps {
        insert += nanoseconds(batch, |_| chunks.insert(random.below(chunks.state.len()), b"word"));
        erase += nanoseconds(batch, |_| {
            let at = random.below(chunks.state.len() - 4);
            chunks.erase(at..at + 4);
        });
    }
    let read = nanoseconds(EDITS, |_| _ = black_box(chunks.byte(random.below(size))));
    let mut buffer = [0; 1000];
    let copy = nanoseconds(size / 1000, |i| _ = black_box(chunks.read(1000 * i, &mut buffer)));
    [insert / laps as f64, erase / laps as f64, read, copy]
}
