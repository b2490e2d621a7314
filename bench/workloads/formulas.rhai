// Stresses enums that contain themselves: builds, simplifies and evaluates N damage formulas.
// A formula is an array that begins with its kind: 0 number, 1 stat, 2 sum, 3 best, 4 half.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn invent(depth) {
    let kind = if depth == 0 { this.rand(2) } else { 2 + this.rand(3) };
    switch kind {
        0 => [0, this.rand(20)],
        1 => [1, this.rand(4)],
        4 => [4, this.invent(depth - 1)],
        _ => [kind, this.invent(depth - 1), this.invent(depth - 1)],
    }
}

fn simplify() {
    switch this[0] {
        2 => {
            let left = this[1].simplify();
            let right = this[2].simplify();
            if left[0] == 0 && right[0] == 0 { [0, left[1] + right[1]] } else { [2, take(left), take(right)] }
        }
        3 => [3, this[1].simplify(), this[2].simplify()],
        4 => {
            let inner = this[1].simplify();
            if inner[0] == 0 { [0, inner[1] / 2] } else { [4, take(inner)] }
        }
        _ => this,
    }
}

fn evaluate(stats) {
    switch this[0] {
        0 => this[1],
        1 => stats[this[1]],
        2 => this[1].evaluate(stats) + this[2].evaluate(stats),
        3 => max(this[1].evaluate(stats), this[2].evaluate(stats)),
        4 => this[1].evaluate(stats) / 2,
    }
}

let rng = 42;
let total = 0;
for i in 0..N {
    let formula = rng.invent(8).simplify();
    for level in 0..8 { total += formula.evaluate([level, 2 * level, 10, i % 7]); }
}
print(total);
