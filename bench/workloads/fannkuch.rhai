// Stresses small integer arrays: counts prefix reversals for N permutations of a 12-card deck.
// Swaps are written out, since Rhai inlines no calls.

// An argument is a copy, so this leaves the caller's deck alone.
fn count_flips(work) {
    let flips = 0;
    while work[0] != 0 {
        let lo = 0;
        let hi = work[0];
        while lo < hi {
            let held = work[lo];
            work[lo] = work[hi];
            work[hi] = held;
            lo += 1;
            hi -= 1;
        }
        flips += 1;
    }
    flips
}

const CARDS = 12;
let deck = [];
for i in 0..CARDS { deck.push(i * 5 % CARDS); }
let turns = [];
turns.pad(CARDS, 0);

let total = 0;
let most = 0;
for round in 0..N {
    let flips = count_flips(deck);
    total += flips;
    if flips > most { most = flips; }

    let i = 1;
    while turns[i] >= i {
        turns[i] = 0;
        i += 1;
    }
    let other = if i % 2 == 0 { 0 } else { turns[i] };
    let held = deck[i];
    deck[i] = deck[other];
    deck[other] = held;
    turns[i] += 1;
}
print(`${total} ${most}`);
