// Stresses scanning bytes and building small containers: parses a JSON-like level file N times.
// Indexing a string takes linear time, so the parser reads an array of its characters.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn value() {
    switch this.source[this.at] {
        '"' => this.name(),
        '[' => {
            let items = [];
            do {
                this.at += 1;
                items.push(this.value());
            } while this.source[this.at] == ',';
            this.at += 1;
            take(items)
        }
        '{' => {
            let fields = #{};
            do {
                this.at += 1;
                let key = this.name();
                this.at += 1;
                fields[key] = this.value();
            } while this.source[this.at] == ',';
            this.at += 1;
            take(fields)
        }
        _ => {
            let number = 0;
            let at = this.at;
            loop {
                let digit = this.source[at];
                if digit < '0' || digit > '9' { break; }
                number = number * 10 + digit.to_int() - 48;
                at += 1;
            }
            this.at = at;
            number
        }
    }
}

fn name() {
    let name = "";
    let at = this.at + 1;
    loop {
        let letter = this.source[at];
        at += 1;
        if letter == '"' { break; }
        name += letter;
    }
    this.at = at;
    name
}

fn weigh() {
    let total = 0;
    switch this.type_of() {
        "i64" => total = this,
        "string" => total = this.bytes,
        "array" => for i in 0..this.len { total += this[i].weigh(); },
        "map" => for key in this.keys() { total += key.bytes + this[key].weigh(); },
    }
    total
}

let rng = 42;
let source = "[";
for i in 0..500 {
    if i > 0 { source += ","; }
    source += `{"id":${rng.rand(100_000)},"kind":"monster_${rng.rand(40)}","at":[${rng.rand(999)},${rng.rand(999)}],`;
    source += `"loot":[{"item":"potion","odds":${rng.rand(100)}}]}`;
}
source += "]";

let parser = #{ source: source.to_chars(), at: 0 };
let total = 0;
for i in 0..N {
    parser.at = 0;
    let json = parser.value();
    total += json.weigh();
}
print(`${source.bytes} ${total}`);
