//! The rows of the library. Files record a row by its name, so their order is free.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Shape::{self, Action, Array, Graph, Map, Optional, T, V};
use super::{Access, NativeInfo, Param};
use crate::TypeId;

const INT: Shape = Shape::Is(TypeId::INT);
const FLOAT: Shape = Shape::Is(TypeId::FLOAT);
const BOOL: Shape = Shape::Is(TypeId::BOOL);
const WORD: Shape = Shape::Is(TypeId::WORD);
const STRING: Shape = Shape::Is(TypeId::STRING);
const TEXT: Shape = Shape::Is(TypeId::TEXT);
const SNAPSHOT: Shape = Shape::Is(TypeId::SNAPSHOT);
const ITEMS: Shape = Array(&T);

macro_rules! natives {
    ($(
        $(#[doc = $doc:literal])+
        $variant:ident $name:literal ($($param:ident $([$default:literal])?: $shape:expr),*)
        -> ($($result:expr),*) $access:ident $($allocates:ident)?;
    )*) => {
        /// A library function that is written in Rust.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Native {
            $($(#[doc = $doc])+ $variant,)*
        }

        impl Native {
            /// Every function.
            pub const ALL: &'static [Native] = &[$(Native::$variant),*];
        }

        static ROWS: &[NativeInfo] = &[$(NativeInfo {
            name: $name,
            doc: concat!($($doc),+),
            params: &[$(Param { name: stringify!($param), shape: $shape, default: natives!(@some $($default)?) }),*],
            results: &[$($result),*],
            access: Access::$access,
            allocates: natives!(@flag $($allocates)?),
        }),*];
    };
    (@some) => { None };
    (@some $value:literal) => { Some(stringify!($value)) };
    (@flag) => { false };
    (@flag allocates) => { true };
}

impl Native {
    /// Its row of the table.
    #[inline]
    pub fn info(self) -> &'static NativeInfo {
        &ROWS[self as usize]
    }

    /// The function whose row has this name.
    pub fn named(name: &str) -> Option<Native> {
        Native::ALL.iter().copied().find(|native| native.info().name == name)
    }
}

impl Serialize for Native {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.info().name)
    }
}

impl<'de> Deserialize<'de> for Native {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Native, D::Error> {
        Native::named(<&str>::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("unknown library function"))
    }
}

natives! {
    /// Prints a value, as `out` does.
    Print "__print" (value: T) -> () External allocates;
    /// What `out` prints for a value.
    ToString "__to_string" (value: T) -> (STRING) Reads allocates;
    /// Whether two values are equal, as `==` says.
    Equals "__equals" (a: T, b: T) -> (BOOL) Reads allocates;
    /// The value with frozen copies of the arrays and maps that it reaches.
    Freeze "__freeze" (value: T) -> (T) Reads allocates;
    /// Adds a value to the string being built. No script code runs until it is finished.
    BuildAdd "__build_add" (value: T) -> () External allocates;
    /// Adds a padded value. `align` is 0 for the type's own, 1 for left and 2 for right; a negative
    /// `precision` means none.
    BuildFormat "__build_format" (value: T, align: INT, zero: BOOL, width: INT, precision: INT) -> () External allocates;
    /// Takes the string that was being built.
    BuildFinish "__build_finish" () -> (STRING) External allocates;
    /// Fails unless the global, or this symbol's entry of the column, has been initialised.
    CheckReady "__check_ready" (global: INT, symbol: INT) -> () External;

    /// Stops with an error.
    Fail "fail" (message: STRING) -> () Stops;
    /// Stops with the error of a failed `assert`.
    AssertFailed "__assert_failed" (message: STRING) -> () Stops;
    /// Ends the program with this status.
    Exit "exit" (code [0]: INT) -> () Stops;
    /// The arguments that the program was started with.
    Args "args" () -> (Array(&STRING)) External allocates;
    /// The content of a text file, or `none` if it cannot be read. The host must grant it.
    ReadFile "read_file" (path: STRING) -> (Optional(&STRING)) External allocates;
    /// Seconds of real time since some fixed moment. The host must grant it.
    Clock "clock" () -> (FLOAT) External;
    /// Whether input has a whole line or has ended, and the line.
    PollLine "__poll_line" () -> (BOOL, Optional(&STRING)) External allocates;

    /// Asks the host to save to a slot, or to load from it, as this tick ends. `call` numbers the request.
    RequestSlot "__request_slot" (call: INT, slot: STRING, loads: BOOL) -> () External allocates;
    /// 0 while a request is open, 1 if it failed, 2 if it went well, and 3 if it was made before a restore.
    SlotAnswer "__slot_answer" (call: INT) -> (INT) External;

    /// Runs `body`, and gives 0 if it returned, 1 if it failed and 2 if it called `__abandon`. An exit,
    /// an interrupt and the end of the whole call's fuel pass through.
    Protect "__protect" (body: Action) -> (INT) Anything allocates;
    /// Whether a `__protect` is under way, however many calls of the host lie between.
    Protected "__protected" () -> (BOOL) External;
    /// Leaves the innermost `__protect` at once.
    Abandon "__abandon" () -> () Stops;
    /// Hands the host the first error that `__protect` caught, with the states of the job that failed.
    ReportFailure "__report_failure" (states: STRING) -> () External;
    /// Whether the host limits the fuel of a job's turn, and whether it listens to transitions.
    JobOptions "__job_options" () -> (BOOL, BOOL) External;
    /// Starts the fuel of a job's turn, or with `false` ends it.
    Turn "__turn" (begins: BOOL) -> () External;
    /// Tells the host that a job went from one state to another; an empty name is no state.
    Transition "__transition" (job: INT, verb: STRING, from: STRING, to: STRING) -> () External;

    /// A random float, at least 0 and below 1.
    Random "random" () -> (FLOAT) External;
    /// A random integer, at least `lo` and below `hi`.
    RandomInt "random_int" (lo: INT, hi: INT) -> (INT) External;
    /// Starts the random sequence over from this seed.
    Seed "seed" (n: INT) -> () External;

    /// The two strings joined.
    Concat "__concat" (a: STRING, b: STRING) -> (STRING) Pure allocates;
    /// Whether two strings have the same bytes.
    StringEquals "__string_equals" (a: STRING, b: STRING) -> (BOOL) Pure;
    /// -1, 0 or 1, as `a` comes before, with or after `b` by bytes.
    StringCompare "__string_compare" (a: STRING, b: STRING) -> (INT) Pure;
    /// The word with these letters, in lower case.
    ToWord "__to_word" (letters: STRING) -> (WORD) Pure allocates;
    /// The string of one code point.
    Chr "chr" (code: INT) -> (STRING) Pure allocates;
    /// The bytes from `start` up to `end`.
    StringSlice "string.slice" (this: STRING, start: INT, end: INT) -> (STRING) Pure allocates;
    /// The offset of the first `pattern` at or after `from`.
    StringFind "string.find" (this: STRING, pattern: STRING, from [0]: INT) -> (Optional(&INT)) Pure;
    /// The offset of the last `pattern`.
    StringRfind "string.rfind" (this: STRING, pattern: STRING) -> (Optional(&INT)) Pure;
    /// Whether `pattern` occurs.
    StringContains "string.contains" (this: STRING, pattern: STRING) -> (BOOL) Pure;
    /// Whether it begins with `prefix`.
    StringStartsWith "string.starts_with" (this: STRING, prefix: STRING) -> (BOOL) Pure;
    /// Whether it ends with `suffix`.
    StringEndsWith "string.ends_with" (this: STRING, suffix: STRING) -> (BOOL) Pure;
    /// The string with every `pattern` replaced.
    StringReplace "string.replace" (this: STRING, pattern: STRING, with: STRING) -> (STRING) Pure allocates;
    /// The pieces between the separators.
    StringSplit "string.split" (this: STRING, separator: STRING) -> (Array(&STRING)) Reads allocates;
    /// The lines, without their line ends.
    StringLines "string.lines" (this: STRING) -> (Array(&STRING)) Reads allocates;
    /// The runs of letters, digits, `'` and `-`.
    StringWords "string.words" (this: STRING) -> (Array(&WORD)) Reads allocates;
    /// The string without white space at either end.
    StringTrim "string.trim" (this: STRING) -> (STRING) Pure allocates;
    /// The string in upper case.
    StringUpper "string.upper" (this: STRING) -> (STRING) Pure allocates;
    /// The string in lower case.
    StringLower "string.lower" (this: STRING) -> (STRING) Pure allocates;
    /// The string `count` times over.
    StringRepeat "string.repeat" (this: STRING, count: INT) -> (STRING) Pure allocates;
    /// The code points.
    StringChars "string.chars" (this: STRING) -> (Array(&INT)) Reads allocates;
    /// The integer that the whole string spells.
    StringToInt "string.to_int" (this: STRING) -> (Optional(&INT)) Pure;
    /// The float that the whole string spells.
    StringToFloat "string.to_float" (this: STRING) -> (Optional(&FLOAT)) Pure;

    /// An array that holds `item` `count` times.
    ArrayFill "__array_fill" (item: T, count: INT) -> (ITEMS) Reads allocates;
    /// Puts `item` before the element at `index`, or at the end.
    ArrayInsert "array.insert" (this: ITEMS, index: INT, item: T) -> () Changes allocates;
    /// Removes the element at `index` and returns it, keeping the order of the rest.
    ArrayRemoveAt "array.remove_at" (this: ITEMS, index: INT) -> (T) Changes;
    /// Removes the element at `index` and returns it, moving the last into its place.
    ArraySwapRemove "array.swap_remove" (this: ITEMS, index: INT) -> (T) Changes;
    /// Removes every element.
    ArrayClear "array.clear" (this: ITEMS) -> () Changes;
    /// Removes the elements from `len` on. Fails for a frozen array, even if there are none.
    ArrayTruncate "__array_truncate" (this: ITEMS, len: INT) -> () Changes;
    /// A new array with the same elements.
    ArrayCopy "array.copy" (this: ITEMS) -> (ITEMS) Reads allocates;
    /// A new array with the elements from `start` up to `end`.
    ArraySlice "array.slice" (this: ITEMS, start: INT, end: INT) -> (ITEMS) Reads allocates;
    /// Appends the elements of `other`.
    ArrayExtend "array.extend" (this: ITEMS, other: ITEMS) -> () Changes allocates;
    /// Reverses the order in place.
    ArrayReverse "array.reverse" (this: ITEMS) -> () Changes;
    /// Puts the elements in a random order.
    ArrayShuffle "array.shuffle" (this: ITEMS) -> () Changes;
    /// What `out` prints for the elements, with `separator` between them.
    ArrayJoin "array.join" (this: ITEMS, separator: STRING) -> (STRING) Reads allocates;

    /// An empty map.
    MapNew "__map_new" () -> (Map) Reads allocates;
    /// The value of `key`. Fails if there is none.
    MapIndex "__map_index" (this: Map, key: T) -> (V) Reads;
    /// Gives `key` a value.
    MapSet "__map_set" (this: Map, key: T, value: V) -> () Changes allocates;
    /// Moves a loop's cursor, which starts as two zeros, to the next entry. Gives the new cursor, whose
    /// `position` is 0 at the end, and the entry's key and value.
    MapNext "__map_next" (this: Map, position: INT, stamp: INT) -> (INT, INT, Optional(&T), Optional(&V)) Reads;
    /// How many entries it has.
    MapLen "map.len" (this: Map) -> (INT) Reads;
    /// The value of `key`, or `none`.
    MapGet "map.get" (this: Map, key: T) -> (Optional(&V)) Reads;
    /// Whether `key` has a value.
    MapHas "map.has" (this: Map, key: T) -> (BOOL) Reads;
    /// Removes `key`, and tells whether it was there. The rest keep their order.
    MapRemove "map.remove" (this: Map, key: T) -> (BOOL) Changes;
    /// The keys, in insertion order.
    MapKeys "map.keys" (this: Map) -> (ITEMS) Reads allocates;
    /// The values, in insertion order.
    MapValues "map.values" (this: Map) -> (Array(&V)) Reads allocates;
    /// Removes every entry.
    MapClear "map.clear" (this: Map) -> () Changes;
    /// A new map with the same entries.
    MapCopy "map.copy" (this: Map) -> (Map) Reads allocates;

    /// A new text with this content.
    TextNew "__text_new" (content: STRING) -> (TEXT) Reads allocates;
    /// The byte at `index`.
    TextByte "__text_byte" (this: TEXT, index: INT) -> (INT) Reads;
    /// How many bytes it has.
    TextLen "text.len" (this: TEXT) -> (INT) Reads;
    /// The bytes from `start` up to `end`.
    TextSlice "text.slice" (this: TEXT, start: INT, end: INT) -> (STRING) Reads allocates;
    /// The offset of the first `pattern` at or after `from`.
    TextFind "text.find" (this: TEXT, pattern: STRING, from [0]: INT) -> (Optional(&INT)) Reads;
    /// Whether `pattern` occurs.
    TextContains "text.contains" (this: TEXT, pattern: STRING) -> (BOOL) Reads;
    /// Appends what `out` prints for `value`.
    TextAppend "text.append" (this: TEXT, value: T) -> () Changes allocates;
    /// Puts `content` at the offset `at`.
    TextInsert "text.insert" (this: TEXT, at: INT, content: STRING) -> () Changes allocates;
    /// Removes the bytes from `start` up to `end`.
    TextErase "text.erase" (this: TEXT, start: INT, end: INT) -> () Changes;
    /// Replaces every `pattern`.
    TextReplace "text.replace" (this: TEXT, pattern: STRING, with: STRING) -> () Changes allocates;
    /// Removes everything.
    TextClear "text.clear" (this: TEXT) -> () Changes;

    /// An empty graph.
    GraphNew "__graph_new" () -> (Graph) Reads allocates;
    /// Adds an open, one-way exit. It replaces the exit of that name, unless the name is `#""`.
    GraphConnect "graph.connect" (this: Graph, from: T, way: WORD, to: T, cost [1.0]: FLOAT) -> () Changes allocates;
    /// Removes an exit.
    GraphDisconnect "graph.disconnect" (this: Graph, from: T, way: WORD) -> () Changes;
    /// Opens or closes an exit.
    GraphSetOpen "graph.set_open" (this: Graph, from: T, way: WORD, open: BOOL) -> () Changes;
    /// Whether an exit is open, or `none` if there is no such exit.
    GraphIsOpen "graph.is_open" (this: Graph, from: T, way: WORD) -> (Optional(&BOOL)) Reads;
    /// Where an open exit leads.
    GraphGo "graph.go" (this: Graph, from: T, way: WORD) -> (Optional(&T)) Reads;
    /// The names of the open exits, in the order that they were added.
    GraphExits "graph.exits" (this: Graph, from: T) -> (Array(&WORD)) Reads allocates;
    /// The places on a cheapest route over open exits, both ends included.
    GraphRoute "graph.route" (this: Graph, from: T, to: T) -> (Optional(&ITEMS)) Reads allocates;
    /// The exits to take on a cheapest route.
    GraphDirections "graph.directions" (this: Graph, from: T, to: T) -> (Optional(&Array(&WORD))) Reads allocates;
    /// The cost of a cheapest route.
    GraphDistance "graph.distance" (this: Graph, from: T, to: T) -> (Optional(&FLOAT)) Reads allocates;

    /// Records the globals, the `var` fields of symbols, all that they reach, and the random state.
    Snapshot "snapshot" () -> (SNAPSHOT) Anything allocates;
    /// Puts a recorded state back in place. Jobs, locals and other snapshots are left alone.
    Restore "restore" (state: SNAPSHOT) -> () Anything allocates;

    /// Adds to a count, and gives it. What a failed call from the host or a failed `__protect` added
    /// is taken off again.
    CountGuards "__count_guards" (change: INT) -> (INT) External;
}
