//! Data that one build saves and the next loads. Two sets stand for one set in two builds.

use serde::{Deserialize, Serialize};
use symbel_sets::{BitSet, Id, Set, Symbol, Table, set, symbol};

#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "")]
struct Save<S: Set> {
    held: Id<S>,
    worn: &'static Symbol<S>,
    seen: BitSet<S>,
    stock: Table<S, u32>,
}

mod old {
    use super::*;

    #[set]
    pub struct Item;
    #[symbol]
    pub static SWORD: Item = Item;
    #[symbol]
    pub static HAT: Item = Item;
}

mod new {
    use super::*;

    #[set]
    pub struct Item;
    #[symbol]
    pub static AXE: Item = Item;
    #[symbol]
    pub static HAT: Item = Item;
    #[symbol(was = "SWORD")]
    pub static BLADE: Item = Item;
}

fn old_save() -> Save<old::Item> {
    let stock = Table::<old::Item, _>::from_fn(|item| item.name().len() as u32);
    Save { held: old::SWORD.id(), worn: &old::HAT, seen: BitSet::all(), stock }
}

fn assert_migrated(save: Save<new::Item>) {
    assert_eq!((save.held, save.worn), (new::BLADE.id(), &new::HAT));
    assert_eq!(save.seen, BitSet::from([&new::BLADE, &new::HAT]));
    assert_eq!(format!("{:?}", save.stock), "{Item::AXE: 0, Item::BLADE: 5, Item::HAT: 3}");
}

#[test]
fn text_formats_hold_names() {
    let text = serde_json::to_string(&old_save()).unwrap();
    let expected =
        r#"{"held":"SWORD","worn":"HAT","seen":["HAT","SWORD"],"stock":{"HAT":3,"SWORD":5}}"#;
    assert_eq!(text, expected);
    assert_migrated(serde_json::from_str(&text).unwrap());
}

#[test]
fn binary_formats_hold_keys() {
    assert_migrated(postcard::from_bytes(&postcard::to_allocvec(&old_save()).unwrap()).unwrap());
    let axe = postcard::to_allocvec(&new::AXE).unwrap();
    assert_eq!(postcard::from_bytes(&axe).ok(), new::AXE.key());
    assert!(postcard::from_bytes::<Id<old::Item>>(&axe).is_err());
}

#[test]
fn what_cannot_be_loaded_is_named() {
    let error = |text| serde_json::from_str::<Table<new::Item, u8>>(text).unwrap_err().to_string();
    insta::assert_snapshot!(error(r#"{"BOW":1}"#), @"set `Item` has no symbol named `BOW` at line 1 column 6");
    insta::assert_snapshot!(error(r#"{"SWORD":1,"BLADE":2}"#), @"two values are given for `Item::BLADE` at line 1 column 21");
}

#[test]
fn what_could_not_be_loaded_is_not_saved() {
    #[set]
    struct Item;
    #[symbol(name = "twin")]
    static A: Item = Item;
    #[symbol(name = "twin")]
    static B: Item = Item;
    #[symbol]
    const _: Item = Item;
    let error = |item| serde_json::to_string(item).unwrap_err().to_string();
    let (a, b) = (A.info().place, B.info().place);
    assert_eq!(
        error(&B),
        format!("set `Item` has two symbols named `twin`, at {a} and {b}; rename one")
    );
    let unnamed = Item::iter().next_back().unwrap();
    assert!(error(unnamed).ends_with("has no name, so it cannot be saved; give it one"));
}
