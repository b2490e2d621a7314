//! The sections that describe the built-in library, from the three places that define it: the
//! checker's built-ins, the VM's table and the prelude.

use symbel::bytecode::Native;
use symbel_compiler::{BUILT_INS, MemorySources, Options};
use symbel_syntax::ast::ItemKind;

use super::declarations::Declarations;
use super::{Entry, Section};

/// A title, what belongs under it, and notes. A name that ends in a dot stands for the members of a
/// type. What no chapter names goes into the last.
const CHAPTERS: &[(&str, &str, &str)] = &[
    (
        "Numbers",
        "PI INF INT_MIN INT_MAX abs min max mod clamp sqrt pow exp log sin cos tan asin acos atan \
         atan2 floor ceil round lerp is_nan",
        "`N` is `int` if every argument is, and `float` otherwise. Results are the same, bit for bit, \
         on every engine and platform: the transcendental functions are those of the `libm` crate, \
         and no operations are fused or reordered. On floats, `%` is C's `fmod`.",
    ),
    (
        "Vectors",
        "vec2 vec3 vec4 dot cross length distance normalize",
        "`V` is `vec2`, `vec3` or `vec4`. Their lanes `.x .y .z .w` hold 32 bits and read as `float`. \
         Arithmetic goes from left to right, and rounds each step and each scalar operand to 32 bits.",
    ),
    ("Conversions", "int float string text word", ""),
    (
        "Random numbers",
        "random random_int seed",
        "The generator is SplitMix64. It starts from the seed 0, and is saved with the VM. Of a 64-bit \
         draw `x`, `random` makes `(x >>> 11) / 2^53`, and `random_int` makes \
         `lo + (x * (hi - lo) >> 64)` in 128 bits. A range with nothing in it is an error.",
    ),
    (
        "Strings",
        "string. chr",
        "All but `chr` are members of `string`. Offsets count bytes, `s[i]` is a byte, and a range \
         stops before its end. Lines, white space, letter case and numbers are as Rust's `str` has \
         them.\n\n\
         These are errors: an offset in the middle of a character, an empty pattern for `split` or \
         `replace`, a count below zero, and a `code` that is no character.",
    ),
    (
        "Texts",
        "text.",
        "Members of `text`, which is edited in place. Offsets, `t[i]` and errors are as for strings.",
    ),
    (
        "Arrays",
        "array.",
        "Members of `T[]`. Copies are shallow, and those of a frozen array can be changed. `shuffle` \
         is Fisher-Yates from the last element down. If `less` contradicts itself, `sort` leaves the \
         elements in some order, and loses none.\n\n\
         These are errors: a bad index, a negative or impossible size, a change to a frozen array, and \
         resizing an array from its own `sort`, `map`, `filter` or `retain`.",
    ),
    (
        "Maps",
        "map.",
        "Members of `map<T, V>`. Entries keep the order of their insertion, which `==` ignores. Adding, \
         finding and removing one take constant time. A frozen map cannot change, but its copy can.",
    ),
    (
        "Graphs",
        "graph.",
        "Members of `graph<T>`, whose places are of the type `T`. A cost below zero is an error. An exit \
         that replaces another is open, and `go` through a closed one gives `none`. From a place to \
         itself, the route is that place alone and the directions are empty. Between routes of equal \
         cost, every run makes the same choice.",
    ),
    (
        "Symbols and flags",
        "symbol. set. flags.",
        "For a set `S`, each symbol has `id`, `name` and `doc`. The set has `S.from_id` and \
         `S.from_name`, and also `S.count` and the frozen array `S.all`. The rest are members of \
         `flags<S>`, which also has the operators `|`, `&` and `-`.",
    ),
    (
        "Jobs",
        "job. tick time delta state_time wait join",
        "`done`, `paused`, `state`, `cancel` and `trace` are members of `job`; `paused` can be assigned.",
    ),
    (
        "Undo and saves",
        "snapshot restore save load",
        "Objects keep their identity through a `restore`. The host must grant `save` and `load`, as \
         `symbel run` does.",
    ),
    ("The program", "", ""),
];

pub fn sections() -> Vec<Section> {
    let mut sections: Vec<_> = (CHAPTERS.iter())
        .map(|&(title, _, notes)| Section { title, notes, is_built_in: true, entries: Vec::new() })
        .collect();
    let row = |name: &str, signature, doc: &str| {
        let (name, doc) = (name.to_owned(), doc.trim().to_owned());
        Entry { name, signature, doc, ..Entry::default() }
    };
    let built_ins = BUILT_INS.iter().map(|it| row(it.name, it.signature.to_owned(), it.doc));
    let natives = Native::ALL.iter().map(|native| native.info()).filter(|it| !it.is_internal());
    let natives = natives.map(|it| row(it.name, it.signature(), it.doc));
    for entry in built_ins.chain(natives).chain(prelude()) {
        let key = entry.name.split_inclusive('.').next();
        let chapter = CHAPTERS.iter().position(|it| it.1.split(' ').any(|name| Some(name) == key));
        sections[chapter.unwrap_or(CHAPTERS.len() - 1)].entries.push(entry);
    }
    sections
}

/// What scripts see of the library that is written in Symbel.
fn prelude() -> Vec<Entry> {
    let nothing = MemorySources::new().with("main.sy", "");
    let files = symbel_compiler::analyse(&nothing, "main.sy", &Options::default()).program.files;
    let mut entries = Vec::new();
    for file in files.iter().filter(|file| file.built_in) {
        let file = Declarations::new(&file.path, &file.text);
        for item in file.items() {
            let found = file.entries(item).into_iter();
            let family = match &item.kind {
                ItemKind::Function(_) => {
                    entries.extend(found.filter_map(|entry| as_scripts_see("", entry)));
                    continue;
                }
                ItemKind::Extend(_) => "array.".to_owned(),
                ItemKind::Type(ty) if !ty.name.text.starts_with("__") => {
                    format!("{}.", ty.name.text)
                }
                _ => continue,
            };
            let members = found.flat_map(|entry| entry.members);
            let methods = members.filter(|member| member.signature.ends_with(')'));
            entries.extend(methods.filter_map(|method| as_scripts_see(&family, method)));
        }
    }
    entries
}

/// In the prelude, `__get_x()` is the property `x`, `sort__1` is another `sort`, and `__x` is hidden.
fn as_scripts_see(family: &str, entry: Entry) -> Option<Entry> {
    let (name, written) = match entry.name.strip_prefix("__get_") {
        Some(property) => (property, format!("{}()", entry.name)),
        None => {
            (entry.name.split("__").next().filter(|name| !name.is_empty())?, entry.name.clone())
        }
    };
    let signature = entry.signature.replacen(&written, name, 1);
    Some(Entry { name: format!("{family}{name}"), signature, place: String::new(), ..entry })
}
