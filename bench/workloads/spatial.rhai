// Stresses a spatial hash with struct keys: N frames of finding the neighbours of 2000 moving units.
// Keys must be strings and objects are values, so a cell is a number in a string, and holds indices.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn advance() {
    this.x += this.vx;
    this.y += this.vy;
    if this.x < 0.0 || this.x > 640.0 { this.vx = -this.vx; }
    if this.y < 0.0 || this.y > 640.0 { this.vy = -this.vy; }
    this.cell = floor(this.y / 16.0).to_int() * 4096 + floor(this.x / 16.0).to_int();
}

const COUNT = 2000;
let rng = 42;
let units = [];
for i in 0..COUNT {
    units.push(#{
        x: rng.rand(640).to_float(), y: rng.rand(640).to_float(),
        vx: (rng.rand(17) - 8) / 4.0, vy: (rng.rand(17) - 8) / 4.0, cell: 0,
    });
}
let contacts = 0;
for step in 0..N {
    let cells = #{};
    for i in 0..COUNT {
        units[i].advance();
        let key = units[i].cell.to_string();
        if key in cells { cells[key].push(i); } else { cells[key] = [i]; }
    }
    for i in 0..COUNT {
        let x = units[i].x;
        let y = units[i].y;
        let home = units[i].cell;
        for row in -1..2 {
            let middle = home + row * 4096;
            for cell in middle - 1..middle + 2 {
                for j in cells.get(cell.to_string()) ?? [] {
                    let dx = units[j].x - x;
                    let dy = units[j].y - y;
                    if j != i && dx * dx + dy * dy < 144.0 { contacts += 1; }
                }
            }
        }
    }
}
print(contacts);
