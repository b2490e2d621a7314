//! Mutations of code. Most keep the kinds right, so that they get past the verifier.

use symbel::bytecode::library::Shape;
use symbel::bytecode::{
    Exit, Function, Import, ImportId, Instr, Kind, Layouts, Module, Native, Op, Operand, Provider,
    Reg, SiteId, Type, TypeId,
};

use crate::random::Random;

pub fn mutate(module: &mut Module, random: &mut Random) -> Option<()> {
    // Each block is as likely as any other.
    let blocks =
        module.functions.iter().enumerate().flat_map(|(index, function)| {
            (0..function.blocks.len()).map(move |block| (index, block))
        });
    let (index, block) = random.among(blocks)?;
    if random.one_in(8) {
        return call_library(module, index, block, random);
    }
    let (strings, types) = (module.strings.len(), module.types.len());
    let function = &mut module.functions[index];
    let mut code = function.blocks[block].clone();
    match random.below(12) {
        0 => random.rearrange(&mut code.instrs)?,
        1 => {
            let copy = random.among(function.instrs())?.clone();
            code.instrs.insert(random.below(code.instrs.len() + 1), copy);
        }
        2..=4 => {
            let arg = random.among(
                code.instrs
                    .iter_mut()
                    .flat_map(|instr| &mut instr.args)
                    .chain(code.exit.args_mut()),
            )?;
            let kind = arg
                .reg()
                .map_or(arg.constant_kind(), |reg| function.registers.get(reg.index()).copied());
            *arg = operand(
                function,
                kind.or_else(|| random.pick(&function.registers).copied())?,
                strings,
                random,
            )?;
        }
        5 => {
            let result =
                random.among(code.instrs.iter_mut().flat_map(|instr| &mut instr.results))?;
            *result = register(function, *function.registers.get(result.index())?, random)?;
        }
        6 | 7 => {
            let instr = random.pick_mut(&mut code.instrs)?;
            let (old, mut immediates) = (instr.op.info(), instr.op.immediates());
            let row =
                random.among(Op::TABLE.iter().filter(|row| {
                    row.results == old.results && row.args.len() == old.args.len()
                }))?;
            immediates.resize(row.immediates.len(), 0);
            instr.op = (row.build)(&immediates)?;
        }
        8 => {
            let instr = random.among(
                code.instrs.iter_mut().filter(|instr| !instr.op.info().immediates.is_empty()),
            )?;
            let mut immediates = instr.op.immediates();
            let value = random.pick_mut(&mut immediates)?;
            *value = if random.one_in(4) {
                random.integer() as u32
            } else {
                random.id(*value as usize + 3)
            };
            instr.op = (instr.op.info().build)(&immediates)?;
        }
        9 => *random.pick_mut(code.exit.targets_mut())? = random.id(function.blocks.len()),
        10 => {
            let value = operand(function, Kind::Int, strings, random)?;
            let mut targets = code.exit.targets().to_vec();
            targets.extend(
                (0..=random.below(3))
                    .map(|_| random.id::<symbel::bytecode::BlockId>(function.blocks.len())),
            );
            code.exit = match (random.below(4), &targets[..]) {
                (0, _) => Exit::Return(
                    function
                        .results
                        .iter()
                        .map(|&kind| operand(function, kind, strings, random))
                        .collect::<Option<_>>()?,
                ),
                (1, _) => Exit::Unreachable,
                (2, &[yes, no]) => Exit::Branch(value, [yes, no]),
                _ => Exit::Switch(value, targets),
            };
        }
        _ => {
            let kind = random.pick_mut(&mut function.registers)?;
            let others = [
                kind.or_null(),
                Kind::Int,
                Kind::Float,
                Kind::Vec3,
                Kind::Ref(random.id(types)),
                Kind::Nullable(random.id(types)),
            ];
            *kind = *random.pick(&others)?;
        }
    }
    function.blocks[block] = code;
    Some(())
}

fn register(function: &Function, kind: Kind, random: &mut Random) -> Option<Reg> {
    let suits = |&index: &usize| function.registers[index].or_null() == kind.or_null();
    random.among((0..function.registers.len()).filter(suits)).map(Reg::new)
}

fn operand(
    function: &Function,
    kind: Kind,
    strings: usize,
    random: &mut Random,
) -> Option<Operand> {
    let constant = match kind {
        Kind::Int => Some(Operand::Int(random.integer())),
        Kind::Float => Some(Operand::float(random.float())),
        Kind::STRING => Some(Operand::String(random.id(strings))),
        Kind::Nullable(_) => Some(Operand::Null),
        _ => None,
    };
    let register = register(function, kind, random).map(Operand::Reg);
    if random.one_in(3) { register.or(constant) } else { constant.or(register) }
}

/// Calls any library function, the internal ones too, at any types and with any arguments.
fn call_library(
    module: &mut Module,
    function: usize,
    block: usize,
    random: &mut Random,
) -> Option<()> {
    let native = if random.one_in(4) { Native::Print } else { *random.pick(Native::ALL)? };
    let mut variables = [0; 2].map(|_| TypeId::new(random.below(module.types.len())));
    match random.pick(&module.types)? {
        Type::Array(t) | Type::Graph(t) => variables[0] = *t,
        Type::Map(t, v) => variables = [*t, *v],
        _ => {}
    }
    let row = native.info();
    let params: Vec<_> =
        row.params.iter().map(|param| instance(module, &param.shape, variables)).collect();
    let results: Vec<_> =
        row.results.iter().map(|shape| instance(module, shape, variables)).collect();
    let mut layouts = Layouts::default();
    layouts.extend(&module.types).ok()?;
    if params.iter().chain(&results).any(|ty| ty.index() >= module.types.len()) {
        return None;
    }

    let code = &mut module.functions[function];
    let args = layouts
        .leaves(&params)
        .map(|kind| operand(code, kind, module.strings.len(), random))
        .collect::<Option<Vec<_>>>()?;
    let mut result = |kind| register(code, kind, random).unwrap_or_else(|| code.add_register(kind));
    let written: Vec<_> = layouts.leaves(&results).map(&mut result).collect();
    let op = Op::CallImport { import: ImportId::new(module.imports.len()) };
    let instrs = &mut code.blocks[block].instrs;
    instrs.insert(random.below(instrs.len() + 1), Instr::new(op, &written, &args, SiteId(0)));
    module.imports.push(Import { provider: Provider::Library(native), params, results });
    Some(())
}

fn instance(module: &mut Module, shape: &Shape, variables @ [t, v]: [TypeId; 2]) -> TypeId {
    let ty = match shape {
        Shape::Is(ty) => return *ty,
        Shape::T | Shape::Action => return t,
        Shape::V => return v,
        Shape::Array(item) => Type::Array(instance(module, item, variables)),
        Shape::Optional(content) => Type::Optional(instance(module, content, variables)),
        Shape::Map => Type::Map(t, v),
        Shape::Graph => Type::Graph(t),
    };
    if !module.types.contains(&ty) {
        module.types.push(ty.clone());
    }
    TypeId::new(module.types.iter().position(|other| *other == ty).expect("it was just added"))
}
