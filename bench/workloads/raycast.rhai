// Stresses float stepping through a grid: N frames of 320 rays, as in an early first-person game.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn cast(side, x, y, dx, dy) {
    let column = floor(x).to_int();
    let row = floor(y).to_int();
    let across = abs(1.0 / dx);
    let down = abs(1.0 / dy);
    let next_x = (if dx < 0.0 { x - column } else { column + 1 - x }) * across;
    let next_y = (if dy < 0.0 { y - row } else { row + 1 - y }) * down;
    loop {
        let travelled = next_y;
        if next_x < next_y {
            travelled = next_x;
            next_x += across;
            column += if dx < 0.0 { -1 } else { 1 };
        } else {
            next_y += down;
            row += if dy < 0.0 { -1 } else { 1 };
        }
        if this[row * side + column] { return travelled; }
    }
}

const SIDE = 64;
let rng = 42;
let walls = [];
for y in 0..SIDE {
    for x in 0..SIDE { walls.push(rng.rand(25) == 0 || x == 0 || y == 0 || x == SIDE - 1 || y == SIDE - 1); }
}
let pixels = 0;
for step in 0..N {
    let x = 1.5 + rng.rand(6100) / 100.0;
    let y = 1.5 + rng.rand(6100) / 100.0;
    let face_x = rng.rand(200) - 99.3;
    let face_y = rng.rand(200) - 99.7;
    let size = sqrt(face_x * face_x + face_y * face_y);
    for ray in 0..320 {
        let side = (ray - 159.5) / 240.0;
        let depth = walls.cast(SIDE, x, y, (face_x - face_y * side) / size, (face_y + face_x * side) / size);
        pixels += floor(200.0 / (1.0 + depth)).to_int();
    }
}
print(pixels);
