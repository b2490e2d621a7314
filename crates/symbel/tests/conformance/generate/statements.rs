//! Statements. A jump always stands under an `if`, so that what follows it can be reached.

use super::{Generator, Permits, Ty, Variable, forms, list};

impl Generator {
    /// Some statements, whose variables stay in scope. The last shows those, or else another.
    pub(super) fn statements(&mut self, depth: usize) -> String {
        let outer = self.scope.len();
        let mut code: String =
            (0..self.rng.usize(1..3 + depth)).map(|_| self.statement(depth)).collect();
        let mut shown = self.scope[outer..].to_vec();
        if shown.is_empty() || depth > 0 {
            shown.extend(self.place(0));
        }
        // A call in each round would hide what a loop leaves alone.
        let is_quiet = self.is_dense && self.permits.leave_loop;
        if !shown.is_empty() && !is_quiet {
            code += &format!("out {}, end;\n", list(&shown, |shown| shown.name.clone(), ", "));
        }
        code
    }

    pub(super) fn block_with(
        &mut self,
        added: &[Variable],
        permits: Permits,
        depth: usize,
    ) -> String {
        format!("{{\n{}}}", self.within(added, permits, |this| this.statements(depth)))
    }

    pub(super) fn block(&mut self, added: &[Variable], depth: usize) -> String {
        self.block_with(added, self.permits.clone(), depth)
    }

    pub(super) fn loop_body(&mut self, added: &[Variable], depth: usize) -> String {
        let mut body =
            self.block_with(added, Permits { leave_loop: true, ..self.permits.clone() }, depth);
        // A loop that waits has several ways in, and a call that collects needs its roots.
        for (form, is_wanted) in [
            ("\nout grow(@n);", self.one_in(4)),
            ("\nif (@b) yield;", self.permits.suspend && self.rng.bool()),
        ] {
            if is_wanted {
                let at = if self.rng.bool() { 1 } else { body.len() - 1 };
                body.insert_str(at, &self.fill(form, "", &Ty::Int, 1));
            }
        }
        body
    }

    pub(super) fn statement(&mut self, depth: usize) -> String {
        let found = match self.rng.usize(..if depth == 0 { 18 } else { 29 }) {
            0..4 => self.assignment(),
            5 | 6 if self.is_dense => self.assignment(),
            7 | 12 | 15 | 18 | 21 if self.is_dense => self
                .int_in_memory(|_| true)
                .and_then(|place| self.any_of(forms::PROBES, &place, &Ty::Int, 0)),
            4..8 => (0..4).find_map(|_| self.change()),
            8 | 9 => self.call(None, 1).map(|call| call + ";"),
            10 => self.jump(),
            11..14 if self.permits.suspend => self.without_subject(forms::SUSPENSIONS),
            11 if self.is_reckless => self.without_subject(forms::RISKS),
            12 | 14 => self.without_subject(forms::STATEMENTS),
            18..21 => Some(self.branch(depth - 1)),
            21..25 => Some(self.repetition(depth - 1)),
            25 | 26 => Some(self.selection(depth - 1)),
            27 => self.without_subject(forms::COMPOUNDS),
            28 => {
                let Permits { capture, call, .. } = self.permits;
                let permits = Permits { capture, call, ..Permits::default() };
                Some(format!("defer {}", self.block_with(&[], permits, 0)))
            }
            _ => None,
        };
        found.unwrap_or_else(|| {
            let ty = self.any_type();
            self.declaration(ty)
        }) + "\n"
    }

    fn without_subject(&mut self, forms: &[&str]) -> Option<String> {
        let element = self.any_type();
        let depth = self.rng.usize(1..3);
        self.any_of(forms, "", &element.array(), depth)
    }

    pub(super) fn declaration(&mut self, ty: Ty) -> String {
        let mut declared = self.variable(ty.clone(), true);
        let name = &declared.name;
        let code = match self.rng.usize(..8) {
            0 if ty.has_zero() && !self.is_dense => format!("{ty} {name};"),
            1 | 2 => format!("var {name} = {};", self.expression(&ty, 2)),
            3 if ty.is_simple() => {
                declared.assignable = false;
                format!("const {name} = {};", self.expression(&ty, 2))
            }
            _ => format!("{ty} {name} = {};", self.initial_value(&ty, 2)),
        };
        self.scope.push(declared);
        code
    }

    fn assignment(&mut self) -> Option<String> {
        let Variable { name, ty, .. } = self.place(1).filter(|place| place.assignable)?;
        let forms = if self.one_in(4) { &[] } else { forms::assignments(&ty) };
        self.any_of(forms, &name, &ty, 2)
            .or_else(|| Some(format!("{name} = {};", self.expression(&ty, 2))))
    }

    /// A field or an element that can be assigned, and whose spelling passes `test`.
    fn int_in_memory(&mut self, test: impl Fn(&str) -> bool) -> Option<String> {
        let fits = |Variable { name, ty, assignable }: &Variable| {
            *ty == Ty::Int && *assignable && name.contains(['.', '[']) && test(name)
        };
        (0..30).find_map(|_| self.place(0).filter(fits)).map(|place| place.name)
    }

    /// A statement that may change the `int` at `probed`, most often by another path.
    pub(super) fn disturbance(&mut self, probed: &str) -> String {
        let call = match self.rng.usize(..6) {
            0 => self.call(None, 0),
            1 if self.permits.call => {
                let actor = self.expression(&Ty::Actor, 0);
                Some(format!("{actor}.act(1)"))
            }
            _ => None,
        };
        call.unwrap_or_else(|| {
            let ending = &probed[probed.rfind(['.', ']']).unwrap_or(0)..];
            let place = self.int_in_memory(|name| name.ends_with(ending));
            self.fill("@@ += @i | 1", place.as_deref().unwrap_or(probed), &Ty::Int, 0)
        }) + ";"
    }

    /// A call that uses or changes a container or an object.
    fn change(&mut self) -> Option<String> {
        let Variable { name, ty, .. } = self.place(1)?;
        let forms = match (&ty, forms::uses(&ty)) {
            (Ty::Array(_), _) if self.is_dense => forms::DENSE_ARRAY_USES,
            (Ty::Array(_), own) if own.is_empty() || self.rng.bool() => forms::ARRAY_USES,
            (_, own) => own,
        };
        self.any_of(forms, &name, &ty, 1)
    }

    fn jump(&mut self) -> Option<String> {
        let jump = if self.permits.leave_loop && !self.one_in(4) {
            self.pick(&["break;", "continue;"]).to_owned()
        } else {
            self.exit()?
        };
        Some(format!("if ({}) {jump}", self.expression(&Ty::Bool, 2)))
    }

    /// A `return` or a transition.
    pub(super) fn exit(&mut self) -> Option<String> {
        let form = self.rng.choice(&self.permits.exits)?.clone();
        Some(self.fill(&form, "", &self.permits.result.clone().unwrap_or_default().array(), 1))
    }

    fn branch(&mut self, depth: usize) -> String {
        let (head, bound) = if self.one_in(3) {
            let optional = self.any_type().optional();
            let bound = self.variable(optional.element().clone(), false);
            (format!("var {} = {}", bound.name, self.expression(&optional, 2)), vec![bound])
        } else {
            (self.expression(&Ty::Bool, 2), Vec::new())
        };
        let then = format!("if ({head}) {}", self.block(&bound, depth));
        if self.rng.bool() { format!("{then} else {}", self.block(&[], depth)) } else { then }
    }

    pub(super) fn repetition(&mut self, depth: usize) -> String {
        let mut bound = vec![self.variable(Ty::Int, false)];
        let counter = bound[0].name.clone();
        let collection = (0..4).find_map(|_| {
            self.place(0).filter(|place| matches!(place.ty, Ty::Array(_) | Ty::Map(..) | Ty::Flags))
        });
        let head = match (collection.map(|place| (place.name, place.ty)), self.rng.usize(..8)) {
            (Some((name, Ty::Array(item))), choice @ (0 | 1)) => {
                bound[0] = Variable { name: counter.clone(), ty: *item, assignable: choice == 0 };
                format!("for ({} {counter} in {name})", ["ref", "var"][choice])
            }
            (Some((name, Ty::Array(item))), 2) => {
                let element = format!("{name}[{counter}]");
                bound.push(Variable { name: element, ty: *item, assignable: true });
                format!("for (var {counter} in 0..{name}.len)")
            }
            (Some((name, ty @ (Ty::Array(_) | Ty::Map(..)))), 0..5) => {
                if let Ty::Map(key, _) = &ty {
                    bound[0].ty = (**key).clone();
                }
                bound.push(self.variable(ty.element().clone(), false));
                format!("for (var {counter}, {} in {name})", bound[1].name)
            }
            (Some((name, _)), 0..5) => {
                bound[0].ty = Ty::Kind;
                format!("for (var {counter} in {name})")
            }
            (_, 0 | 5) => {
                format!(
                    "for (int {counter} = {}; {counter} > 0; {counter} -= 2)",
                    self.rng.usize(..9)
                )
            }
            (_, 1 | 2 | 6) => format!("for (var {counter} in 0..{})", self.pick(&[2, 3, 4, 12])),
            _ => format!("for (var {counter} in -2..{} % 5)", self.expression(&Ty::Int, 1)),
        };
        format!("{head} {}", self.loop_body(&bound, depth))
    }

    fn selection(&mut self, depth: usize) -> String {
        let ty = Some(self.any_type()).filter(Ty::is_comparable).unwrap_or_default();
        let subject = self.expression(&ty, 1) + if ty == Ty::Int { " % 9" } else { "" };
        let mut cases: Vec<(String, Vec<Variable>)> = match ty {
            Ty::Enum(index) => {
                (0..self.enums[index].len()).map(|tag| self.pattern(index, tag)).collect()
            }
            Ty::Int if !self.one_in(4) => ["0", "1, -1", "2..5", "5", "7, 100"]
                .map(|case| (case.to_owned(), Vec::new()))
                .into(),
            _ => (0..2)
                .map(|_| (format!("item([{0}], 0, {0})", self.expression(&ty, 0)), Vec::new()))
                .collect(),
        };
        match ty {
            Ty::String => cases.insert(0, (r#""", "a""#.to_owned(), Vec::new())),
            Ty::Word => cases.insert(0, ("#a, #in".to_owned(), Vec::new())),
            Ty::Kind => cases.insert(0, ("Kind.K0".to_owned(), Vec::new())),
            _ => {}
        }
        cases.truncate(self.rng.usize(1..6));
        // Only one case is large.
        let mut depth = Some(depth);
        let case = |(case, bound): &(String, Vec<Variable>)| match depth.take() {
            Some(depth) => format!("{case}: {}\n", self.block(bound, depth)),
            None => {
                let statement = self.within(bound, self.permits.clone(), |this| this.statement(0));
                format!("{case}: {{ {statement} }}\n")
            }
        };
        let cases = list(&cases, case, "");
        let otherwise =
            if self.rng.bool() { self.fill(" else out @i;", "", &ty, 1) } else { String::new() };
        format!("select ({subject}) {{\n{cases}}}{otherwise}")
    }

    /// A pattern for a variant, and the variables that it binds.
    pub(super) fn pattern(&mut self, index: usize, tag: usize) -> (String, Vec<Variable>) {
        let (fields, mut bound) = (self.enums[index][tag].clone(), Vec::new());
        let bind = |field: &Variable| {
            if self.one_in(4) {
                return "_".to_owned();
            }
            bound.push(self.variable(field.ty.clone(), false));
            format!("var {}", bound[bound.len() - 1].name)
        };
        let parts =
            if tag == 0 { String::new() } else { format!("({})", list(&fields, bind, ", ")) };
        (format!("E{index}.V{tag}{parts}"), bound)
    }
}
