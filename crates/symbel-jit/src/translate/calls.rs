//! Calls of script functions and of imports.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use symbel_bytecode::{Kind, Op, Type, TypeId};
use symbel_vm::abi::offset;

use super::Translator;
use super::library::Site;
use super::memory::Memory;
use crate::backend::convention::{CALLEE, Prototype, Symbol};
use crate::backend::emitter::Values;
use crate::backend::targets::Rows;

impl Translator<'_> {
    pub(super) fn call_script(&mut self, op: Op, args: &[Value], held: &[Value]) -> Values {
        let around = self.around;
        let (prototype, rows, row) = match op {
            Op::Call { function } => {
                let prototype =
                    Prototype::of(around.mode, &self.module.functions[function.index()]);
                (prototype, around.targets.of_functions(), self.int(function.0.into()))
            }
            Op::CallMethod { ty, method } => {
                let Type::Interface(interface) = &self.module.types[ty.index()] else {
                    unreachable!("the call is verified")
                };
                let declared = &interface.methods[method as usize];
                let prototype =
                    self.prototype_of(Some(Kind::Ref(ty)), &declared.params, &declared.results);
                (
                    prototype,
                    around.targets.of_method(around.program, ty, method),
                    self.type_id(args[0]),
                )
            }
            Op::CallTable { table } => {
                let declared = &self.module.tables[table.index()];
                let prototype =
                    self.prototype_of(Some(Kind::Int), &declared.params, &declared.results);
                (
                    prototype,
                    around.targets.of_table(table),
                    self.check_symbol(declared.set, args[0]),
                )
            }
            _ => unreachable!("it is no call of a script function"),
        };
        self.before_call(op, held);

        let mut passed = Values::from_slice(&[self.depth]);
        passed.extend(self.fuel().map(|fuel| self.value(fuel)));
        passed.extend_from_slice(args);
        let returned = match op {
            Op::Call { function } if around.batched.contains(&function) => {
                self.code.call(Symbol::Callee(function), prototype.signature(), &passed)
            }
            _ => {
                let body = self.find_body(rows, row, &prototype);
                self.code.call_address(body, prototype.signature(), &passed)
            }
        };
        self.check(returned[0]);
        self.fuel().into_iter().for_each(|fuel| self.define(fuel, returned[1]));
        returned[prototype.prefix()..].into()
    }

    /// The code in a row of the table of targets, or the bridge if there is none yet.
    fn find_body(&mut self, rows: Rows, row: Value, prototype: &Prototype) -> Value {
        let load = |this: &mut Self, ty: cranelift_codegen::ir::Type, first: Value| {
            let distance = this.code.times(row, i64::from(ty.bytes()));
            let address = this.code.ins().iadd(first, distance);
            this.code.load(ty, address, 0)
        };
        let (bodies, functions) =
            (self.code.address(rows.bodies), self.code.address(rows.functions));
        let body = load(self, I64, bodies);
        let is_compiled = self.test(IntCC::NotEqual, body, 0);
        let bridge = |this: &mut Self| {
            let function = load(this, I32, functions);
            let function = this.code.ins().uextend(I64, function);
            this.code.set(&[(CALLEE, function)]);
            Some(this.code.symbol_address(Symbol::Bridge(prototype.clone())))
        };
        self.unless(is_compiled, |_| Some(body), bridge).expect("both paths give a value")
    }

    pub(super) fn call_import(&mut self, site: Site) -> Values {
        let op = Op::CallImport { import: site.import };
        self.before_call(op, site.held);
        if self.around.effects.of(op).anything {
            self.code.set(&[(offset::DEPTH, self.depth)]);
        }
        self.through_slots(site, |this, function, operands| {
            let status = this.with_fuel(|this| this.code.call_vm(function, operands));
            this.check(status);
        })
    }

    /// Calls an import that only reads, from a cold path that should cost the others no register.
    pub(super) fn call_rarely(&mut self, site: Site) -> Values {
        self.through_slots(site, |this, function, operands| {
            this.with_fuel(|this| this.slow_call(function, operands));
            this.check_slow_status();
        })
    }

    /// Has `call` call the import's code with the operands that follow the context.
    fn through_slots(&mut self, site: Site, call: fn(&mut Self, *const (), &[Value])) -> Values {
        let declared = &self.module.imports[site.import.index()];
        let prototype = self.prototype_of(None, &declared.params, &declared.results);
        let slots = self.code.frame_area(&mut self.slots, prototype.slot_bytes());
        self.code.store_leaves(&prototype.params, site.args, slots, 0);
        let binding = self.around.program.binding(site.import);
        let address = self.code.address(binding);
        call(self, binding.call as *const (), &[slots, address]);
        self.code.load_leaves(&prototype.results, slots, 0)
    }

    fn before_call(&mut self, op: Op, held: &[Value]) {
        if self.around.effects.may_collect(op) {
            self.show_roots(held);
        }
        // Loading again is no dearer than keeping a value across the call.
        self.memory = Memory::default();
    }

    fn prototype_of(
        &self,
        receiver: Option<Kind>,
        params: &[TypeId],
        results: &[TypeId],
    ) -> Prototype {
        let layouts = self.module.layouts();
        Prototype::new(
            self.around.mode,
            receiver.into_iter().chain(layouts.leaves(params)),
            layouts.leaves(results),
        )
    }
}
