//! The methods of graphs against plain lists of exits, and their use of memory and fuel.

use std::collections::BTreeMap;

use proptest::prelude::*;
use symbel_bytecode::{FuncId, Native, Type, TypeId};
use symbel_vm::{ErrorKind, Fuel, Limits, Root, Scope, Stress, Vm};

use crate::support::*;

const WORD: TypeId = TypeId::WORD;

/// A VM with one graph, whose keys are numbers in strings, so that the collector must trace them.
struct Subject {
    vm: Vm,
    graph: Root,
    functions: Vec<(Native, FuncId)>,
}

#[derive(Clone, Copy)]
enum Arg {
    Key(u64),
    Raw(u64),
}

use Arg::{Key, Raw};

impl Subject {
    fn new(stress: Stress) -> Subject {
        let mut builder = Builder::default();
        let [graph, keys, words] =
            [Type::Graph(STRING), Type::Array(STRING), Type::Array(WORD)].map(|ty| builder.ty(ty));
        let [flag, key, route, ways, cost] =
            [BOOL, STRING, keys, words, TypeId::FLOAT].map(|ty| builder.ty(Type::Optional(ty)));
        let rows: [(Native, &[TypeId], &[TypeId]); _] = [
            (Native::GraphNew, &[], &[graph]),
            (Native::GraphConnect, &[graph, STRING, WORD, STRING, TypeId::FLOAT], &[]),
            (Native::GraphDisconnect, &[graph, STRING, WORD], &[]),
            (Native::GraphSetOpen, &[graph, STRING, WORD, BOOL], &[]),
            (Native::GraphIsOpen, &[graph, STRING, WORD], &[flag]),
            (Native::GraphGo, &[graph, STRING, WORD], &[key]),
            (Native::GraphExits, &[graph, STRING], &[words]),
            (Native::GraphRoute, &[graph, STRING, STRING], &[route]),
            (Native::GraphDirections, &[graph, STRING, STRING], &[ways]),
            (Native::GraphDistance, &[graph, STRING, STRING], &[cost]),
        ];
        let functions = rows.map(|row| (row.0, builder.native(row.0, row.1, row.2))).to_vec();
        let (mut vm, mut state) = (builder.vm(stress), ());
        let mut scope = vm.scope(&mut state);
        let graph = call(&mut scope, functions[0].1, &[])[0];
        let graph = scope.root(graph).unwrap();
        drop(scope);
        Subject { vm, graph, functions }
    }

    fn run<R>(
        &mut self,
        native: Native,
        args: &[Arg],
        read: impl FnOnce(&mut Scope<'_, ()>, &[u64]) -> R,
    ) -> Result<R, ErrorKind> {
        let function = self.functions.iter().find(|known| known.0 == native).unwrap().1;
        let mut state = ();
        let mut scope = self.vm.scope(&mut state);
        let mut slots = vec![scope.local(&self.graph).unwrap()];
        for &arg in args {
            slots.push(match arg {
                Key(key) => scope.new_string(&key.to_string()).map_err(|error| error.kind())?,
                Raw(word) => word,
            });
        }
        scope.call(function, &mut slots).map_err(|error| error.kind())?;
        Ok(read(&mut scope, &slots))
    }

    fn change(&mut self, native: Native, args: &[Arg]) {
        self.run(native, args, |_, _| ()).unwrap();
    }

    fn connect(&mut self, from: u64, way: u64, to: u64, cost: f64) -> Result<(), ErrorKind> {
        let args = [Key(from), Raw(way), Key(to), Raw(cost.to_bits())];
        self.run(Native::GraphConnect, &args, |_, _| ())
    }

    fn distance(&mut self, from: u64, to: u64) -> Result<Option<f64>, ErrorKind> {
        self.run(Native::GraphDistance, &[Key(from), Key(to)], |_, slots| {
            (slots[0] == 1).then_some(f64::from_bits(slots[1]))
        })
    }

    fn ways(&mut self, native: Native, args: &[Arg]) -> Option<Vec<u64>> {
        let read = |scope: &mut Scope<'_, ()>, slots: &[u64]| {
            let len = scope.array_len(Some(slots[0]).filter(|&array| array != 0)?).unwrap();
            let mut ways = vec![0; len];
            for (index, way) in ways.chunks_mut(1).enumerate() {
                scope.array_get(slots[0], index, way).unwrap();
            }
            Some(ways)
        };
        self.run(native, args, read).unwrap()
    }

    fn route(&mut self, from: u64, to: u64) -> Option<Vec<u64>> {
        let places = self.run(Native::GraphRoute, &[Key(from), Key(to)], |scope, slots| {
            (slots[0] != 0).then(|| strings(scope, slots[0]))
        });
        Some(places.unwrap()?.iter().map(|place| place.parse().unwrap()).collect())
    }
}

#[derive(Clone, Copy, Debug)]
struct Exit {
    way: u64,
    to: u64,
    cost: f64,
    open: bool,
}

type Model = BTreeMap<u64, Vec<Exit>>;

/// By Bellman and Ford.
fn cheapest(model: &Model, from: u64) -> BTreeMap<u64, f64> {
    let (mut costs, mut changed) = (BTreeMap::from([(from, 0.0)]), true);
    while std::mem::take(&mut changed) {
        for (place, exits) in model {
            for exit in exits.iter().filter(|exit| exit.open) {
                let Some(cost) = costs.get(place).map(|cost| cost + exit.cost) else { break };
                if costs.get(&exit.to).is_none_or(|&known| cost < known) {
                    costs.insert(exit.to, cost);
                    changed = true;
                }
            }
        }
    }
    costs
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn methods_agree_with_lists_of_exits(
        (places, names) in prop::sample::select(vec![(3, 120), (12, 5), (150, 2)]),
        steps in prop::collection::vec((0..10, any::<[u64; 3]>(), 0..4usize), 0..600),
        stress in prop::sample::select(&STRESSES[..]),
    ) {
        let (mut subject, mut model, count) = (Subject::new(stress), Model::new(), steps.len());
        for (step, (kind, [from, way, to], cost)) in steps.into_iter().enumerate() {
            let (from, way, to) = (from % places, way % names, to % places);
            let exits = model.entry(from).or_default();
            // The middle of a run mostly removes exits, and takes those that are there.
            let prunes = 3 * step / count == 1 && kind > 0;
            let way = exits.get(cost).filter(|_| prunes).map_or(way, |exit| exit.way);
            let found = exits.iter().position(|exit| exit.way == way);
            if prunes || kind == 9 {
                subject.change(Native::GraphDisconnect, &[Key(from), Raw(way)]);
                found.map(|index| exits.remove(index));
            } else if kind < 8 {
                let exit = Exit { way, to, cost: [0.0, 1.0, 1.0, 2.5][cost], open: true };
                subject.connect(from, way, to, exit.cost).unwrap();
                match found.filter(|_| way != 0) {
                    Some(index) => exits[index] = exit,
                    None => exits.push(exit),
                }
            } else {
                subject.change(Native::GraphSetOpen, &[Key(from), Raw(way), Raw(to % 2)]);
                found.inspect(|&index| exits[index].open = to % 2 == 1);
            }

            let open = exits.iter().filter(|exit| exit.open).map(|exit| exit.way).collect();
            prop_assert_eq!(subject.ways(Native::GraphExits, &[Key(from)]), Some(open));
            let (exit, args) = (exits.iter().find(|exit| exit.way == way), [Key(from), Raw(way)]);
            let is_open = subject.run(Native::GraphIsOpen, &args, |_, slots| slots[0] + slots[1]);
            prop_assert_eq!(is_open, Ok(exit.map_or(0, |exit| 1 + u64::from(exit.open))));
            let next = subject.run(Native::GraphGo, &args, |scope, slots| {
                (slots[0] != 0).then(|| scope.string(slots[0]).unwrap().parse().unwrap())
            });
            prop_assert_eq!(next, Ok(exit.filter(|exit| exit.open).map(|exit| exit.to)));
            if step % 16 == 0 {
                let cost = cheapest(&model, from).get(&to).copied();
                prop_assert_eq!(subject.distance(from, to), Ok(cost));
            }
        }

        // A copy that has met its places in another order, and none of the history, ties alike.
        let mut copy = Subject::new(Stress::Off);
        for (&from, exits) in model.iter().rev() {
            for exit in exits.iter().filter(|exit| exit.open) {
                copy.connect(from, exit.way, exit.to, exit.cost).unwrap();
            }
        }
        let costs = cheapest(&model, 0);
        for to in 0..places {
            let route = subject.route(0, to);
            let ways = subject.ways(Native::GraphDirections, &[Key(0), Key(to)]);
            prop_assert_eq!(&route, &copy.route(0, to));
            prop_assert_eq!(&ways, &copy.ways(Native::GraphDirections, &[Key(0), Key(to)]));
            let cost = route.zip(ways).map(|(route, ways)| {
                assert_eq!((route[0], route[ways.len()], route.len()), (0, to, ways.len() + 1));
                let cost = |(pair, way): (&[u64], u64)| {
                    let exits = model[&pair[0]].iter();
                    let taken = exits.filter(|exit| exit.open && (exit.way, exit.to) == (way, pair[1]));
                    taken.map(|exit| exit.cost).fold(f64::INFINITY, f64::min)
                };
                route.windows(2).zip(ways).map(cost).sum::<f64>()
            });
            prop_assert_eq!(cost, costs.get(&to).copied());
        }
    }
}

#[test]
fn a_route_pays_for_what_it_visits_and_may_be_stopped() {
    let mut subject = Subject::new(Stress::Off);
    (0..20_000).try_for_each(|place| subject.connect(place, 1, place + 1, 1.0)).unwrap();
    subject.vm.set_limits(Limits { fuel: Fuel::PerCall(20), ..Limits::default() });
    assert_eq!(subject.distance(0, 20_000), Err(ErrorKind::Fuel));
    assert_eq!(subject.distance(100, 105), Ok(Some(5.0)));
    subject.vm.set_limits(Limits::default());
    subject.vm.interrupt_handle().interrupt();
    assert_eq!(subject.distance(0, 20_000), Err(ErrorKind::Interrupt));
    assert_eq!(subject.distance(0, 20_000), Ok(Some(20_000.0)));
}

#[test]
fn a_graph_at_the_memory_cap_stays_whole() {
    for cap in (1..12).map(|step| 200_000 + step * 37_000) {
        let mut subject = Subject::new(Stress::Off);
        subject.vm.set_limits(Limits { memory: Some(cap), ..Limits::default() });
        let last = (1..).find(|&place| subject.connect(0, place, place, 1.0).is_err()).unwrap();
        let _ = subject.distance(0, last - 1);
        assert!(subject.vm.memory_used() <= cap);
        subject.vm.set_limits(Limits::default());
        assert_eq!(subject.ways(Native::GraphExits, &[Key(0)]), Some((1..last).collect()));
        assert_eq!(subject.distance(0, last - 1), Ok(Some(1.0)));
        assert_eq!(subject.distance(0, last), Ok(None));
    }
}

#[test]
fn places_without_exits_are_let_go() {
    let mut subject = Subject::new(Stress::Off);
    subject.vm.set_limits(Limits { memory: Some(400_000), ..Limits::default() });
    for place in 0..20_000 {
        subject.connect(place + 10, 1, place + 11, 1.0).unwrap();
        subject.change(Native::GraphDisconnect, &[Key(place), Raw(1)]);
    }
    assert_eq!(subject.route(20_007, 20_010), Some(vec![20_007, 20_008, 20_009, 20_010]));
}
