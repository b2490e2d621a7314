//! Statements. A jump always stands under an `if`, so that what follows it can be reached.

use super::{Generator, Permits, Ty, Variable};

impl Generator {
    /// Some statements, whose variables stay in scope.
    pub(super) fn statements(&mut self, depth: usize) -> String {
        (0..self.rng.usize(1..3 + depth * 2)).map(|_| self.statement(depth)).collect()
    }

    fn block(&mut self, added: &[Variable], permits: Permits, depth: usize) -> String {
        format!("{{\n{}}}", self.within(added, permits, |this| this.statements(depth)))
    }

    fn plain_block(&mut self, added: &[Variable], depth: usize) -> String {
        self.block(added, self.permits.clone(), depth)
    }

    pub(super) fn statement(&mut self, depth: usize) -> String {
        let found = match self.rng.usize(..if depth == 0 { 14 } else { 22 }) {
            0..4 => self.assignment(),
            4..7 => self.change(),
            7 => self.call(None, 1).map(|call| format!("out {call}, end;")),
            8 => self.jump(),
            9 if self.permits.suspend => {
                Some(self.pick(&["yield;", "yield;", "wait(0.03);"]).to_owned())
            }
            10 | 11 => self.place(1).map(|place| format!("out {}, end;", place.name)),
            14..17 => self.branch(depth - 1),
            17..20 => self.repetition(depth - 1),
            20 => self.selection(depth - 1),
            21 => {
                let Permits { capture, call, .. } = self.permits;
                Some(format!(
                    "defer {}",
                    self.block(&[], Permits { capture, call, ..Permits::default() }, 0)
                ))
            }
            _ => None,
        };
        found.unwrap_or_else(|| self.declaration()) + "\n"
    }

    fn declaration(&mut self) -> String {
        let ty = self.any_type();
        let (value, local) = (self.expression(&ty, 3), self.variable(ty, true));
        self.scope.push(local.clone());
        format!("{} {} = {value};", local.ty, local.name)
    }

    fn assignment(&mut self) -> Option<String> {
        let Variable { name, ty, .. } = self.place(1).filter(|place| place.assignable)?;
        let operator = match ty {
            Ty::Int => self.pick(&["=", "+=", "-=", "*=", "^="]),
            Ty::Float | Ty::Vector(_) => self.pick(&["=", "+=", "*="]),
            Ty::String => self.pick(&["=", "+="]),
            _ => "=",
        };
        Some(format!("{name} {operator} {};", self.expression(&ty, 2)))
    }

    /// A call that changes a container or an object.
    fn change(&mut self) -> Option<String> {
        let is_plain =
            |ty: &Ty| matches!(ty, Ty::Int | Ty::Float | Ty::Bool | Ty::String | Ty::Word);
        let Variable { name, ty, assignable } =
            (0..4).find_map(|_| self.place(1).filter(|place| !is_plain(&place.ty)))?;
        Some(match (&ty, self.rng.usize(..8)) {
            (Ty::Array(item), 0..3) => {
                format!("if ({name}.len < 9) {name}.push({});", self.expression(item, 2))
            }
            (Ty::Array(_), 3) => format!(
                "if ({name}.len > 0) {name}.{};",
                self.pick(&["pop()", "swap_remove(0)", "remove_at(0)"])
            ),
            (Ty::Array(_), 4) => format!("{name}.{}();", self.pick(&["reverse", "shuffle"])),
            (Ty::Array(item), 5) => {
                format!("{name}.retain({});", self.closure(&[(**item).clone()], &Ty::Bool, 1))
            }
            (Ty::Array(item), 6) => format!(
                "{name}.sort({});",
                self.closure(&[(**item).clone(), (**item).clone()], &Ty::Bool, 1)
            ),
            (Ty::Array(item), _) => {
                format!("if ({name}.len > 1) {name}[1] = {};", self.expression(item, 2))
            }
            (Ty::Map(key, value), 0..6) => format!(
                "if ({name}.len < 9) {name}[{}] = {};",
                self.expression(key, 1),
                self.expression(value, 2)
            ),
            (Ty::Map(key, _), _) => format!("{name}.remove({});", self.expression(key, 1)),
            (Ty::Text, choice) => {
                name + &self.fill(
                    [".append({i});", ".insert(0, {s});", ".replace(\"a\", \"bb\");"][choice % 3],
                    1,
                )
            }
            (Ty::Graph, choice) => {
                name + &self.fill(
                    [".connect({n}, {w}, {n}, {n});", ".set_open({n}, {w}, {b});"][choice % 2],
                    1,
                )
            }
            (Ty::Flags, choice) if assignable => {
                name + &self.fill([".add({k});", ".remove({k});"][choice % 2], 1)
            }
            (Ty::Struct(_), _) if assignable => {
                format!("out {name}.act({});", self.expression(&Ty::Int, 1))
            }
            _ => return None,
        })
    }

    fn jump(&mut self) -> Option<String> {
        let jump = match self.permits.result.clone() {
            _ if self.permits.leave_loop && !self.one_in(4) => {
                self.pick(&["break;", "continue;"]).to_owned()
            }
            result => format!("return {};", self.expression(&result?, 1)),
        };
        Some(format!("if ({}) {jump}", self.expression(&Ty::Bool, 2)))
    }

    fn branch(&mut self, depth: usize) -> Option<String> {
        let (head, bound) = if self.one_in(3) {
            let content = self.type_where(|ty| !matches!(ty, Ty::Optional(_)))?;
            let (value, bound) =
                (self.expression(&content.optional(), 2), self.variable(content, false));
            (format!("var {} = {value}", bound.name), vec![bound])
        } else {
            (self.expression(&Ty::Bool, 2), Vec::new())
        };
        let then = self.plain_block(&bound, depth);
        let otherwise = if self.rng.bool() {
            format!(" else {}", self.plain_block(&[], depth))
        } else {
            String::new()
        };
        Some(format!("if ({head}) {then}{otherwise}"))
    }

    fn repetition(&mut self, depth: usize) -> Option<String> {
        let mut bound = vec![self.variable(Ty::Int, false)];
        let counter = bound[0].name.clone();
        let collection = (0..4).find_map(|_| {
            self.place(0).filter(|place| matches!(place.ty, Ty::Array(_) | Ty::Map(..) | Ty::Flags))
        });
        let head = match (collection.map(|place| (place.name, place.ty)), self.rng.usize(..7)) {
            (Some((name, Ty::Array(item))), 0) => {
                bound[0] = Variable { name: counter.clone(), ty: *item, assignable: true };
                format!("for (ref {counter} in {name})")
            }
            (Some((name, Ty::Array(item))), 1) => {
                bound.push(Variable {
                    name: format!("{name}[{counter}]"),
                    ty: *item,
                    assignable: true,
                });
                format!("for (var {counter} in 0..{name}.len)")
            }
            (Some((name, Ty::Array(item))), 2 | 3) => {
                bound.push(self.variable(*item, false));
                format!("for (var {counter}, {} in {name})", bound[1].name)
            }
            (Some((name, Ty::Map(key, value))), 0..4) => {
                bound[0].ty = *key;
                bound.push(self.variable(*value, false));
                format!("for (var {counter}, {} in {name})", bound[1].name)
            }
            (Some((name, _)), 0..4) => {
                bound[0].ty = Ty::Kind;
                format!("for (var {counter} in {name})")
            }
            (_, 4) => format!(
                "for (int {counter} = {}; {counter} > 0; {counter} -= 2)",
                self.rng.usize(..9)
            ),
            (_, 5) => format!("for (var {counter} in 0..{})", self.pick(&[2, 3, 12])),
            _ => format!("for (var {counter} in -1..{} % 5)", self.expression(&Ty::Int, 1)),
        };
        Some(format!(
            "{head} {}",
            self.block(&bound, Permits { leave_loop: true, ..self.permits.clone() }, depth)
        ))
    }

    fn selection(&mut self, depth: usize) -> Option<String> {
        let ty =
            self.type_where(|ty| matches!(ty, Ty::Int | Ty::String | Ty::Kind | Ty::Enum(_)))?;
        let subject = if ty == Ty::Int { self.fill("{i} % 9", 2) } else { self.expression(&ty, 2) };
        let mut cases: Vec<(String, Vec<Variable>)> = Vec::new();
        if let Ty::Enum(index) = ty {
            for (tag, fields) in self.enums[index].clone().into_iter().enumerate() {
                let bound: Vec<_> =
                    fields.into_iter().map(|field| self.variable(field.ty, false)).collect();
                let names: Vec<_> =
                    bound.iter().map(|field| format!("var {}", field.name)).collect();
                cases.push((
                    if tag == 0 {
                        format!("{ty}.V0")
                    } else {
                        format!("{ty}.V{tag}({})", names.join(", "))
                    },
                    bound,
                ));
            }
        } else {
            let constants: &[&str] = match ty {
                Ty::Int => &["0", "1, -1", "2..5", "5", "7"],
                Ty::String => &[r#""""#, r#""a""#],
                _ => &["Kind.K0", "Kind.K1"],
            };
            cases.extend(constants.iter().map(|&case| (case.to_owned(), Vec::new())));
        }
        cases.truncate(self.rng.usize(2..7));
        let cases: String = cases
            .iter()
            .map(|(case, bound)| format!("{case}: {}\n", self.plain_block(bound, depth.min(1))))
            .collect();
        Some(format!("select ({subject}) {{\n{cases}}} else {}", self.plain_block(&[], 0)))
    }
}
