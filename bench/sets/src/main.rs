//! Times ids, lookups and iteration in each library, and checks that all give the same answers.
//!
//! Ids and lookups are timed two ways. "Alone" is a call to a function that does just that, as at
//! a place that does it once; the time includes the call. "In a loop" lets the compiler move what
//! does not change out of the loop.

mod contenders;

use contenders::{Contender, Enum, Inventory, Item, Linkme, Sets};
use std::hint::black_box;
use std::time::Instant;
use symbel_sets::Set;

const ROWS: [&str; 5] =
    ["id, alone", "lookup, alone", "id, in a loop", "lookup, in a loop", "iteration, per item"];
const BATCH: usize = 1024;
const ROUNDS: usize = 400;

fn main() {
    // The libraries take turns and each keeps its best, so a busy spell hurts none of them.
    let mut best = [[f64::MAX; ROWS.len()]; 4];
    let mut name_order = f64::MAX;
    for _ in 0..ROUNDS {
        let round =
            [measure::<Sets>(), measure::<Enum>(), measure::<Linkme>(), measure::<Inventory>()];
        for (best, times) in best.iter_mut().zip(round) {
            for (row, (time, answer)) in times.into_iter().enumerate() {
                assert_eq!(answer, round[0][row].1, "the libraries disagree on {}", ROWS[row]);
                best[row] = best[row].min(time);
            }
        }
        name_order = name_order.min(time(Item::count(), || Item::iter().map(|i| i.weight).sum()).0);
    }
    println!("| ns | symbel-sets | enum and array | linkme | inventory | linkme / symbel-sets |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (row, name) in ROWS.iter().enumerate() {
        let [sets, array, linkme, inventory] = best.map(|times| times[row]);
        let ratio = linkme / sets;
        println!("| {name} | {sets:.2} | {array:.2} | {linkme:.2} | {inventory:.2} | {ratio:.1} |");
    }
    println!("| iteration in name order, per item | {name_order:.2} | | | | |");
}

/// The time and the answer for each row.
fn measure<C: Contender>() -> [(f64, u64); ROWS.len()] {
    let all = C::handles();
    let ids: Vec<u32> = (0..BATCH).map(|n| (n * 37 % all.len()) as u32 + 1).collect();
    let handles: Vec<C::Handle> = ids.iter().map(|&id| all[id as usize - 1]).collect();
    let weight = |item: Option<&Item>| item.map_or(0, |item| item.weight);
    [
        time(BATCH, || black_box(&handles).iter().map(|&h| u64::from(id_alone::<C>(h))).sum()),
        time(BATCH, || black_box(&ids).iter().map(|&id| weight(lookup_alone::<C>(id))).sum()),
        time(BATCH, || black_box(&handles).iter().map(|&h| u64::from(C::id(h))).sum()),
        time(BATCH, || black_box(&ids).iter().map(|&id| weight(C::lookup(id))).sum()),
        time(all.len(), || C::items().map(|item| item.weight).sum()),
    ]
}

#[inline(never)]
fn id_alone<C: Contender>(handle: C::Handle) -> u32 {
    C::id(handle)
}

#[inline(never)]
fn lookup_alone<C: Contender>(id: u32) -> Option<&'static Item> {
    C::lookup(id)
}

/// Nanoseconds for each of the `operations` that `work` does, and its answer.
fn time(operations: usize, work: impl Fn() -> u64) -> (f64, u64) {
    let work: &dyn Fn() -> u64 = black_box(&work);
    let repeats = 16 * BATCH / operations;
    let start = Instant::now();
    let answer = (0..repeats).map(|_| work()).sum();
    (start.elapsed().as_secs_f64() * 1e9 / (repeats * operations) as f64, answer)
}
