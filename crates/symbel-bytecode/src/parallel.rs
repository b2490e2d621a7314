//! Spreads the independent steps of compiling a large program over the machine's cores.
//!
//! Threads last for one call, and only work that repays them starts any. Where none can be started,
//! the caller's thread does it all. The result is the same either way.

use std::num::NonZero;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

/// The microseconds of work that repay a thread, and the memory that the allocator sets aside for it.
const WORK_PER_THREAD: usize = 2_000;
/// More would mostly wait for the steps that cannot be shared.
const MAX_THREADS: usize = 8;
/// Items differ in cost, so each thread takes its share in parts.
const PARTS_PER_THREAD: usize = 64;

/// The result of `step` for each item, in order. `micros` estimates their time together on one core.
pub fn map<T: Sync, R: Send>(items: &[T], micros: usize, step: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_on(threads_for(micros).min(items.len()), items, step)
}

fn threads_for(micros: usize) -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    let wanted = (micros / WORK_PER_THREAD).min(MAX_THREADS);
    if wanted < 2 || cfg!(target_family = "wasm") { 1 } else { wanted.min(*CORES) }
}

fn map_on<T: Sync, R: Send>(threads: usize, items: &[T], step: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if threads < 2 {
        return items.iter().map(step).collect();
    }
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let length = items.len().div_ceil(threads * PARTS_PER_THREAD);
    let parts = Mutex::new(items.chunks(length).zip(results.chunks_mut(length)));
    let next_part = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
    run_on(threads, &|| {
        while let Some((items, results)) = next_part() {
            items.iter().zip(results).for_each(|(item, result)| *result = Some(step(item)));
        }
    });
    results.into_iter().map(|result| result.expect("every part was taken")).collect()
}

fn run_on(threads: usize, work: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        for _ in 1..threads {
            // The others do the share of a thread that the system refuses.
            _ = thread::Builder::new().name("symbel-compile".to_owned()).spawn_scoped(scope, work);
        }
        work();
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_on_any_count_of_threads() {
        for (threads, count) in [(1, 0), (1, 5), (2, 2), (3, 191), (8, 10_001)] {
            let items: Vec<usize> = (0..count).collect();
            let squares: Vec<usize> = items.iter().map(|item| item * item).collect();
            assert_eq!(map_on(threads, &items, |item| item * item), squares);
        }
    }

    #[test]
    fn little_work_stays_on_the_callers_thread() {
        let threads = map(&[(); 1000], WORK_PER_THREAD, |()| thread::current().id());
        assert!(threads.iter().all(|&id| id == thread::current().id()));
    }
}
