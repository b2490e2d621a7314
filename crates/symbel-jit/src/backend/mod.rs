//! Compiles units in batches, and owns the machine code.
//!
//! Calls within a batch are direct. Each batch carries its own copy of the stubs that it needs, so it
//! can lie anywhere in memory.

pub mod convention;
pub mod emitter;
mod link;
pub mod stubs;
pub mod targets;

use std::io;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self, ExternalName};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CodegenError, FinalizedRelocTarget};
use foldhash::{HashMap, HashSet};
use memmap2::Mmap;
use symbel_bytecode::Module;
use symbel_bytecode::analysis::{Effects, freezable_types};
use symbel_vm::Program;
use symbel_vm::abi::Mode;

use self::convention::{Prototype, Symbol, Unit};
use self::link::{Batch, Piece, Reference};
use self::targets::Targets;
use crate::Unsupported;
use crate::runtime::UNCHECKED_FRAME;
use crate::translate::{self, Surroundings};

const SETTINGS: [(&str, &str); 8] = [
    // The bytecode is optimised already. Cranelift's optimiser would place each pure instruction anew,
    // and sinks some into the loops that they were hoisted from.
    ("opt_level", "none"),
    ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
    ("enable_pinned_reg", "true"),
    ("enable_multi_ret_implicit_sret", "true"),
    // Tail calls need them.
    ("preserve_frame_pointers", "true"),
    ("unwind_info", "false"),
    // Windows commits a stack page by page.
    ("enable_probestack", "true"),
    ("probestack_strategy", "inline"),
];

/// Describes this machine to Cranelift.
pub fn host_isa() -> Result<OwnedTargetIsa, Unsupported> {
    #[cfg(target_arch = "x86_64")]
    let is_known = std::arch::is_x86_feature_detected!("sse4.1");
    #[cfg(not(target_arch = "x86_64"))]
    let is_known = cfg!(all(target_arch = "aarch64", target_endian = "little"));
    if !is_known || usize::BITS != 64 {
        return Err(Unsupported::Processor);
    }
    Batch::default().link().map_err(Unsupported::Memory)?;
    let mut flags = settings::builder();
    for (name, value) in SETTINGS {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let isa = cranelift_native::builder().map_err(|_| Unsupported::Processor)?;
    isa.finish(settings::Flags::new(flags)).map_err(|_| Unsupported::Processor)
}

/// The compiler of one program.
pub struct Backend {
    isa: OwnedTargetIsa,
    perf_map: bool,
    effects: Effects,
    freezable: Vec<bool>,
    /// By [`Mode`].
    targets: [Option<Targets>; 2],
    stubs: HashMap<Symbol, Piece>,
    code: Vec<Mmap>,
}

impl Backend {
    /// A compiler for `module`.
    pub fn new(isa: OwnedTargetIsa, module: &Module, perf_map: bool) -> Backend {
        Backend {
            isa,
            perf_map,
            effects: Effects::new(module),
            freezable: freezable_types(module),
            targets: [None, None],
            stubs: HashMap::default(),
            code: Vec::new(),
        }
    }

    /// Compiles `units`, and gives the address of the entry of each that is not too large.
    /// The code lives as long as this does.
    pub fn compile(
        &mut self,
        program: &Program,
        mode: Mode,
        units: &[Unit],
    ) -> io::Result<Vec<(Unit, *const ())>> {
        let module = program.module();
        let mut generator =
            Generator { isa: &self.isa, context: cranelift_codegen::Context::new() };
        let targets = self.targets[mode as usize].get_or_insert_with(|| Targets::new(program));
        let whole = units.iter().filter(|unit| unit.header.is_none());
        let batched: HashSet<_> = whole.map(|unit| unit.function).collect();
        let surroundings = Surroundings {
            program,
            mode,
            effects: &self.effects,
            freezable: &self.freezable,
            targets,
            batched: &batched,
        };

        let mut batch = Batch::default();
        for &unit in units {
            generator.add_unit(&mut batch, &surroundings, unit);
        }
        let mut next = 0;
        while let Some(needs) = batch.needs(next) {
            for symbol in needs {
                if batch.contains(&symbol) {
                    continue;
                }
                let stub = self
                    .stubs
                    .get(&symbol)
                    .cloned()
                    .or_else(|| generator.stub(module, mode, &symbol));
                let stub = stub.ok_or_else(|| io::Error::other("a stub is too large"))?;
                if stub.references.is_empty() {
                    self.stubs.entry(symbol.clone()).or_insert_with(|| stub.clone());
                }
                batch.add(symbol, stub);
            }
            next += 1;
        }

        let memory = batch.link()?;
        if self.perf_map {
            // Code without names still runs.
            let _ = batch.write_perf_map(&memory, |symbol| describe(module, symbol));
        }
        let address = |symbol| batch.address(&memory, &symbol);
        targets.fill(
            &batched.iter().filter_map(|&id| Some((id, address(Symbol::Callee(id))?))).collect(),
        );
        let entries =
            units.iter().filter_map(|&unit| Some((unit, address(Symbol::Entry(unit))?))).collect();
        self.code.push(memory);
        Ok(entries)
    }
}

/// Runs Cranelift, with buffers that last for one batch.
struct Generator<'a> {
    isa: &'a OwnedTargetIsa,
    context: cranelift_codegen::Context,
}

impl Generator<'_> {
    fn add_unit(
        &mut self,
        batch: &mut Batch,
        surroundings: &Surroundings,
        unit: Unit,
    ) -> Option<()> {
        let host = self.isa.default_call_conv();
        self.context.clear();
        let translated = translate::translate(&mut self.context.func, host, surroundings, unit)?;
        let body = self.assemble(&translated.symbols)?;
        let is_small = body.frame <= UNCHECKED_FRAME;
        let checked_frame = (translated.calls_scripts || !is_small).then_some(body.frame);
        let entry = self.write(|function, host| {
            stubs::entry(function, host, unit, &translated, checked_frame)
        })?;
        batch.add(Symbol::Body(unit), body);
        batch.add(Symbol::Entry(unit), entry);
        if is_small && unit.header.is_none() {
            batch.alias(Symbol::Callee(unit.function), &Symbol::Body(unit));
        }
        Some(())
    }

    fn stub(&mut self, module: &Module, mode: Mode, symbol: &Symbol) -> Option<Piece> {
        self.write(|function, host| match symbol {
            Symbol::SlowPath => stubs::slow_path(function, host),
            Symbol::Bridge(prototype) => stubs::bridge(function, host, prototype),
            &Symbol::Callee(id) => stubs::detour(
                function,
                host,
                id,
                &Prototype::of(mode, &module.functions[id.index()]),
            ),
            Symbol::Body(_) | Symbol::Entry(_) => {
                unreachable!("a body and its entry are added together")
            }
        })
    }

    fn write(
        &mut self,
        write: impl FnOnce(&mut ir::Function, CallConv) -> Vec<Symbol>,
    ) -> Option<Piece> {
        self.context.clear();
        let symbols = write(&mut self.context.func, self.isa.default_call_conv());
        self.assemble(&symbols)
    }

    /// Turns the function that was just written into machine code, unless it passes a limit of Cranelift's.
    fn assemble(&mut self, symbols: &[Symbol]) -> Option<Piece> {
        if let Err(error) = self.context.compile(&**self.isa, &mut ControlPlane::default()) {
            let is_limit =
                matches!(error.inner, CodegenError::ImplLimitExceeded | CodegenError::CodeTooLarge);
            debug_assert!(is_limit, "{error:?}");
            return None;
        }
        let buffer = self.context.take_compiled_code()?.buffer;
        let names = self.context.func.params.user_named_funcs();
        let references = buffer.relocs().iter().map(|reloc| {
            let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = reloc.target else {
                return None;
            };
            let target = symbols[names[name].index as usize].clone();
            Some(Reference {
                offset: reloc.offset as usize,
                kind: reloc.kind,
                target,
                addend: reloc.addend,
            })
        });
        Some(Piece {
            references: references.collect::<Option<_>>()?,
            frame: buffer.frame_layout()?.frame_to_fp_offset,
            bytes: buffer.data().to_vec(),
        })
    }
}

fn describe(module: &Module, symbol: &Symbol) -> String {
    let name = |unit: Unit| {
        let name = &module.functions[unit.function.index()].name;
        unit.header.map_or_else(|| name.clone(), |header| format!("{name} from block {}", header.0))
    };
    match *symbol {
        Symbol::Body(unit) => name(unit),
        Symbol::Entry(unit) => format!("{} (entry)", name(unit)),
        Symbol::Callee(function) => format!("{} (detour)", name(function.into())),
        Symbol::Bridge(_) => "(bridge)".to_owned(),
        Symbol::SlowPath => "(slow path)".to_owned(),
    }
}
