// Stresses allocation and collection: builds and walks N binary trees, the latest 64 of which stay alive.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn build(depth, value) {
    if depth == 0 { return #{ value: value }; }
    #{ value: value, left: build(depth - 1, value + 1), right: build(depth - 1, value + 2) }
}

fn walk() {
    if this.contains("left") { this.value + this.left.walk() + this.right.walk() } else { this.value }
}

const SLOTS = 64;
let rng = 42;
let forest = [];
forest.pad(SLOTS, ());
let built = 0;
for i in 0..N {
    let tree = build(3 + rng.rand(10), i % 100);
    built += tree.walk();
    forest[i % SLOTS] = take(tree);
}

let kept = 0;
for i in 0..min(N, SLOTS) { kept += forest[i].walk(); }
print(`${built} ${kept}`);
