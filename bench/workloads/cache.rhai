// Stresses generic containers: N thousand requests go through a queue into a least-recently-used cache.
// Objects are values, so entries link to each other by key.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn dequeue() {
    if this.outgoing.is_empty {
        while !this.incoming.is_empty { this.outgoing.push(this.incoming.pop()); }
    }
    this.outgoing.pop()
}

fn unlink(key) {
    let newer = this.entries[key].newer;
    let older = this.entries[key].older;
    if newer != "" { this.entries[newer].older = older; } else { this.newest = older; }
    if older != "" { this.entries[older].newer = newer; } else { this.oldest = newer; }
}

fn fetch(key, load) {
    if this.entries.contains(key) {
        this.unlink(key);
        this.entries[key].newer = "";
        this.entries[key].older = this.newest;
    } else {
        if this.entries.len() == this.room {
            let oldest = this.oldest;
            this.unlink(oldest);
            this.entries.remove(oldest);
        }
        this.entries[key] = #{ value: load.call(key), newer: "", older: this.newest };
    }
    let previous = this.newest;
    if previous != "" { this.entries[previous].newer = key; } else { this.oldest = key; }
    this.newest = key;
    this.entries[key].value
}

let rng = 42;
let assets = [];
for i in 0..3000 { assets.push(`textures/tile_${i}.png`); }
let requests = #{ incoming: [], outgoing: [] };
let cache = #{ room: 1000, entries: #{}, newest: "", oldest: "" };
let loads = 0;
let total = 0;
let load = |asset| {
    loads += 1;
    asset.bytes
};
for round in 0..N {
    for i in 0..1000 { requests.incoming.push(#{ asset: assets[rng.rand(rng.rand(3000) + 1)], weight: i % 4 }); }
    loop {
        let request = requests.dequeue();
        if request == () { break; }
        total += cache.fetch(request.asset, load) * request.weight;
    }
}
print(`${loads} ${total}`);
