// Stresses array indexing and unpredictable branches: N A* searches with a binary heap on a weighted grid.
// The search stands at the top level, since a function would get copies of the grids.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn add(key, cell) {
    let i = this.keys.len;
    this.keys.push(key);
    this.cells.push(cell);
    while i > 0 {
        let parent = (i - 1) / 2;
        if this.keys[parent] <= key { break; }
        this.keys[i] = this.keys[parent];
        this.cells[i] = this.cells[parent];
        i = parent;
    }
    this.keys[i] = key;
    this.cells[i] = cell;
}

// Removes the entry with the least key and returns its cell, or -1.
fn take_least() {
    let count = this.keys.len - 1;
    if count < 0 { return -1; }
    let top = this.cells[0];
    let key = this.keys.pop();
    let cell = this.cells.pop();
    if count == 0 { return top; }
    let i = 0;
    let child = 1;
    while child < count {
        if child + 1 < count && this.keys[child + 1] < this.keys[child] { child += 1; }
        if this.keys[child] >= key { break; }
        this.keys[i] = this.keys[child];
        this.cells[i] = this.cells[child];
        i = child;
        child = child * 2 + 1;
    }
    this.keys[i] = key;
    this.cells[i] = cell;
    top
}

const SIZE = 96;
const STEP_X = [1, -1, 0, 0];
const STEP_Y = [0, 0, 1, -1];

let rng = 42;
let cost = [];
for y in 0..SIZE {
    for x in 0..SIZE {
        let roll = rng.rand(20);
        let wall = x == 0 || y == 0 || x == SIZE - 1 || y == SIZE - 1 || roll < 4;
        cost.push(if wall { 0 } else { 1 + roll % 4 });
    }
}
let best = [];
best.pad(SIZE * SIZE, 0);
let seen = best;
let closed = best;

let total = 0;
let work = 0;
for id in 1..=N {
    let ends = [];
    while ends.len < 2 {
        let cell = rng.rand(SIZE * SIZE);
        if cost[cell] > 0 { ends.push(cell); }
    }
    let start = ends[0];
    let goal = ends[1];
    let goal_x = goal % SIZE;
    let goal_y = goal / SIZE;
    best[start] = 0;
    seen[start] = id;
    let open = #{ keys: [0], cells: [start] };
    total += loop {
        let cell = open.take_least();
        if cell < 0 { break -1; }
        if cell == goal { break best[cell]; }
        if closed[cell] == id { continue; }
        closed[cell] = id;
        work += 1;
        let x = cell % SIZE;
        let y = cell / SIZE;
        let so_far = best[cell];
        for d in 0..4 {
            let nx = x + STEP_X[d];
            let ny = y + STEP_Y[d];
            let to = ny * SIZE + nx;
            let price = cost[to];
            if price > 0 && (seen[to] != id || so_far + price < best[to]) {
                seen[to] = id;
                best[to] = so_far + price;
                open.add(so_far + price + abs(nx - goal_x) + abs(ny - goal_y), to);
            }
        }
    };
}
print(`${total} ${work}`);
