//! Expressions of a wanted type. Each is in parentheses or is postfix, so it fits any hole.

use super::{Function, Generator, Permits, Ty, Variable, forms, list, typed};

impl Generator {
    pub(super) fn expression(&mut self, ty: &Ty, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            let read = if self.one_in(6) { None } else { self.read(ty, 0) };
            return read.unwrap_or_else(|| self.literal(ty, 0));
        };
        let found = match self.rng.usize(..12) {
            0..2 => self.read(ty, depth),
            2..6 if self.is_dense && !self.one_in(12) => self
                .any_of(forms::dense_operations(ty), "", ty, depth)
                .or_else(|| self.read(ty, depth)),
            2..6 => {
                self.any_of(forms::operations(ty), "", ty, depth).or_else(|| self.read(ty, depth))
            }
            6..9 => (0..4).find_map(|_| self.derived(ty, depth)),
            9 => self.call(Some(ty), depth),
            10 => Some(self.choice(ty, depth)),
            _ => None,
        };
        found.unwrap_or_else(|| self.literal(ty, depth))
    }

    /// Fills one of `forms`, if it fits a subject of type `ty`.
    pub(super) fn any_of(
        &mut self,
        forms: &[&str],
        subject: &str,
        ty: &Ty,
        depth: usize,
    ) -> Option<String> {
        let form = self.rng.choice(forms)?;
        (ty.is_comparable() || !form.contains("@=")).then(|| self.fill(form, subject, ty, depth))
    }

    /// Replaces each hole of `form`, as [`forms`] lists them.
    pub(super) fn fill(&mut self, form: &str, subject: &str, ty: &Ty, depth: usize) -> String {
        // The holes of an interpolation must stay on one line.
        let depth = if form.starts_with('$') { 0 } else { depth };
        let names = [(); 3].map(|()| self.name("t"));
        let (mut filled, mut rest) = (String::new(), form);
        while let Some((before, after)) = rest.split_once('@') {
            filled += before;
            filled += &match after.as_bytes()[0] {
                b'@' => subject.to_owned(),
                digit @ b'1'..=b'3' => names[usize::from(digit - b'1')].clone(),
                b'C' => self.key_from(&names[0], ty),
                b'W' => self.disturbance(subject),
                hole => self.hole(hole, ty, depth),
            };
            rest = &after[1..];
        }
        filled + rest
    }

    fn hole(&mut self, hole: u8, subject: &Ty, depth: usize) -> String {
        let element = subject.element();
        let ty = match (hole, subject) {
            (b'i', _) => Ty::Int,
            (b'f', _) => Ty::Float,
            (b'b', _) => Ty::Bool,
            (b's', _) => Ty::String,
            (b'w', _) => Ty::Word,
            (b'v', _) => Ty::Vector(self.lanes),
            (b'k', _) => Ty::Kind,
            (b'l', _) => Ty::Flags,
            (b'j', _) => Ty::Job,
            (b'q', _) => Ty::State,
            (b'c', _) => Ty::Function,
            (b'd', _) => Ty::Task,
            (b'x', _) => self.any_type(),
            (b'T' | b'=', _) => element.clone(),
            (b'A', _) => element.array(),
            (b'O', _) => element.optional(),
            (b'K', Ty::Map(key, _)) => return self.expression(key, depth.min(1)),
            (b'p', _) if self.node != Ty::Int => return self.literal(&self.node.clone(), 0),
            (b'n' | b'p', _) => return self.rng.usize(..4).to_string(),
            (b'r', _) => return self.place(0).map_or("0".to_owned(), |place| place.name),
            (b'Y', _) => return element.to_string(),
            (b'Z', _) => return element.optional().to_string(),
            (b'P' | b'L', _) => {
                let params = vec![element.clone(); if hole == b'P' { 1 } else { 2 }];
                return self.closure(&params, &Ty::Bool, false, depth.min(1));
            }
            (b'S', _) => return self.block(&[], 0),
            (b'R', _) => return self.loop_body(&[], 0),
            _ => panic!("`@{}` is no hole", hole as char),
        };
        self.expression(&ty, depth)
    }

    /// A key of `map` that depends on `counter`, where its type allows.
    fn key_from(&mut self, counter: &str, map: &Ty) -> String {
        let Ty::Map(key, _) = map else { return counter.to_owned() };
        match **key {
            Ty::Int => format!("{counter} * 8"),
            Ty::String => format!("\"k\".repeat({counter} % 3 * 7) + string({counter})"),
            Ty::Word => format!("word(string({counter}))"),
            _ => {
                let counter = Variable { name: counter.to_owned(), ty: Ty::Int, assignable: false };
                self.within(&[counter], self.permits.clone(), |this| this.literal(key, 1))
            }
        }
    }

    /// Gives `value` exactly the type `ty`, where the context might not.
    fn exactly(&mut self, ty: &Ty, value: &str) -> String {
        if !self.casts.contains(ty) {
            self.casts.push(ty.clone());
        }
        format!("as{}({value})", self.casts.iter().take_while(|cast| *cast != ty).count())
    }

    pub(super) fn arguments(&mut self, types: &[Ty], depth: usize) -> String {
        list(types, |ty| self.expression(ty, depth), ", ")
    }

    pub(super) fn literal(&mut self, ty: &Ty, depth: usize) -> String {
        let below = depth.saturating_sub(1);
        if let Some(literal) = self.any_of(forms::literals(ty), "", ty, below) {
            return literal;
        }
        match ty {
            Ty::Kind => format!("Kind.K{}", self.rng.usize(..self.symbols)),
            Ty::State => format!("State.{}", self.pick(&self.states.clone())),
            Ty::Vector(lanes) => {
                format!("{ty}({})", self.arguments(&vec![Ty::Float; *lanes], below))
            }
            Ty::Graph(_) => format!("Box<{ty}>{{}}.held"),
            Ty::Struct(_) | Ty::Class(_) => {
                self.construction(&ty.to_string(), self.fields(ty), depth)
            }
            Ty::Enum(index) => {
                let variants = &self.enums[*index];
                // The last variant may hold the enum itself.
                let tag = self.rng.usize(..variants.len() - usize::from(depth == 0));
                let types: Vec<_> = variants[tag].iter().map(|field| field.ty.clone()).collect();
                match tag {
                    0 => format!("{ty}.V0"),
                    _ => format!("{ty}.V{tag}({})", self.arguments(&types, below)),
                }
            }
            _ => {
                let value = self.literal_in_context(ty, depth);
                self.exactly(ty, &value)
            }
        }
    }

    /// A literal that may have the type `ty` only where that is expected.
    fn literal_in_context(&mut self, ty: &Ty, depth: usize) -> String {
        let (count, below) = (self.rng.usize(..3 + depth), depth.saturating_sub(1));
        match ty {
            Ty::Flags => format!("[{}]", self.arguments(&vec![Ty::Kind; count], 0)),
            Ty::Array(_) if self.is_dense => {
                let form = self.pick(&["[@T; 4]", "[@T; 5]", "[@T, @T, @T, @T]"]);
                self.fill(form, "", ty, 0)
            }
            Ty::Array(_) if self.one_in(3) => self.fill("[@T; @n + 1]", "", ty, below),
            Ty::Array(item) => {
                format!("[{}]", self.arguments(&vec![(**item).clone(); count], below))
            }
            Ty::Map(..) => {
                self.fill(["[:]", "[@K: @T]", "[@K: @T, @K: @T,]"][count % 3], "", ty, below)
            }
            Ty::Pile(item) if depth > 0 => {
                format!("Pile.More({})", self.arguments(&[(**item).clone(), ty.clone()], below))
            }
            Ty::Pile(item) => format!("Pile.One({})", self.expression(item, 0)),
            // A class may have a field of its own optional.
            Ty::Optional(content)
                if count > 0 && (depth > 0 || !matches!(**content, Ty::Class(_))) =>
            {
                self.expression(content, below)
            }
            Ty::Optional(_) => "none".to_owned(),
            Ty::Actor => {
                let class = Ty::Class(self.rng.usize(..self.classes.len()));
                self.expression(&class, depth)
            }
            Ty::Task if count == 0 => "idle".to_owned(),
            Ty::Function if count == 0 => match self.type_where(|ty| matches!(ty, Ty::Class(_))) {
                Some(class) if self.permits.call => format!("{}.act", self.expression(&class, 0)),
                _ => "triple".to_owned(),
            },
            _ => self.closure(&[Ty::Int], &Ty::Int, *ty == Ty::Task, depth),
        }
    }

    /// Builds a struct, a class or a frame. Some fields are left to their defaults.
    pub(super) fn construction(
        &mut self,
        name: &str,
        mut fields: Vec<Variable>,
        depth: usize,
    ) -> String {
        self.rng.shuffle(&mut fields);
        let is_dense = self.is_dense;
        let is_needed = |ty: &Ty| !ty.has_zero() || (is_dense && matches!(ty, Ty::Array(_)));
        fields.retain(|field| is_needed(&field.ty) || !self.one_in(3));
        let give = |field: &Variable| match self.scope.iter().any(|near| near.name == field.name) {
            true => field.name.clone(),
            false => {
                format!("{}: {}", field.name, self.expression(&field.ty, depth.saturating_sub(1)))
            }
        };
        format!("{name}{{{}}}", list(&fields, give, ", "))
    }

    fn closure(&mut self, params: &[Ty], result: &Ty, is_task: bool, depth: usize) -> String {
        let params: Vec<_> = params.iter().map(|ty| self.variable(ty.clone(), true)).collect();
        let hidden =
            if self.permits.capture { Vec::new() } else { std::mem::take(&mut self.scope) };
        let permits = Permits { call: self.permits.call, ..Permits::of_function(is_task) };
        let closure = self.within(&params, permits.returning(Some(result)), |this| {
            if !is_task && this.rng.bool() {
                let names = list(&params, |param| param.name.clone(), ", ");
                return format!("fn({names}) => {}", this.expression(result, depth));
            }
            let first = if is_task { "yield;\n" } else { "" };
            let second = if depth > 0 { this.statement(0) } else { String::new() };
            let (task, last) = (if is_task { "task " } else { "" }, this.expression(result, depth));
            format!("{task}fn({}) -> {result} {{ {first}{second}return {last}; }}", typed(&params))
        });
        self.scope.extend(hidden);
        closure
    }

    /// A variable, or a path from one through fields and elements, and whether it can be assigned.
    pub(super) fn place(&mut self, depth: usize) -> Option<Variable> {
        // Recent variables are likelier, so that values flow from one statement to the next.
        let count = Some(self.scope.len()).filter(|&count| count > 0)?;
        let mut place = self.scope[self.rng.usize(..count).max(self.rng.usize(..count))].clone();
        while self.rng.usize(..4) < 2 + usize::from(self.is_dense) {
            let Variable { name, ty, assignable } = place.clone();
            place = match (self.rng.choice(self.fields(&ty)), &ty) {
                (Some(field), _) => {
                    let assignable = assignable || matches!(ty, Ty::Class(_) | Ty::Kind);
                    Variable { name: format!("{name}.{}", field.name), assignable, ..field }
                }
                (_, Ty::Array(item)) if self.is_dense || (self.is_reckless && self.one_in(6)) => {
                    let counter = self.find(&self.scope.clone(), |near| near.ty == Ty::Int);
                    let index = match counter.filter(|_| self.is_dense && !self.one_in(3)) {
                        Some(counter) => {
                            let form = self.pick(
                                &["@@ & 3", "@@ & 1", "mod(@@, 4)", "(@@ + @i) & 3"]
                                    [..3 + depth.min(1)],
                            );
                            self.fill(form, &counter.name, &Ty::Int, 0)
                        }
                        None => self.rng.usize(..2).to_string(),
                    };
                    Variable {
                        name: format!("{name}[{index}]"),
                        ty: (**item).clone(),
                        assignable: true,
                    }
                }
                _ => break,
            };
        }
        Some(place)
    }

    fn read(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let place = (0..12).find_map(|_| self.place(depth).filter(|place| place.ty == *ty))?;
        // An optional local may have been narrowed.
        Some(if ty.is_optional() { self.exactly(ty, &place.name) } else { place.name })
    }

    /// A call of an earlier function, which gives `result` if that is asked for.
    pub(super) fn call(&mut self, result: Option<&Ty>, depth: usize) -> Option<String> {
        let Permits { suspend, call, .. } = self.permits;
        let fits = |callee: &Function| {
            call && (suspend || !callee.is_task)
                && (result.is_none() || callee.result.as_ref() == result)
        };
        let callee = self.find(&self.functions.clone(), fits)?;
        Some(self.call_of(&callee, depth))
    }

    pub(super) fn call_of(&mut self, callee: &Function, depth: usize) -> String {
        let count = callee.params.len() - usize::from(callee.has_default && self.rng.bool());
        format!("{}({})", callee.name, self.arguments(&callee.params[..count], depth))
    }

    /// A value that is chosen from several.
    fn choice(&mut self, ty: &Ty, depth: usize) -> String {
        let forms = [
            "(@b ? @T : @T)",
            "(@b ? @T : @T)",
            "item(@A, @i, @T)",
            "Box<@Y>{held: @T}.swap(@T)",
            "(@O ?? @T)",
        ];
        let form = self.pick(&forms);
        let value = self.fill(form, "", &ty.array(), depth);
        if ty.is_optional() { self.exactly(ty, &value) } else { value }
    }

    /// A value that is computed from one of another type.
    fn derived(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let other = self.any_type();
        let field = self.find(&self.fields(other.element()), |field| field.ty == *ty.element());
        let acts =
            self.permits.call && matches!(other.element(), Ty::Actor | Ty::Class(_) | Ty::Kind);
        let form = match (ty, &other, field) {
            (Ty::Int, Ty::Actor | Ty::Class(_) | Ty::Kind, _) if acts && self.rng.bool() => {
                "@@.act(@i)".to_owned()
            }
            (Ty::Int, Ty::Optional(_), _) if acts => "(@@?.act(@i) ?? @n)".to_owned(),
            (Ty::Bool, ..) if other.is_comparable() && self.one_in(3) => {
                format!("(@@ == {})", self.expression(&other, depth))
            }
            (Ty::Optional(class), Ty::Actor, _) if matches!(**class, Ty::Class(_)) => {
                format!("(@@ as {class})")
            }
            (Ty::Optional(_), Ty::Optional(_), Some(field)) => format!("@@?.{}", field.name),
            (Ty::Array(item), Ty::Array(from), _) => {
                format!("@@.map({})", self.closure(&[(**from).clone()], item, false, depth))
            }
            (_, Ty::Struct(_) | Ty::Class(_) | Ty::Vector(_), Some(field)) if field.ty == *ty => {
                format!("@@.{}", field.name)
            }
            _ => {
                let form = self.rng.choice(forms::readings(ty, &other))?;
                (other.is_comparable() || !form.contains("@=")).then(|| (*form).to_owned())?
            }
        };
        let subject = self.expression(&other, depth);
        let value = self.fill(&form, &subject, &other, depth);
        Some(if ty.is_optional() { self.exactly(ty, &value) } else { value })
    }

    /// The value of a variable that is declared with its type.
    pub(super) fn initial_value(&mut self, ty: &Ty, depth: usize) -> String {
        match ty {
            Ty::Array(_) | Ty::Map(..) | Ty::Flags | Ty::Function if self.rng.bool() => {
                self.literal_in_context(ty, depth.min(1))
            }
            _ => self.expression(ty, depth),
        }
    }
}
