//! Work on all cores, with results that do not depend on their number.

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

/// The results are in the order of the items.
pub fn in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
    let serve = || loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(item) = items.get(index) else { return };
        *results[index].lock() = Some(work(item));
    };
    std::thread::scope(|scope| {
        for _ in 1..std::thread::available_parallelism().map_or(1, usize::from) {
            let _ = std::thread::Builder::new().spawn_scoped(scope, serve);
        }
        serve();
    });
    results.into_iter().filter_map(Mutex::into_inner).collect()
}
