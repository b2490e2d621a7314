// Stresses grids of nested arrays: smooths N random cave maps, and flood-fills their regions.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn smooth() {
    let side = this.len;
    let row = [];
    row.pad(side, 1);
    let grid = [];
    grid.pad(side, row);
    for y in 1..side - 1 {
        for x in 1..side - 1 {
            let walls = 0;
            for ny in y - 1..y + 2 {
                for nx in x - 1..x + 2 { walls += this[ny][nx]; }
            }
            grid[y][x] = if walls >= 5 { 1 } else { 0 };
        }
    }
    take(grid)
}

fn fill(x, y) {
    if this[y][x] != 0 { return 0; }
    this[y][x] = 2;
    1 + this.fill(x + 1, y) + this.fill(x - 1, y) + this.fill(x, y + 1) + this.fill(x, y - 1)
}

const SIDE = 80;
let rng = 42;
let regions = 0;
let largest = 0;
for round in 0..N {
    let grid = [];
    for y in 0..SIDE {
        let row = [];
        for x in 0..SIDE { row.push(if rng.rand(100) < 50 { 1 } else { 0 }); }
        grid.push(take(row));
    }
    for pass in 0..4 { grid = grid.smooth(); }
    for y in 0..SIDE {
        for x in 0..SIDE {
            let size = grid.fill(x, y);
            if size > 0 { regions += 1; }
            if size > largest { largest = size; }
        }
    }
}
print(`${regions} ${largest}`);
