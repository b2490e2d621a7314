// Stresses garbage over a large live heap: N frames that each replace 1000 records of 250 times N.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn make(id) {
    #{ name: `npc${id}`, stats: #{ attack: this.rand(50), defence: this.rand(50) }, items: [id, this.rand(9), 1] }
}

let rng = 42;
let count = N * 250;
let world = [];
for id in 0..count { world.push(rng.make(id)); }
let total = 0;
for step in 0..N {
    for i in 0..1000 {
        let slot = rng.rand(count);
        total += world[slot].name.bytes + world[slot].stats.attack + world[slot].items[1];
        world[slot] = rng.make(step * 1000 + i);
    }
}
print(total);
