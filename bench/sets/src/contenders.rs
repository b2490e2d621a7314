//! The same 64 items in each library, behind one interface.

use symbel_sets::{Set, Symbol, set, symbol};

#[set]
pub struct Item {
    pub weight: u64,
    #[allow(dead_code, reason = "it gives an item a usual size")]
    pub label: &'static str,
}

/// Each method is the shortest safe code that the library allows.
pub trait Contender {
    /// What a program holds when it refers to an item.
    type Handle: Copy;

    fn handles() -> Vec<Self::Handle>;
    /// From 1.
    fn id(handle: Self::Handle) -> u32;
    /// Checked.
    fn lookup(id: u32) -> Option<&'static Item>;
    fn items() -> impl Iterator<Item = &'static Item>;
}

macro_rules! items {
    ($($name:ident)*) => {
        #[derive(Clone, Copy)]
        pub enum Kind { $($name),* }
        const KINDS: &[Kind] = &[$(Kind::$name),*];
        static ARRAY: [Item; KINDS.len()] = [$(item(Kind::$name)),*];
        $(
            #[symbol]
            static $name: Item = item(Kind::$name);
            const _: () = {
                #[linkme::distributed_slice(SLICE)]
                static $name: Item = item(Kind::$name);
            };
            inventory::submit!(item(Kind::$name));
        )*
    };
}

const fn item(kind: Kind) -> Item {
    Item { weight: kind as u64 * 3, label: "item" }
}

#[linkme::distributed_slice]
static SLICE: [Item];

inventory::collect!(Item);

items!(
    A0 A1 A2 A3 A4 A5 A6 A7 B0 B1 B2 B3 B4 B5 B6 B7 C0 C1 C2 C3 C4 C5 C6 C7 D0 D1 D2 D3 D4 D5 D6 D7
    E0 E1 E2 E3 E4 E5 E6 E7 F0 F1 F2 F3 F4 F5 F6 F7 G0 G1 G2 G3 G4 G5 G6 G7 H0 H1 H2 H3 H4 H5 H6 H7
);

pub struct Sets;

impl Contender for Sets {
    type Handle = &'static Symbol<Item>;

    fn handles() -> Vec<Self::Handle> {
        Item::link_order().collect()
    }

    #[inline(always)]
    fn id(symbol: Self::Handle) -> u32 {
        symbol.id().get()
    }

    #[inline(always)]
    fn lookup(id: u32) -> Option<&'static Item> {
        Item::from_id(id).map(Symbol::value)
    }

    #[inline(always)]
    fn items() -> impl Iterator<Item = &'static Item> {
        Item::link_order().map(Symbol::value)
    }
}

pub struct Enum;

impl Contender for Enum {
    type Handle = Kind;

    fn handles() -> Vec<Kind> {
        KINDS.to_vec()
    }

    #[inline(always)]
    fn id(kind: Kind) -> u32 {
        kind as u32 + 1
    }

    #[inline(always)]
    fn lookup(id: u32) -> Option<&'static Item> {
        ARRAY.get(id.wrapping_sub(1) as usize)
    }

    /// Hidden from the compiler, which would otherwise add the items up itself.
    #[inline(always)]
    fn items() -> impl Iterator<Item = &'static Item> {
        std::hint::black_box(ARRAY.as_slice()).iter()
    }
}

pub struct Linkme;

impl Contender for Linkme {
    type Handle = &'static Item;

    fn handles() -> Vec<Self::Handle> {
        Self::items().collect()
    }

    #[inline(always)]
    fn id(item: Self::Handle) -> u32 {
        ((std::ptr::from_ref(item).addr() - SLICE.as_ptr().addr()) / size_of::<Item>()) as u32 + 1
    }

    #[inline(always)]
    fn lookup(id: u32) -> Option<&'static Item> {
        SLICE.static_slice().get(id.wrapping_sub(1) as usize)
    }

    #[inline(always)]
    fn items() -> impl Iterator<Item = &'static Item> {
        SLICE.static_slice().iter()
    }
}

/// It has no ids, so they are places in its list.
pub struct Inventory;

impl Contender for Inventory {
    type Handle = &'static Item;

    fn handles() -> Vec<Self::Handle> {
        Self::items().collect()
    }

    #[inline(always)]
    fn id(item: Self::Handle) -> u32 {
        Self::items().position(|other| std::ptr::eq(item, other)).unwrap() as u32 + 1
    }

    #[inline(always)]
    fn lookup(id: u32) -> Option<&'static Item> {
        Self::items().nth(id.wrapping_sub(1) as usize)
    }

    #[inline(always)]
    fn items() -> impl Iterator<Item = &'static Item> {
        inventory::iter::<Item>.into_iter()
    }
}
