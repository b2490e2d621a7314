// Stresses calls through interfaces and closures: N ticks of a behaviour tree for 500 agents.
// Only `this` is passed by reference, so each node is a closure that is called on the agent.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn all_of(children) {
    let count = children.len;
    || {
        for i in 0..count {
            if !this.call(children[i]) { return false; }
        }
        true
    }
}

fn first_of(children) {
    let count = children.len;
    || {
        for i in 0..count {
            if this.call(children[i]) { return true; }
        }
        false
    }
}

fn change(hunger, energy, threat, gold) {
    || {
        this.hunger += hunger;
        this.energy += energy;
        this.threat += threat;
        this.gold += gold;
        true
    }
}

let rng = 42;
let tree = first_of([
    all_of([
        || this.threat > 20,
        first_of([all_of([|| this.energy > 30, change(2, -9, -15, 3)]), change(1, -1, -8, -1)]),
    ]),
    all_of([|| this.hunger > 50, || this.gold > 4, change(-40, 5, 0, -4)]),
    all_of([|| this.energy < 15, change(3, 25, 2, 0)]),
    all_of([|| rng.rand(4) > 0, change(2, -2, 1, 1)]),
    change(1, -1, 5, 0),
]);
let agents = [];
for i in 0..500 { agents.push(#{ hunger: rng.rand(60), energy: rng.rand(60), threat: rng.rand(30), gold: 0 }); }
for i in 0..N { agents.for_each(tree); }
let total = 0;
for agent in agents { total += agent.hunger + 3 * agent.energy + 5 * agent.threat + 7 * agent.gold; }
print(total);
