//! The handlers that exist, and how the translator looks them up.
//!
//! A row is a type built of the parts in [`shape`](super::shape): one statement, or a pair that runs
//! in a row. [`plain`] has a row for every instruction. `fused` and `sequences` only save time, at
//! about 170 bytes of the executable for each row, so `opt-level = "z"` leaves them out. The translator
//! counts on these rules:
//!
//! - A statement that is listed with `Acc`, or in a sequence, is also listed alone with `Slot`.
//! - A branch is listed in both senses: with each comparison, or else with `If` and `Unless`.
//! - Nothing follows a `Call` in a sequence, since the callee returns to a handler.

#![forbid(unsafe_code)]

use std::sync::LazyLock;

use foldhash::HashMap;

use super::dispatch::{Handler, handler};
use super::handlers::Statement;
use super::shape::{Key, Tag};

/// Defines `ROWS` from lines of the form `A in [X, Y], O<2> in [P, Q] => Row<O<A, A>>, Other<A>;`,
/// each of which gives its rows for every choice of the variables. `O<2>` stands for parts that
/// take two children. A list may also be one that `list!` names.
macro_rules! rows {
    ($($($variable:ident $(<$arity:tt>)? in $list:tt),* => $($row:ty),+;)*) => {
        const fn fill<const N: usize>() -> super::Rows<N> {
            let mut rows = super::Rows { rows: [super::Row::FILLER; N], len: 0 };
            $(rows!(@choose rows [$(($variable [$($arity)?] $list))*] [$($row),+]);)*
            rows
        }

        pub static ROWS: [super::Row; fill::<0>().len] = fill().rows;
    };
    (@choose $rows:ident [] [$($row:ty),+]) => { $($rows.add::<$row>();)+ };
    (@choose $rows:ident [($variable:ident $arity:tt $name:ident) $($rest:tt)*] $result:tt) => {
        list!($name, $rows $variable $arity [$($rest)*] $result)
    };
    (@choose $rows:ident [($variable:ident $arity:tt $list:tt) $($rest:tt)*] $result:tt) => {
        rows!(@each $list $rows $variable $arity [$($rest)*] $result)
    };
    (@each [$($choice:ty),+ $(,)?] $rows:ident $variable:ident [] $rest:tt $result:tt) => {
        $({ type $variable = $choice; rows!(@choose $rows $rest $result); })+
    };
    (@each [$($choice:ident),+] $rows:ident $variable:ident [1] $rest:tt $result:tt) => {
        $({ type $variable<X> = $choice<X>; rows!(@choose $rows $rest $result); })+
    };
    (@each [$($choice:ident),+] $rows:ident $variable:ident [2] $rest:tt $result:tt) => {
        $({ type $variable<X, Y> = $choice<X, Y>; rows!(@choose $rows $rest $result); })+
    };
}

/// The lists that several lines share.
macro_rules! list {
    (registers, $($rest:tt)*) => { rows!(@each [Slot, Acc] $($rest)*) };
    (leaves, $($rest:tt)*) => { rows!(@each [Slot, Acc, Imm] $($rest)*) };
    (comparisons, $($rest:tt)*) => { rows!(@each [Eq, Ne, Lt, Le, Gt, Ge] $($rest)*) };
    (float_orders, $($rest:tt)*) => { rows!(@each [FLt, FLe, FGt, FGe] $($rest)*) };
    (senses, $($rest:tt)*) => { rows!(@each [If, Unless] $($rest)*) };
    (few, $($rest:tt)*) => { rows!(@each [N0, N1, N2, N3, N4] $($rest)*) };
}

#[cfg(not(smallest))]
mod fused;
mod plain;
#[cfg(not(smallest))]
mod sequences;

/// One handler.
#[derive(Clone, Copy)]
pub struct Row {
    key: Key,
    handler: Handler,
}

impl Row {
    const FILLER: Row = Row::of::<super::shape::Unreachable>();

    const fn of<S: Statement>() -> Row {
        Row { key: S::KEY, handler: handler::<S>() }
    }
}

/// Counts rows, and keeps the first `N`.
struct Rows<const N: usize> {
    rows: [Row; N],
    len: usize,
}

impl<const N: usize> Rows<N> {
    const fn add<S: Statement>(&mut self) {
        if self.len < N {
            self.rows[self.len] = Row::of::<S>();
        }
        self.len += 1;
    }
}

fn all_rows() -> impl Iterator<Item = &'static Row> {
    static TABLES: &[&[Row]] = &[
        &plain::ROWS,
        #[cfg(feature = "debugger")]
        &[Row::of::<super::shape::Watch>()],
        #[cfg(not(smallest))]
        &fused::ROWS,
        #[cfg(not(smallest))]
        &sequences::ROWS,
    ];
    TABLES.iter().copied().flatten()
}

/// The rows, as a tree with a numbered node for each prefix of a key.
struct Trie {
    edges: HashMap<(u16, u8), u16>,
    handlers: Vec<Option<Handler>>,
}

static TRIE: LazyLock<Trie> = LazyLock::new(|| {
    let mut edges = HashMap::with_capacity_and_hasher(3 * all_rows().count(), Default::default());
    let mut handlers = vec![None];
    for row in all_rows() {
        let codes = row.key.0.iter().take_while(|&&code| code != 0);
        let node = codes.fold(0, |node, &code| {
            *edges.entry((node, code)).or_insert_with(|| {
                handlers.push(None);
                u16::try_from(handlers.len() - 1).expect("the catalogue is far smaller")
            })
        });
        handlers[usize::from(node)] = Some(row.handler);
    }
    Trie { edges, handlers }
});

/// Some tags that at least one row starts with.
#[derive(Clone, Copy)]
pub struct Prefix(u16);

impl Prefix {
    /// No tags.
    pub const EMPTY: Prefix = Prefix(0);

    /// These and then `tag`, if a row goes on so.
    #[inline]
    pub fn then(self, tag: Tag) -> Option<Prefix> {
        TRIE.edges.get(&(self.0, tag.code())).copied().map(Prefix)
    }

    /// The handler that has just these tags.
    #[inline]
    pub fn handler(self) -> Option<Handler> {
        TRIE.handlers[usize::from(self.0)]
    }
}

#[cfg(all(test, sibling_calls, target_os = "linux"))]
mod tests {
    use super::all_rows;

    /// A handler that does not end in a jump must return, and would grow the native stack.
    #[test]
    fn no_handler_returns() {
        let mut objdump = std::process::Command::new("objdump");
        objdump.args(["--disassemble", "--demangle", "--no-show-raw-insn"]);
        let output = objdump.arg(std::env::current_exe().unwrap()).output().unwrap();
        let listing = String::from_utf8(output.stdout).unwrap();
        let is_handler =
            |code: &&str| code.lines().next().is_some_and(|name| name.contains("chosen::handle"));
        let handlers: Vec<&str> = listing.split("\n\n").filter(is_handler).collect();
        // The compiler merges a few that come out the same.
        assert!(
            handlers.len() > all_rows().count() * 3 / 4,
            "only {} handlers were found",
            handlers.len()
        );
        for code in handlers {
            assert!(!code.contains("\tret"), "{code}");
        }
    }
}
