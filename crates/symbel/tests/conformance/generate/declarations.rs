//! The top level of a generated program: types, globals, functions, states and `main`.

use super::{Function, Generator, Permits, Ty, Variable};

/// Generic helpers that every program has.
const COMMON: &str = "
interface Actor { int act(int by); }
T item<T>(T[] items, int index, T otherwise) { return items.len == 0 ? otherwise : items[mod(index, items.len)]; }
class Box<T> { T held; T swap(T other) { var old = held; held = other; return old; } }
int unwind(int n, fn(int) -> int step) { return n <= 0 ? 0 : step(n) + unwind(n - 1, step) * 3; }
graph<int> new_graph() { graph<int> made; made.connect(0, #a, 1); return made; }
frame Scene { int rounds; string log() { return string(rounds); } }
";

fn list(variables: &[Variable], each: impl Fn(&Variable) -> String, separator: &str) -> String {
    variables.iter().map(each).collect::<Vec<_>>().join(separator)
}

fn typed(variables: &[Variable], separator: &str) -> String {
    list(variables, |variable| format!("{} {}", variable.ty, variable.name), separator)
}

impl Generator {
    pub(super) fn declare_program(&mut self) {
        self.source += COMMON;
        self.symbols = self.pick(&[2, 5, 70]);
        let lanes = self.rng.usize(2..=4);
        let plain = [
            Ty::Int,
            Ty::Float,
            Ty::Bool,
            Ty::String,
            Ty::Word,
            Ty::Vector(lanes),
            Ty::Kind,
            Ty::Flags,
            Ty::Text,
            Ty::Graph,
        ];
        self.types.push(Ty::Int.array());
        plain.into_iter().for_each(|ty| self.add_type(ty));
        for _ in 0..2 {
            self.declare_struct();
            self.declare_enum();
            self.declare_class();
        }
        self.add_type(Ty::Actor);
        self.add_type(Ty::Function);
        for (index, ty) in self.types.iter().enumerate() {
            self.source += &format!("{ty} as{index}({ty} value) {{ return value; }}\n");
        }
        self.declare_set();
        for _ in 0..self.rng.usize(3..8) {
            let ty = self.any_type();
            let (value, global) = (self.expression(&ty, 2), self.variable(ty, true));
            self.source += &format!("{} {} = {value};\n", global.ty, global.name);
            self.scope.push(global);
        }
        for _ in 0..self.rng.usize(2..7) {
            self.declare_function();
        }
        self.declare_jobs();
    }

    fn variables(&mut self, most: usize, test: impl Fn(&Ty) -> bool) -> Vec<Variable> {
        let variable = |_| {
            let ty = Some(self.any_type()).filter(&test).unwrap_or(Ty::Int);
            self.variable(ty, true)
        };
        (0..most).map(variable).collect()
    }

    /// A block that ends by returning `result`.
    fn body(&mut self, params: &[Variable], result: &Ty, permits: Permits) -> String {
        self.within(params, Permits { result: Some(result.clone()), ..permits }, |this| {
            let statements = this.statements(2);
            format!("{{\n{statements}return {};\n}}\n", this.expression(result, 2))
        })
    }

    /// A method `int act(int by)`. It calls nothing, so that it cannot recurse.
    fn act(&mut self, fields: &[Variable], capture: bool) -> String {
        let by = self.variable(Ty::Int, true);
        let body = self.body(
            &[fields, std::slice::from_ref(&by)].concat(),
            &Ty::Int,
            Permits { capture, ..Permits::default() },
        );
        format!("int act(int {}) {body}", by.name)
    }

    fn declare_struct(&mut self) {
        let (index, count) = (self.structs.len(), self.rng.usize(1..4));
        // The first is a key of maps.
        let fields = self.variables(count, |ty| {
            index > 0 || matches!(ty, Ty::Bool | Ty::String | Ty::Word | Ty::Kind)
        });
        let act = self.act(&fields, false);
        self.source += &format!("struct S{index} {{ {}; {act} }}\n", typed(&fields, "; "));
        self.structs.push(fields);
        self.add_type(Ty::Struct(index));
    }

    fn declare_enum(&mut self) {
        let index = self.enums.len();
        let mut variants: Vec<_> =
            (0..self.rng.usize(2..5)).map(|count| self.variables(count, |_| true)).collect();
        if self.rng.bool() {
            variants
                .push(vec![self.variable(Ty::Enum(index), false), self.variable(Ty::Int, false)]);
        }
        let spell = |(tag, fields): (usize, &Vec<Variable>)| match tag {
            0 => "V0".to_owned(),
            _ => format!("V{tag}({})", typed(fields, ", ")),
        };
        self.source += &format!(
            "enum E{index} {{ {} }}\n",
            variants.iter().enumerate().map(spell).collect::<Vec<_>>().join(", ")
        );
        self.enums.push(variants);
        self.add_type(Ty::Enum(index));
    }

    fn declare_class(&mut self) {
        let (index, count) = (self.classes.len(), self.rng.usize(1..4));
        let mut fields = self.variables(count, |_| true);
        let act = self.act(&fields, true);
        fields.push(self.variable(Ty::Class(index).optional(), true));
        self.source += &format!("class C{index} : Actor {{ {}; {act} }}\n", typed(&fields, "; "));
        self.classes.push(fields);
        self.types.push(Ty::Class(index).optional());
        self.add_type(Ty::Class(index));
    }

    fn declare_set(&mut self) {
        self.source += "set Kind { int weight = 3; var int uses; int act(int by) { uses += by; return weight; } }\n";
        for index in 0..self.symbols {
            let own = if index < 2 {
                format!("weight = {index}; {}", self.act(&self.fields(&Ty::Kind), true))
            } else {
                String::new()
            };
            self.source += &format!("symbol Kind K{index} {{ {own} }}\n");
        }
    }

    fn declare_function(&mut self) {
        let (count, result, is_task) = (self.rng.usize(..4), self.any_type(), self.one_in(3));
        let (name, params) = (self.name("f"), self.variables(count, |_| true));
        let body = self.body(
            &params,
            &result,
            Permits { suspend: is_task, capture: true, call: true, ..Permits::default() },
        );
        self.source += &format!(
            "{}{result} {name}({}) {body}",
            if is_task { "task " } else { "" },
            typed(&params, ", ")
        );
        self.functions.push(Function {
            name,
            params: params.into_iter().map(|param| param.ty).collect(),
            result,
            is_task,
        });
    }

    fn declare_jobs(&mut self) {
        let permits = Permits { suspend: true, capture: true, call: true, ..Permits::default() };
        let block = |this: &mut Self| this.within(&[], permits.clone(), |this| this.statements(3));
        for index in 0..3 {
            let body = block(self);
            self.source += &format!("task scene{index}() {{\n{body}}}\n");
        }
        let (outer, inner, after) = (block(self), block(self), self.pick(&["", " then Last"]));
        self.source += &format!(
            "state Outer {{\n{outer}push Inner(Scene{{}}){after};\n{}}}\n",
            if after.is_empty() { "next Last;\n" } else { "" }
        );
        self.source += &format!(
            "state Inner in Scene {{\n{inner}rounds++;\nif (rounds < 2) stay;\npop;\n}}\n"
        );
        let globals = list(&self.scope, |global| format!("out {}, end;", global.name), "\n");
        self.source += &format!("state Last {{\n{globals}\npop;\n}}\n");
        let meddle = self.pick(&[
            "",
            "b.cancel();",
            "if (!a.done) push Last on a;",
            "restore(before);",
            "out c.trace(), end;",
        ]);
        self.source += &format!(
            "task main() {{\nvar before = snapshot();\njob a = spawn scene0();\njob b = spawn scene1();\njob c = spawn Outer;\n\
             yield;\nyield;\n{meddle}\nout join(a), join(b), join(c), join(spawn scene2()), end;\n{globals}\n}}\n"
        );
    }
}
