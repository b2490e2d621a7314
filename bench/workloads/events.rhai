// Stresses short-lived closures and small objects: N frames of events, with listeners that come and go.
// A listener is called on its event, and stays for as long as it returns true.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

const KINDS = ["hit", "heal", "loot", "step", "chat"];

let rng = 42;
let listeners = #{ hit: [], heal: [], loot: [], step: [], chat: [] };
let pending = [];
let health = [];
health.pad(64, 100);
let finished = 0;
listeners.hit.push(|| {
    health[this.target] -= this.amount;
    if health[this.target] < 20 { pending.push(#{ kind: "heal", target: this.target, amount: 50 }); }
    true
});
listeners.heal.push(|| {
    health[this.target] = min(100, health[this.target] + this.amount);
    true
});
for step in 0..N {
    for i in 0..10 {
        let needed = 10 + rng.rand(30);
        let kind = KINDS[rng.rand(5)];
        listeners[kind].push(|| {
            needed -= this.amount;
            if needed <= 0 { finished += 1; }
            needed > 0
        });
    }
    for i in 0..100 { pending.push(#{ kind: KINDS[rng.rand(5)], target: rng.rand(64), amount: rng.rand(9) }); }
    for event in pending.drain(0, pending.len) {
        let kind = event.kind;
        listeners[kind].retain(|listener| event.call(listener));
    }
}
let total = 0;
for points in health { total += points; }
print(`${finished} ${total}`);
