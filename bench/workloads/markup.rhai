// Stresses building long strings from small pieces: renders N screens of tiles and a score table.
// Rhai has no format specifiers.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn aligned(number, width) {
    let digits = number.to_string();
    let spaces = "";
    spaces.pad(width - digits.bytes, ' ');
    spaces + digits
}

fn render() {
    const TILES = [".", "#", "~", "^", "@"];
    const COLOURS = ["grey", "white", "blue", "green", "gold"];
    let screen = "";
    for y in 0..24 {
        let last = -1;
        for x in 0..60 {
            let tile = if this.rand(8) == 0 || last < 0 { this.rand(5) } else { last };
            if tile != last { screen += "<" + COLOURS[tile] + ">"; }
            screen += TILES[tile];
            last = tile;
        }
        screen += ` | ${aligned(y + 1, 2)}. player${this.rand(100)} ${aligned(this.rand(1_000_000), 7)}`;
        screen += "\n";
    }
    screen
}

let rng = 42;
let bytes = 0;
let hash = 0;
for i in 0..N {
    let screen = rng.render();
    bytes += screen.bytes;
    hash = (hash * 31 + screen[rng.rand(screen.bytes)].to_int()) % 1_000_000_007;
}
print(`${bytes} ${hash}`);
