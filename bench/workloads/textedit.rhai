// Stresses short-string operations (concat, find, replace, slice, number formatting) on N lines of dialogue.
// Rhai has no format specifiers.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn two_digits(n) {
    if n < 10 { "0" + n } else { n.to_string() }
}

const NAMES = ["Ada", "Borin", "Cressida", "Dov", "Elowen", "Fitch", "Grimwald"];
const ITEMS = ["iron sword", "healing draught", "map", "lantern", "silver key"];
const TEMPLATES = [
    "Well met, {name}! That {item} will cost you {gold} gold, and not a coin less.",
    "{name}, bring me the {item} before dusk, and {gold} gold is yours.",
    "I lost my {item} by the old mill, {name}. Would {gold} gold persuade you, {name}?",
    "They say {name} paid {gold} gold for a cursed {item}, then vanished into the marsh.",
];

let rng = 42;
let hash = 0;
let bytes = 0;
for i in 0..N {
    let speaker = NAMES[rng.rand(7)];
    let name = NAMES[rng.rand(7)];
    let line = TEMPLATES[rng.rand(4)];
    line.replace("{name}", name);
    line.replace("{item}", ITEMS[rng.rand(5)]);
    line.replace("{gold}", rng.rand(5000).to_string());
    line = `[${two_digits(rng.rand(24))}:${two_digits(rng.rand(60))}] ${speaker.to_upper()}: ${line}`;

    let gold = line.index_of(" gold");
    let comma = line.index_of(",");
    let cents = rng.rand(4000) * 25;
    let amount = `${cents / 100}.${two_digits(cents % 100)}`;
    let note = `${line.sub_string(0, comma)}... (${line.sub_string(gold - 4, 9)}) x${amount}`;
    bytes += line.bytes + note.bytes;
    let letters = line[rng.rand(line.bytes)].to_int() + note[rng.rand(note.bytes)].to_int();
    hash = (hash * 31 + gold + 1 + letters) % 1_000_000_007;
}
print(`${bytes} ${hash}`);
