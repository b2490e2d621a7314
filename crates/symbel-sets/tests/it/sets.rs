//! Declaring sets and symbols, and finding them again.

use std::sync::atomic::{AtomicU32, Ordering};
use symbel_sets::{AnySymbol, Error, Id, Key, Set, Symbol, set, symbol};

fn names<S: Set>() -> Vec<&'static str> {
    S::iter().map(Symbol::name).collect()
}

#[set]
#[derive(Debug)]
struct Room {
    size: u8,
    #[default(&HALL)]
    exit: &'static Symbol<Room>,
}

/// Where you come in.
///
///   Mind the step.
#[symbol]
static HALL: Room = Room { size: 9, exit: &cellar::CELLAR };

#[symbol]
const _: Room = Room { size: 2 };

#[symbol]
const _: Room = Room { size: 1 };

#[symbol]
#[cfg(any())]
static UNBUILT: Room = Room { size: 0 };

mod cellar {
    #[symbel_sets::symbol(name = "the cellar", was = "pit", was = "hole")]
    pub static CELLAR: super::Room = super::Room { size: 4 };

    fn _never_called() {
        #[symbel_sets::symbol]
        static ATTIC: super::Room = super::Room { size: 3 };
    }
}

#[test]
fn iteration_is_by_name_and_then_as_written() {
    assert_eq!(names::<Room>(), ["ATTIC", "HALL", "the cellar", "", ""]);
    assert_eq!(Room::iter().map(|room| room.size).collect::<Vec<_>>(), [3, 9, 4, 2, 1]);
    assert!(Room::ids().map(Id::symbol).eq(Room::iter()));
    assert!(Room::iter().map(Symbol::rank).eq(0..5));
    assert!(Room::iter().is_sorted() && Room::ids().is_sorted());
}

#[test]
fn ids_are_dense_from_one_and_checked() {
    assert!(Room::link_order().map(|room| room.id().get()).eq(1..=5));
    for room in Room::iter() {
        assert_eq!(room.id().symbol(), room);
        assert_eq!(Room::from_id(room.id().get()), Some(room));
        assert_eq!(Id::new(room.id().get()), Some(room.id()));
    }
    for outside in [0, 6, u32::MAX] {
        assert_eq!((Room::from_id(outside), Id::<Room>::new(outside)), (None, None));
    }
    assert_eq!(size_of::<Option<Id<Room>>>(), 4);
}

#[test]
fn addresses_lead_back_to_symbols() {
    assert_eq!(Room::from_address(HALL.value()), Some(&HALL));
    assert_eq!(Room::from_address(&HALL.size), Some(&HALL));
    assert!(!Room::contains(&Room { size: 9, exit: &HALL }));
    let first = std::ptr::from_ref(Room::from_id(1).unwrap());
    assert!(Room::contains(first) && !Room::contains(first.wrapping_byte_sub(1)));
    assert!(Room::contains(first.wrapping_add(5).wrapping_byte_sub(1)));
    assert!(!Room::contains(first.wrapping_add(5)));
}

#[test]
fn references_may_form_cycles() {
    assert_eq!(HALL.exit.exit, &HALL);
    assert_eq!(format!("{:?}", *HALL), "Room { size: 9, exit: Room::the cellar }");
}

#[test]
fn symbols_know_their_names_and_docs() {
    assert_eq!(HALL.doc(), "Where you come in.\n\n  Mind the step.");
    assert_eq!((HALL.info().module, HALL.info().place.file), (module_path!(), file!()));
    for name in ["the cellar", "pit", "hole"] {
        assert_eq!(Room::from_name(name), Ok(&cellar::CELLAR));
        assert_eq!(Room::from_key(Key::of(name)), Ok(&cellar::CELLAR));
    }
    assert_eq!(Room::from_name(""), Err(Error::UnknownName { set: "Room", name: String::new() }));
    assert_eq!(Room::iter().next_back().unwrap().key(), None);
    assert_eq!(Room::check(), Ok(()));
}

#[test]
fn keys_are_fnv_1a() {
    assert_eq!(Key::of("foobar").get(), 0x8594_4171_f739_67e8);
}

#[test]
fn any_symbol_remembers_its_set() {
    let any = AnySymbol::new(&HALL);
    assert_eq!((any.set_name(), any.info().name), ("Room", "HALL"));
    assert_eq!((any.downcast::<Room>(), any.downcast::<Tool>()), (Some(&HALL), None));
}

#[set]
struct Tool {
    #[default(|| 1)]
    cost: fn() -> u32,
    #[function]
    apply: fn(i32) -> i32,
    #[default(AtomicU32::new(0))]
    uses: AtomicU32,
}

const DEAR: fn() -> u32 = || 50;

#[symbol(Tool { cost: DEAR })]
fn r#loop(n: i32) -> i32 {
    n * 2
}

#[symbol(Tool, unnamed)]
fn hidden(n: i32) -> i32 {
    -n
}

#[symbol(Tool)]
mod square {
    //! Multiplies by itself.

    fn apply(n: i32) -> i32 {
        n * n
    }

    fn cost() -> u32 {
        7
    }
}

#[test]
fn functions_become_symbols_and_stay_callable() {
    let results: Vec<_> = Tool::iter().map(|t| (t.name(), (t.apply)(3), (t.cost)())).collect();
    assert_eq!(results, [("loop", 6, 50), ("square", 9, 7), ("", -3, 1)]);
    assert_eq!((r#loop(1), hidden(1), square::apply(2)), (2, -1, 4));
    assert_eq!(SQUARE.doc(), "Multiplies by itself.");
}

#[test]
fn symbols_can_hold_atomics() {
    Tool::link_order().for_each(|tool| tool.uses.store(4, Ordering::Relaxed));
    assert_eq!(LOOP.uses.load(Ordering::Relaxed), 4);
}

#[test]
fn enums_and_tuples_are_sets_too() {
    #[set]
    enum Shape {
        Dot,
        Line(u8),
    }
    #[symbol]
    static DOT: Shape = Shape::Dot;
    #[symbol]
    static LINE: Shape = Shape::Line(3);
    assert!(matches!((DOT.value(), LINE.value()), (Shape::Dot, Shape::Line(3))));

    #[set]
    struct Hook(fn() -> u8, #[default(5)] u8);
    #[symbol(Hook)]
    fn six() -> u8 {
        6
    }
    assert_eq!((SIX.0(), SIX.1, Shape::count()), (6, 5, 2));
}

mod elsewhere {
    #[symbel_sets::set]
    pub(super) struct Room;
}

#[test]
fn sets_of_one_name_stay_apart() {
    use elsewhere::Room as Renamed;
    #[symbol]
    static ONLY: Renamed = Renamed;
    assert_eq!(names::<elsewhere::Room>(), ["ONLY"]);
}

#[test]
fn collisions_show_both_places() {
    #[set]
    struct Item;
    #[symbol(name = "sword")]
    static SWORD: Item = Item;
    #[symbol(name = "blade", was = "sword")]
    static BLADE: Item = Item;
    let symbols = [("sword", BLADE.info().place), ("sword", SWORD.info().place)];
    let collision = Error::Collision { set: "Item", symbols };
    assert_eq!(Item::check(), Err(collision.clone()));
    assert_eq!(Item::from_name("sword"), Err(collision));
    assert_eq!(Item::from_name("blade"), Ok(&BLADE));
    assert_eq!(BLADE.info().place.line - SWORD.info().place.line, 2);
}

#[test]
fn names_that_hash_alike_are_a_collision() {
    #[set]
    struct Item;
    #[symbol(name = "8yn0iYCKYHlIj4-BwPqk")]
    static A: Item = Item;
    #[symbol(name = "GReLUrM4wMqfg9yzV3KQ")]
    static B: Item = Item;
    assert_eq!(A.key(), B.key());
    assert!(Item::check().unwrap_err().to_string().ends_with("have the same key; rename one"));
}
