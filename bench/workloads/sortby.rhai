// Stresses closures: N rounds of filter, library sort with a comparator, map and fold over 1000 records.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

let rng = 42;
let units = [];
for id in 1..=1000 { units.push(#{ id: id, x: rng.rand(1000), y: rng.rand(1000), level: rng.rand(50) }); }

let hash = 0;
let kept = 0;
for i in 0..N {
    let x = rng.rand(1000);
    let y = rng.rand(1000);
    let min_level = rng.rand(40);
    let bonus = rng.rand(10);
    let chosen = units.filter(|| this.level >= min_level);
    chosen.sort(|a, b| {
        let da = abs(a.x - x) + abs(a.y - y);
        let db = abs(b.x - x) + abs(b.y - y);
        if da != db { da - db } else { a.id - b.id }
    });
    let threats = chosen.map(|| this.level * bonus + this.id);
    hash = threats.reduce(|acc, v| (acc * 31 + v) % 1_000_000_007, hash);
    kept += threats.len;
}
print(`${kept} ${hash}`);
