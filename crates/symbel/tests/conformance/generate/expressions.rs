//! Expressions of a wanted type. Each is in parentheses or is postfix, so precedence never matters.

use super::{Generator, Permits, Ty, Variable};

const INTS: [&str; 12] =
    ["0", "1", "2", "3", "5", "7", "(-1)", "(-4)", "64", "1000003", "INT_MAX", "INT_MIN"];
const FLOATS: [&str; 8] = ["0.0", "(-0.0)", "1.0", "0.1", "(-2.5)", "3.0", "1e19", "INF"];
const STRINGS: [&str; 6] =
    [r#""""#, r#""a""#, r#""a,b""#, r#""Éa b""#, r#""12""#, r#""a rather longer string, a,b""#];

/// The operators and library calls that give a type. `{i}` stands for an `int`, `{f}` a `float`, `{b}` a
/// `bool`, `{s}` a `string`, `{w}` a `word`, `{t}` a `text`, `{v}` a vector, `{k}` a symbol, `{l}` flags,
/// `{g}` a graph, and `{n}` a small count.
fn forms(ty: &Ty) -> &'static [&'static str] {
    match ty {
        Ty::Int => &[
            "({i} + {i})",
            "({i} + {n})",
            "({i} - {i})",
            "({i} * {i})",
            "({i} / ({i} | 1))",
            "({i} % ({i} | 1))",
            "({i} / 4)",
            "({i} % 7)",
            "({i} % 8)",
            "({i} / -3)",
            "mod({i}, 5)",
            "mod({i}, {i} | 1)",
            "({i} & {i})",
            "({i} | {i})",
            "({i} ^ {i})",
            "({i} << {n})",
            "({i} >> ({i} & 63))",
            "({i} >>> {n})",
            "(-{i})",
            "(~{i})",
            "abs({i})",
            "min({i}, {i})",
            "max({i}, {i})",
            "clamp({i}, -9, 9)",
            "int(min(max({f}, -1e9), 1e9))",
            "{s}.len",
            "{t}.len",
            "{l}.len",
            "({s}.find({s}) ?? -1)",
            "({s}.to_int() ?? {i})",
            "({s} + \"ab\")[1]",
            "{k}.id",
            "{k}.weight",
            "random_int(0, 9)",
            "({g}.go({n}, {w}) ?? 9)",
        ],
        Ty::Float => &[
            "({f} + {f})",
            "({f} - {f})",
            "({f} * {f})",
            "({f} / {f})",
            "({f} % {f})",
            "({f} * {i})",
            "(-{f})",
            "float({i})",
            "abs({f})",
            "sqrt({f})",
            "floor({f})",
            "ceil({f})",
            "round({f})",
            "min({f}, {f})",
            "max({f}, {f})",
            "mod({f}, {f})",
            "sin({f})",
            "pow({f}, {f})",
            "lerp({f}, {f}, {f})",
            "dot({v}, {v})",
            "length({v})",
            "time()",
            "({g}.distance({n}, {n}) ?? 0.5)",
        ],
        Ty::Bool => &[
            "({i} < {i})",
            "({i} <= {n})",
            "({i} > {i})",
            "({i} != {i})",
            "({f} < {f})",
            "({f} >= {f})",
            "({s} < {s})",
            "({b} && {b})",
            "({b} || {b})",
            "(!{b})",
            "is_nan({f})",
            "{s}.contains({s})",
            "{s}.starts_with({s})",
            "{l}.has({k})",
            "{t}.contains({s})",
        ],
        Ty::String => &[
            "({s} + {s})",
            "{s}.upper()",
            "{s}.trim()",
            "{s}.replace(\"a\", {s})",
            "{s}.split(\",\").join({s})",
            "{s}.repeat({n})",
            "string({f})",
            "string({t})",
            "{k}.name",
            "string({g}.directions({n}, {n}))",
        ],
        Ty::Word => &["word({s})"],
        Ty::Text => &["text({s})"],
        Ty::Vector(_) => &[
            "({v} + {v})",
            "({v} - {v})",
            "({v} * {v})",
            "({v} / {f})",
            "({f} * {v})",
            "(-{v})",
            "normalize({v})",
        ],
        Ty::Kind => &["(Kind.from_id({i}) ?? {k})"],
        Ty::Flags => &["({l} | {l})", "({l} & {l})", "({l} - {l})"],
        _ => &[],
    }
}

impl Generator {
    pub(super) fn expression(&mut self, ty: &Ty, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            let read = if self.one_in(5) { None } else { self.read(ty, 0) };
            return read.unwrap_or_else(|| self.literal(ty, 0));
        };
        let found = match self.rng.usize(..12) {
            0..3 => self.read(ty, depth),
            3..7 => self
                .rng
                .choice(forms(ty))
                .map(|form| self.fill(form, depth))
                .or_else(|| self.derived(ty, depth)),
            7 | 8 => self.derived(ty, depth),
            9 => self.call(Some(ty), depth),
            10 => self.choice(ty, depth),
            _ => None,
        };
        found.unwrap_or_else(|| self.literal(ty, depth))
    }

    /// Replaces each hole of `form`, as [`forms`] lists them.
    pub(super) fn fill(&mut self, form: &str, depth: usize) -> String {
        let mut pieces = form.split('{');
        let mut filled = pieces.next().unwrap_or("").to_owned();
        for piece in pieces {
            let ty = match &piece[..1] {
                "i" => Ty::Int,
                "f" => Ty::Float,
                "b" => Ty::Bool,
                "s" => Ty::String,
                "w" => Ty::Word,
                "t" => Ty::Text,
                "k" => Ty::Kind,
                "l" => Ty::Flags,
                "g" => Ty::Graph,
                "v" => self
                    .type_where(|ty| matches!(ty, Ty::Vector(_)))
                    .expect("every program has one"),
                _ => {
                    filled += &format!("{}{}", self.rng.usize(..4), &piece[2..]);
                    continue;
                }
            };
            filled += &(self.expression(&ty, depth) + &piece[2..]);
        }
        filled
    }

    /// Gives `value` exactly the type `ty`, where the context might not.
    fn exactly(&self, ty: &Ty, value: &str) -> String {
        match self.types.iter().position(|known| known == ty) {
            Some(index) => format!("as{index}({value})"),
            None => format!("Box<{ty}>{{held: {value}}}.held"),
        }
    }

    fn arguments(&mut self, types: impl IntoIterator<Item = Ty>, depth: usize) -> String {
        types.into_iter().map(|ty| self.expression(&ty, depth)).collect::<Vec<_>>().join(", ")
    }

    fn literal(&mut self, ty: &Ty, depth: usize) -> String {
        let count = if depth == 0 { 0 } else { self.rng.usize(1..5) };
        match ty {
            Ty::Int => self.pick(&INTS).to_owned(),
            Ty::Float => self.pick(&FLOATS).to_owned(),
            Ty::Bool => self.rng.bool().to_string(),
            Ty::String => self.pick(&STRINGS).to_owned(),
            Ty::Word => self.pick(&["#a", "#b", "#\"\""]).to_owned(),
            Ty::Text => format!("text({})", self.pick(&STRINGS)),
            Ty::Kind => format!("Kind.K{}", self.rng.usize(..self.symbols)),
            Ty::Graph => "new_graph()".to_owned(),
            Ty::Vector(lanes) => {
                format!("{ty}({})", self.arguments(vec![Ty::Float; *lanes], depth))
            }
            Ty::Struct(_) | Ty::Class(_) => {
                let mut fields = self.fields(ty);
                self.rng.shuffle(&mut fields);
                // At the bottom only literals will do, since a field's type may be this one's optional.
                let mut give = |field: &Variable| match depth {
                    0 => format!("{}: {}", field.name, self.literal(&field.ty, 0)),
                    _ => format!("{}: {}", field.name, self.expression(&field.ty, depth - 1)),
                };
                format!("{ty}{{{}}}", fields.iter().map(&mut give).collect::<Vec<_>>().join(", "))
            }
            Ty::Enum(index) => {
                match if depth == 0 { 0 } else { self.rng.usize(..self.enums[*index].len()) } {
                    0 => format!("{ty}.V0"),
                    tag => format!(
                        "{ty}.V{tag}({})",
                        self.arguments(
                            self.enums[*index][tag].clone().into_iter().map(|field| field.ty),
                            depth - 1
                        )
                    ),
                }
            }
            _ => {
                let value = match ty {
                    Ty::Flags => format!("[{}]", self.arguments(vec![Ty::Kind; count], 0)),
                    Ty::Array(item) if self.one_in(3) && depth > 0 => {
                        format!("[{}; {count}]", self.expression(item, depth - 1))
                    }
                    Ty::Array(item) => format!(
                        "[{}]",
                        self.arguments(vec![(**item).clone(); count], depth.saturating_sub(1))
                    ),
                    Ty::Map(key, value) if depth > 0 => format!(
                        "[{}: {}]",
                        self.expression(key, depth - 1),
                        self.expression(value, depth - 1)
                    ),
                    Ty::Map(..) => "[:]".to_owned(),
                    Ty::Optional(content) if count > 1 => self.expression(content, depth - 1),
                    Ty::Optional(_) => "none".to_owned(),
                    Ty::Actor => {
                        let class = Ty::Class(self.rng.usize(..self.classes.len()));
                        self.expression(&class, depth)
                    }
                    _ => self.closure(&[Ty::Int], &Ty::Int, depth),
                };
                self.exactly(ty, &value)
            }
        }
    }

    pub(super) fn closure(&mut self, params: &[Ty], result: &Ty, depth: usize) -> String {
        let params: Vec<_> = params.iter().map(|ty| self.variable(ty.clone(), true)).collect();
        let hidden =
            if self.permits.capture { Vec::new() } else { std::mem::take(&mut self.scope) };
        let permits = Permits {
            result: Some(result.clone()),
            capture: true,
            call: self.permits.call,
            ..Permits::default()
        };
        let body = self.within(&params, permits, |this| {
            let statement =
                if depth > 0 && this.rng.bool() { this.statement(0) } else { String::new() };
            format!("{{ {statement}return {}; }}", this.expression(result, depth))
        });
        self.scope.extend(hidden);
        let params: Vec<_> =
            params.iter().map(|param| format!("{} {}", param.ty, param.name)).collect();
        format!("fn({}) -> {result} {body}", params.join(", "))
    }

    /// A variable, or a path from one through fields and elements, and whether it can be assigned.
    pub(super) fn place(&mut self, depth: usize) -> Option<Variable> {
        // Recent variables are likelier, so that values flow from one statement to the next.
        let count = Some(self.scope.len()).filter(|&count| count > 0)?;
        let mut place = self.scope[self.rng.usize(..count).max(self.rng.usize(..count))].clone();
        while self.rng.bool() {
            let Variable { name, ty, assignable } = place.clone();
            place = match (self.rng.choice(self.fields(&ty)), &ty) {
                (Some(field), _) => {
                    let assignable = assignable || matches!(ty, Ty::Class(_) | Ty::Kind);
                    Variable { name: format!("{name}.{}", field.name), assignable, ..field }
                }
                (_, Ty::Array(item)) if self.one_in(4) => {
                    let index = if depth == 0 {
                        "0".to_owned()
                    } else {
                        format!("mod({}, max({name}.len, 1))", self.expression(&Ty::Int, depth - 1))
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
        Some(if let Ty::Optional(_) = ty { self.exactly(ty, &place.name) } else { place.name })
    }

    /// A call of an earlier function, which gives `result` if that is asked for.
    pub(super) fn call(&mut self, result: Option<&Ty>, depth: usize) -> Option<String> {
        let Permits { suspend, call, .. } = self.permits;
        let fits = |callee: &super::Function| {
            call && (suspend || !callee.is_task) && result.is_none_or(|ty| callee.result == *ty)
        };
        let callee = self.find(&self.functions.clone(), fits)?;
        Some(format!("{}({})", callee.name, self.arguments(callee.params, depth)))
    }

    /// A value that is chosen from several, or taken out of a container.
    fn choice(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let fallback = self.expression(ty, depth);
        let value = match self.rng.usize(..5) {
            0 if !matches!(ty, Ty::Optional(_)) => {
                format!("({} ?? {fallback})", self.expression(&ty.optional(), depth))
            }
            1 => format!(
                "item({}, {}, {fallback})",
                self.expression(&ty.array(), depth),
                self.expression(&Ty::Int, depth)
            ),
            2 => format!("Box<{ty}>{{held: {fallback}}}.swap({})", self.expression(ty, depth)),
            3 => {
                let map =
                    self.type_where(|map| matches!(map, Ty::Map(_, value) if **value == *ty))?;
                let Ty::Map(key, _) = &map else { return None };
                format!(
                    "({}.get({}) ?? {fallback})",
                    self.expression(&map, depth),
                    self.expression(key, depth)
                )
            }
            _ => format!(
                "({} ? {} : {fallback})",
                self.expression(&Ty::Bool, depth),
                self.expression(ty, depth)
            ),
        };
        Some(if let Ty::Optional(_) = ty { self.exactly(ty, &value) } else { value })
    }

    /// A value that is computed from one of another type.
    fn derived(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let other = if let Ty::Array(_) = ty {
            self.type_where(|ty| matches!(ty, Ty::Array(_)))?
        } else {
            self.any_type()
        };
        let subject = self.expression(&other, depth);
        Some(match (ty, &other) {
            (Ty::Int, Ty::Array(_) | Ty::Map(..)) => format!("{subject}.len"),
            (Ty::Int, Ty::Actor | Ty::Class(_) | Ty::Kind) if self.permits.call => {
                format!("{subject}.act({})", self.expression(&Ty::Int, depth))
            }
            (Ty::Int, Ty::Function) if self.rng.bool() => {
                format!("{subject}({})", self.expression(&Ty::Int, depth))
            }
            (Ty::Int, Ty::Function) => format!("unwind(3, {subject})"),
            (Ty::Bool, Ty::Optional(_)) if self.rng.bool() => format!("({subject} == none)"),
            (Ty::Bool, Ty::Array(item)) if self.rng.bool() => {
                format!("{subject}.any({})", self.closure(&[(**item).clone()], ty, depth))
            }
            (Ty::Bool, _) if other.is_comparable() => {
                format!("({subject} == {})", self.expression(&other, depth))
            }
            (Ty::String, _) if self.rng.bool() => format!("string({subject})"),
            (Ty::String, _) => {
                let (first, second) = (self.place(0)?, self.place(0)?);
                [&first, &second].iter().all(|place| !place.name.contains('"')).then_some(())?;
                format!("$\"{{{}:>6}}/{{{}}}\"", first.name, second.name)
            }
            (Ty::Optional(content), Ty::Actor) if matches!(**content, Ty::Class(_)) => {
                format!("({subject} as {content})")
            }
            (Ty::Optional(content), Ty::Optional(holder)) => {
                let field = self.find(&self.fields(holder), |field| field.ty == **content)?;
                self.exactly(ty, &format!("{subject}?.{}", field.name))
            }
            (Ty::Array(item), Ty::Array(_)) if *ty == other => {
                format!("{subject}.filter({})", self.closure(&[(**item).clone()], &Ty::Bool, depth))
            }
            (Ty::Array(item), Ty::Array(from)) => {
                format!("{subject}.map({})", self.closure(&[(**from).clone()], item, depth))
            }
            _ => format!(
                "{subject}.{}",
                self.find(&self.fields(&other), |field| field.ty == *ty)?.name
            ),
        })
    }
}
