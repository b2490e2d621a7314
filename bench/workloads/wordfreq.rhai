// Stresses string joining, splitting and a string-keyed map: counts the words of N generated paragraphs.
// Rhai has no `join`, and appends to a string in place.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

const VOCABULARY = 4000;
const WORDS = 200;
const SYLLABLES = [
    "ka", "lo", "mir", "ten", "su", "vor", "e", "dra", "ni", "gath", "o", "pel", "ru", "shi", "an", "bo",
];

let rng = 42;
let vocabulary = [];
for i in 0..VOCABULARY {
    let term = "";
    for syllable in 0..2 + rng.rand(3) { term += SYLLABLES[rng.rand(16)]; }
    vocabulary.push(term);
}

let counts = #{};
for round in 0..N {
    let prose = "";
    for i in 0..WORDS {
        if i > 0 { prose += " "; }
        prose += vocabulary[rng.rand(rng.rand(VOCABULARY) + 1)];
    }
    for term in prose.split(" ") { counts[term] = (counts.get(term) ?? 0) + 1; }
}

let most = 0;
let weighted = 0;
for term in counts.keys() {
    let count = counts[term];
    most = max(most, count);
    weighted += count * (term.bytes + term[0].to_int());
}
print(`${counts.len()} ${most} ${weighted}`);
