//! The top level of a generated program: types, globals, functions and what the host calls.

use super::{Function, Generator, Permits, Ty, Variable, list, typed};

impl Generator {
    pub(super) fn declare_program(&mut self) {
        self.size = match self.rng.usize(..100) {
            0..65 => 1,
            65..98 => 2,
            _ => 6,
        };
        // The scheduler is as much code as several small programs.
        self.has_jobs = self.one_in(3);
        self.is_dense = self.one_in(4);
        let is_reckless = self.one_in(6);
        self.declare_types();
        for _ in 0..self.rng.usize(3..=3 + 2 * self.size) {
            let ty = self.any_type();
            let global = self.declaration(ty);
            self.declarations.push(global);
        }
        if self.one_in(8) {
            let (name, value) = (self.name("FIXED"), self.expression(&Ty::Int.array(), 1));
            self.declarations.push(format!("const int[] {name} = {value};"));
            self.scope.push(Variable {
                name: name + ".copy()",
                ty: Ty::Int.array(),
                assignable: false,
            });
        }
        self.is_reckless = is_reckless;
        for _ in 0..self.rng.usize(self.size - 1..=self.size + 1) {
            self.declare_function();
        }

        let globals = list(&self.scope, |global| format!("out {}, end;", global.name), "\n");
        self.declarations.push(format!("step_report() {{\n{globals}\n}}"));
        if self.has_jobs {
            self.declare_jobs();
        }
        for _ in usize::from(self.has_jobs)..self.size {
            let body = self.main_block(false);
            let name = self.name("step");
            self.declarations.push(format!("{name}() {body}"));
        }
        if self.one_in(20) {
            let body = self.block_with(&[], Permits::of_function(false), 0);
            self.declarations.push(format!("test \"it runs\" {body}"));
        }
        self.declare_set();
    }

    fn declare_types(&mut self) {
        self.symbols = if self.one_in(20) { 70 } else { self.rng.usize(2..5) };
        self.lanes = self.rng.usize(2..=4);
        self.node = self.pick(&[Ty::Int, Ty::Int, Ty::Word, Ty::String, Ty::Kind]);
        self.states.push("Idle".to_owned());
        self.add_type(Ty::Int);
        if self.is_dense {
            self.add_type(Ty::Int.array());
            self.declare_class();
            self.pick(&[Self::declare_struct, Self::declare_class])(self);
            self.add_type(Ty::Actor);
            // One object is known by three names.
            let names = [Ty::Class(0), Ty::Class(0), Ty::Actor].map(|ty| self.variable(ty, true));
            let value = self.literal(&Ty::Class(0), 1);
            let [first, second, actor] = names.each_ref().map(|global| &global.name);
            self.declarations.push(format!(
                "C0 {first} = {value}, {second} = {first}; Actor {actor} = {first};"
            ));
            self.scope.extend(names);
            self.add_some(&[Ty::Function, Ty::Kind, Ty::Float], 4);
            return;
        }
        let (vector, graph) = (Ty::Vector(self.lanes), Ty::Graph(Box::new(self.node.clone())));
        self.add_some(&[Ty::Float, Ty::Float, Ty::Bool, Ty::String, Ty::String, Ty::Word], 6);
        self.add_some(&[vector, Ty::Kind, Ty::Flags, Ty::Text, graph, Ty::Int.array()], 6);
        if self.has_jobs {
            self.add_some(&[Ty::Job, Ty::Job, Ty::State], 3);
        }
        for _ in 0..self.rng.usize(self.size / 2..=self.size + 1) {
            self.pick(&[Self::declare_struct, Self::declare_enum, Self::declare_class])(self);
        }
        // These come last, so that structs and enums can be compared.
        self.add_some(&[Ty::Function, Ty::Function, Ty::Snapshot], 12);
        if !self.classes.is_empty() {
            self.add_some(&[Ty::Actor], 2);
        }
        if self.has_jobs {
            self.add_some(&[Ty::Task], 5);
        }
        self.focus = match self.rng.usize(..8) {
            0 => Ty::Float,
            1 => self.pick(&[Ty::String, Ty::Vector(self.lanes)]),
            2..4 => {
                let own = self.type_where(Ty::is_key).unwrap_or_default();
                let key = self.pick(&[Ty::Int, Ty::String, Ty::Word, own.clone(), own]);
                Ty::Map(Box::new(key), Box::new(self.any_type()))
            }
            _ => self.pick(&self.types.clone()),
        };
    }

    /// A small program gets one in `rarity` of `types`, and a larger one more.
    fn add_some(&mut self, types: &[Ty], rarity: usize) {
        for ty in types {
            if self.rng.usize(..rarity) < self.size {
                self.add_type(ty.clone());
            }
        }
    }

    /// The body of a step or of a job's task, which calls what else would not run.
    pub(super) fn main_block(&mut self, is_task: bool) -> String {
        self.within(&[], Permits::of_function(is_task).returning(None), |this| {
            let types = if this.is_dense {
                [Ty::Class(0), Ty::Class(0)]
            } else {
                [(); 2].map(|()| this.any_type())
            };
            let locals = list(&types, |ty| this.declaration(ty.clone()) + "\n", "");
            let call = this.call(None, 1).map_or(String::new(), |call| call + ";\n");
            let work =
                if is_task { this.repetition(1) + &this.statements(1) } else { this.statements(2) };
            format!("{{\n{locals}{call}{work}}}")
        })
    }

    /// A block that ends by returning.
    pub(super) fn body(&mut self, params: &[Variable], permits: Permits, depth: usize) -> String {
        self.within(params, permits, |this| {
            format!("{{\n{}{}\n}}", this.statements(depth), this.exit().unwrap_or_default())
        })
    }

    /// A method `int act(int by)`. It calls no function, so that it cannot recurse.
    fn act(&mut self, fields: &[Variable], capture: bool) -> String {
        let by = self.variable(Ty::Int, true);
        let mut scope = [fields, std::slice::from_ref(&by)].concat();
        if self.one_in(3) {
            scope[0].name.insert_str(0, "this.");
        }
        let permits = Permits { capture, ..Permits::default() }.returning(Some(&Ty::Int));
        let mut body = self.body(&scope, permits, usize::from(self.size > 2));
        if let Some(count) = self.find(fields, |field| field.ty == Ty::Int) {
            body.insert_str(1, &format!("{} += {};", count.name, by.name));
        }
        format!("int act(int {}) {body}", by.name)
    }

    /// Declares `fields`, some with defaults.
    pub(super) fn members(&mut self, fields: &[Variable]) -> String {
        let member = |Variable { name, ty, .. }: &Variable| match ty.is_simple() && self.one_in(3) {
            true => format!("{ty} {name} = {};", self.literal(ty, 0)),
            false => format!("{ty} {name};"),
        };
        list(fields, member, " ")
    }

    fn declare_struct(&mut self) {
        let (index, count) = (self.structs.len(), self.rng.usize(1..4));
        let is_key = index == 0;
        let fields = self.variables(count + 1, |ty| !is_key || ty.is_key());
        let (members, act) = (self.members(&fields), self.act(&fields, false));
        self.declarations.push(format!("struct S{index} {{ {members} {act} }}"));
        self.structs.push(fields);
        self.add_type(Ty::Struct(index));
    }

    fn declare_enum(&mut self) {
        let index = self.enums.len();
        let mut variants: Vec<_> = (0..self.rng.usize(2..5))
            .map(|count| self.variables(count, |ty| index > 0 || ty.is_key()))
            .collect();
        if self.rng.bool() {
            variants
                .push(vec![self.variable(Ty::Enum(index), false), self.variable(Ty::Int, false)]);
        }
        self.enums.push(variants.clone());
        let tags: Vec<_> = (0..variants.len()).collect();
        let spell = |&tag: &usize| match tag {
            0 => "V0".to_owned(),
            _ => format!("V{tag}({})", typed(&variants[tag])),
        };
        let case = |&tag: &usize| format!("{}: return {tag};", self.pattern(index, tag).0);
        let (variants, cases) = (list(&tags, spell, ", "), list(&tags, case, " "));
        self.declarations.push(format!(
            "enum E{index} {{ {variants}; int rank() {{ select (this) {{ {cases} }} }} }}"
        ));
        self.add_type(Ty::Enum(index));
    }

    fn declare_class(&mut self) {
        let (index, count) = (self.classes.len(), self.rng.usize(1..4));
        let mut fields = self.variables(count, |_| true);
        if self.is_dense {
            fields[0].ty = Ty::Int;
        }
        let act = self.act(&fields, true);
        fields.push(self.variable(Ty::Class(index).optional(), true));
        let members = self.members(&fields);
        self.declarations.push(format!("class C{index} : Actor {{ {members} {act} }}"));
        self.classes.push(fields);
        self.types.push(Ty::Class(index).optional());
        self.add_type(Ty::Class(index));
    }

    /// Declares the set `Kind`, if the program names it.
    fn declare_set(&mut self) {
        let mentions = |text| self.declarations.iter().any(|code| code.contains(text));
        if !["Kind", "Link"].into_iter().any(mentions)
            && !self.casts.iter().any(|ty| ty.to_string().contains("Kind"))
        {
            return;
        }
        let (perform, own_perform) = match mentions(".perform(") {
            true => (
                "task int perform(int n) { yield; return n + weight; }",
                "task int perform(int n) { wait(0.02); return act(n); }",
            ),
            false => ("", ""),
        };
        let mut set = format!(
            "set Kind {{ int weight = 3; var int uses; int act(int by) {{ uses += by; return weight; }} {perform} }}
            /// The first.
            symbol Kind K0 {{ weight = 0; var int calls; int act(int by) {{ calls++; return calls; }} {own_perform} }}"
        );
        for index in 1..self.symbols {
            set += &format!("\nsymbol Kind K{index} {{ }}");
        }
        self.declarations.push(set);
    }

    fn declare_function(&mut self) {
        let is_task = self.has_jobs && self.rng.bool();
        let (count, result) = (self.rng.usize(..4), (!self.one_in(5)).then(|| self.any_type()));
        let (name, params) = (self.name("f"), self.variables(count, |_| true));
        let default = params.last().filter(|last| last.ty.is_simple() && self.one_in(3));
        let default = default.map(|last| format!(" = {}", self.literal(&last.ty, 0)));
        let body = self.body(&params, Permits::of_function(is_task).returning(result.as_ref()), 1);
        self.declarations.push(format!(
            "{}{} {name}({}{}) {body}",
            if is_task { "task " } else { "" },
            result.as_ref().map_or("void".to_owned(), Ty::to_string),
            typed(&params),
            default.as_deref().unwrap_or(""),
        ));
        let params = params.into_iter().map(|param| param.ty).collect();
        self.functions.push(Function {
            name,
            params,
            has_default: default.is_some(),
            result,
            is_task,
        });
    }
}
