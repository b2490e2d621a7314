//! Every operation on numbers and vectors gives what the interpreter gives, on the edges of its domain.

use symbel_bytecode::{Effect, FuncId, Kind, Module, Op, OpInfo, Operand, Reg, Slot};
use symbel_jit::Policy;

use crate::support::{Writer, call, is_native, load, module, vm};

const INTS: [i64; 19] = [
    i64::MIN,
    i64::MIN + 1,
    -(1 << 32),
    -64,
    -7,
    -2,
    -1,
    0,
    1,
    2,
    3,
    7,
    63,
    64,
    96,
    (1 << 31) - 1,
    1 << 62,
    i64::MAX - 1,
    i64::MAX,
];

const FLOATS: [f64; 19] = [
    f64::NEG_INFINITY,
    i64::MIN as f64,
    (i64::MIN as f64).next_down(),
    -2.5,
    -1.0,
    -0.5,
    -0.0,
    0.0,
    5e-324,
    0.1,
    0.5f64.next_down(),
    0.5,
    1.5,
    4_503_599_627_370_497.0,
    (i64::MAX as f64).next_down(),
    i64::MAX as f64,
    1e300,
    f64::INFINITY,
    f64::NAN,
];

/// The rows of the table whose operands and results are all among `slots`.
fn rows(slots: &[Slot]) -> impl Iterator<Item = (&'static OpInfo, Op)> {
    let fits = |info: &&OpInfo| {
        let mut used = info.args.iter().map(|(_, slot)| slot).chain(info.results);
        matches!(info.effect, Effect::Pure | Effect::Fails)
            && info.results.len() == 1
            && used.all(|slot| slots.contains(slot))
    };
    let lanes = |info: &'static OpInfo| {
        (0..4)
            .map(move |lane| vec![lane; info.immediates.len()])
            .take(1 + 3 * info.immediates.len())
    };
    Op::TABLE
        .iter()
        .filter(fits)
        .flat_map(move |info| lanes(info).map(move |raw| (info, (info.build)(&raw).unwrap())))
}

fn scalar_kind(slot: Slot) -> Kind {
    if slot == Slot::Int { Kind::Int } else { Kind::Float }
}

fn edges(kind: Kind) -> Vec<u64> {
    if kind == Kind::Int {
        INTS.map(i64::cast_unsigned).into()
    } else {
        FLOATS.map(f64::to_bits).into()
    }
}

/// Calls each function with each of the `inputs`, on both engines.
fn compare(module: &Module, inputs: &[Vec<u64>]) {
    let [interpreted, native] = [None, Some(Policy::Eager)].map(|policy| load(module, policy));
    let mut vms = [vm(&interpreted), vm(&native)];
    for (index, function) in module.functions.iter().enumerate() {
        let id = FuncId::new(index);
        // Processors do not agree on the bits of a NaN.
        let canonical = |word: u64| match function.results[0] {
            Kind::Float if f64::from_bits(word).is_nan() => f64::NAN.to_bits(),
            _ => word,
        };
        for input in inputs {
            let [expected, got] = vms.each_mut().map(|vm| {
                call(vm, id, input).map(|slots| {
                    slots[..function.results.len()]
                        .iter()
                        .copied()
                        .map(canonical)
                        .collect::<Vec<_>>()
                })
            });
            assert_eq!(got, expected, "on {input:x?}:\n{}", module.listing(id));
        }
        assert!(is_native(&native, id));
    }
}

fn pairs(kind: Kind) -> Vec<Vec<u64>> {
    edges(kind).iter().flat_map(|&a| edges(kind).into_iter().map(move |b| vec![a, b])).collect()
}

#[test]
fn scalars_in_registers_and_as_constants() {
    for (info, op) in rows(&[Slot::Int, Slot::Float]) {
        let (kind, result) = (scalar_kind(info.args[0].1), scalar_kind(info.results[0]));
        let constant = |bits: u64| {
            if kind == Kind::Int {
                Operand::Int(bits as i64)
            } else {
                Operand::float(f64::from_bits(bits))
            }
        };
        let (a, b) = (Reg(0).into(), Reg(1).into());
        let mut forms = vec![[a, b], [a, a]];
        forms.extend(
            edges(kind)
                .into_iter()
                .map(constant)
                .flat_map(|constant| [[constant, b], [a, constant]]),
        );

        let mut module = module();
        for form in forms {
            let mut code = Writer::new(&[kind; 2], &[result]);
            let value = code.value(op, result, &form[..info.args.len()]);
            code.finish(&mut module, &[value.into()]);
        }
        compare(&module, &pairs(kind));
    }
}

/// Known ranges choose other instructions, and decide the comparisons that follow.
#[test]
fn integers_of_known_range() {
    let bounds =
        [(0, i64::MAX), (1, 63), (-7, 7), (i64::MIN, -1), (7, 7), (64, 64), (i64::MAX, i64::MAX)];
    for (info, op) in rows(&[Slot::Int]) {
        let mut module = module();
        for (first, second) in
            bounds[..4].iter().flat_map(|&first| bounds.map(|second| (first, second)))
        {
            let mut code = Writer::new(&[Kind::Int; 2], &[Kind::Int; 7]);
            let args = [(Reg(0), first), (Reg(1), second)].map(|(reg, (lo, hi))| {
                let raised = code.int(Op::Max, &[reg.into(), Operand::Int(lo)]);
                code.int(Op::Min, &[raised, Operand::Int(hi)])
            });
            let value = code.int(op, &args[..info.args.len()]);
            let probes = [
                Operand::Int(0),
                Operand::Int(1),
                Operand::Int(7),
                Operand::Int(63),
                args[0],
                args[1],
            ];
            let mut results = vec![value];
            results.extend(probes.map(|probe| code.int(Op::Lt, &[value, probe])));
            code.finish(&mut module, &results);
        }
        compare(&module, &pairs(Kind::Int));
    }
}

#[test]
fn vectors() {
    let inputs: Vec<Vec<u64>> = (1..=3)
        .flat_map(|step| {
            (0..FLOATS.len()).map(move |first| {
                (0..8).map(|n| FLOATS[(first + n * step) % FLOATS.len()].to_bits()).collect()
            })
        })
        .collect();
    let equal_but_for_one =
        (0..8).map(|odd| (0..8).map(|n| if n == odd { 2.0 } else { 1.5f64 }.to_bits()).collect());
    let inputs: Vec<_> = inputs.into_iter().chain(equal_but_for_one).collect();

    let mut module = module();
    for kind in [Kind::Vec2, Kind::Vec3, Kind::Vec4] {
        let lanes = kind.lanes().unwrap();
        for (info, op) in rows(&[Slot::Vector, Slot::Lanes, Slot::Float, Slot::Int])
            .filter(|(info, _)| info.mnemonic.starts_with('v'))
        {
            if op.immediates().iter().any(|&lane| lane as usize >= lanes) {
                continue;
            }
            let mut code = Writer::new(&[Kind::Float; 8], &[]);
            let mut args = Vec::new();
            for (first, (_, slot)) in (0..).step_by(4).zip(info.args) {
                let floats: Vec<Operand> =
                    (first..).take(lanes).map(|index| Reg(index).into()).collect();
                match slot {
                    Slot::Vector => args.push(code.value(Op::VNew, kind, &floats).into()),
                    Slot::Lanes => args.extend(floats),
                    _ => args.push(floats[0]),
                }
            }
            let results: Vec<Reg> = if info.results[0] == Slot::Vector {
                let vector = code.value(op, kind, &args).into();
                (0..lanes as u32)
                    .map(|lane| code.value(Op::VLane { lane }, Kind::Float, &[vector]))
                    .collect()
            } else {
                vec![code.value(op, scalar_kind(info.results[0]), &args)]
            };
            code.function.results =
                results.iter().map(|reg| code.function.registers[reg.index()]).collect();
            code.finish(&mut module, &results.into_iter().map(Operand::from).collect::<Vec<_>>());
        }
    }
    compare(&module, &inputs);
}
