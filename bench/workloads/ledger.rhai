// Stresses a map with sparse integer keys: N thousand lookups, updates and removals of item stacks.
// Keys must be strings.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

let rng = 42;
let stock = #{};
let sold = 0;
let missed = 0;
for i in 0..N * 1000 {
    let item = to_string(rng.rand(20_000) * 7919);
    let amount = rng.rand(9);
    let held = stock.get(item) ?? 0;
    if amount < 4 {
        stock[item] = held + amount + 1;
    } else if held > amount - 3 {
        sold += amount - 3;
        stock[item] = held - (amount - 3);
    } else if held > 0 {
        sold += held;
        stock.remove(item);
    } else {
        missed += 1;
    }
}
let left = 0;
for count in stock.values() { left += count; }
print(`${sold} ${missed} ${left}`);
