//! Calls: of the script's own functions, which run in the VM, and of the commonest built-in ones.

use symbel_bytecode::debug::Callable;
use symbel_bytecode::{GlobalId, Op, Type, scalar};

use super::{Evaluator, Term};
use crate::Answer;
use crate::view::{Value, message};

/// The functions of the library that only read.
const HARMLESS: [&str; 3] = ["time", "delta", "state_time"];

impl<'a> Evaluator<'_, 'a, '_> {
    pub(super) fn call(&mut self, name: &str, args: Vec<Term>) -> Answer<Term> {
        if let Some(Ok(this)) = self.local("this")
            && self.methods(&this, name).next().is_some()
        {
            return self.call_method(Term::Stored(this), name, args);
        }
        let candidates: Vec<_> = self.callables(name.to_owned()).collect();
        if !candidates.is_empty() {
            return self.call_any(&candidates, args);
        }
        let args = args.into_iter().map(|arg| self.plain(arg)).collect::<Answer<Vec<_>>>()?;
        self.built_in(name, &args).unwrap_or_else(|| {
            Err(format!("the program has no function `{name}` that the debugger can call with these arguments"))
        })
    }

    pub(super) fn call_method(
        &mut self,
        receiver: Term,
        name: &str,
        mut args: Vec<Term>,
    ) -> Answer<Term> {
        let receiver = self.plain(receiver)?;
        let found = match &receiver {
            &Term::Type(ty) => self.constant(ty, name, args),
            Term::Stored(value) if self.methods(value, name).next().is_some() => {
                let candidates: Vec<_> = self.methods(value, name).collect();
                args.insert(0, receiver);
                return self.call_any(&candidates, args);
            }
            _ => match <[Term; 1]>::try_from(args) {
                Ok([arg]) => self
                    .plain(arg)
                    .map(|arg| self.built_in_method(&receiver, name, &arg))
                    .transpose(),
                Err(_) => None,
            },
        };
        found.unwrap_or_else(|| {
            Err(format!(
                "`{}` has no method `{name}` that the debugger can call",
                self.subject(&receiver)
            ))
        })
    }

    /// A property that the library computes, such as `done` of a job.
    pub(super) fn getter(&mut self, value: &Value, name: &str) -> Option<Term> {
        let getter = self.methods(value, &format!("__get_{name}")).next()?;
        self.run_callable(getter, value.words.clone()).ok()?.0
    }

    /// The functions called `name`, with each use of a generic one.
    fn callables(&self, name: String) -> impl Iterator<Item = &'a Callable> + use<'a> {
        let all = self.view.target.info.callables.iter().rev();
        all.filter(move |it| {
            it.name
                .strip_prefix(&name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('<') && rest.ends_with('>'))
        })
    }

    fn methods(
        &self,
        receiver: &Value,
        name: &str,
    ) -> impl Iterator<Item = &'a Callable> + use<'a> {
        let ty = self.view.content(receiver).map_or(receiver.ty, |content| content.ty);
        let methods = self.callables(format!("{}.{name}", self.view.module().type_name(ty)));
        methods.filter(move |method| method.params.first() == Some(&ty))
    }

    /// Calls the first of `candidates` that takes these arguments.
    fn call_any(&mut self, candidates: &[&Callable], args: Vec<Term>) -> Answer<Term> {
        let mut problem = String::new();
        for callable in candidates {
            let (count, given) = (callable.params.len(), args.len());
            let words =
                callable.params.iter().zip(&args).map(|(&ty, arg)| self.words_for(ty, arg.clone()));
            match words.collect::<Answer<Vec<_>>>() {
                _ if count != given => {
                    problem = format!("`{}` takes {count} arguments, not {given}", callable.name)
                }
                Err(mismatch) => problem = mismatch,
                Ok(words) => {
                    if !HARMLESS.contains(&&callable.name[..])
                        || self.view.target.info.routine(callable.function).is_some()
                    {
                        self.change()?;
                    }
                    let (result, receiver) = self.run_callable(callable, words.concat())?;
                    if let (true, Some(Term::Stored(this @ Value { place: Some(_), .. }))) =
                        (callable.changes_receiver, args.first())
                    {
                        self.view.store(this, &receiver[..this.words.len()])?;
                    }
                    return Ok(result.unwrap_or(Term::Void));
                }
            }
        }
        Err(problem)
    }

    /// Gives the result, and the words after it.
    fn run_callable(
        &mut self,
        callable: &Callable,
        mut slots: Vec<u64>,
    ) -> Answer<(Option<Term>, Vec<u64>)> {
        let result_words = callable.result.map_or(0, |ty| self.view.room(ty).len());
        slots.resize(slots.len() + result_words, 0);
        self.view.stop.call(callable.function, &mut slots).map_err(message)?;
        let rest = slots.split_off(result_words);
        Ok((callable.result.map(|ty| Term::Stored(Value::new(ty, slots))), rest))
    }

    fn built_in(&mut self, name: &str, args: &[Term]) -> Option<Answer<Term>> {
        let numbers =
            args.iter().map(|arg| self.number(arg.clone()).ok()).collect::<Option<Vec<_>>>();
        let float_op = || {
            let name = if matches!(name, "abs" | "min" | "max") {
                format!("f{name}")
            } else {
                name.to_owned()
            };
            Op::TABLE.iter().find(|row| row.mnemonic == name).and_then(|row| (row.build)(&[]))
        };
        Some(Ok(match (name, args, numbers.as_deref()) {
            ("time", [], _) => return Some(self.scheduler_clock("__now")),
            ("delta", [], _) => return Some(self.scheduler_clock("__delta")),
            ("string", [value], _) => return Some(self.print(value.clone()).map(Term::String)),
            ("word", [Term::String(letters)], _) => Term::Word(letters.to_lowercase()),
            ("int", &[Term::Int(value)], _) => Term::Int(value),
            ("int", _, Some(&[value])) => {
                return Some(scalar::to_int(value).map(Term::Int).map_err(|why| why.to_string()));
            }
            ("float", _, Some(&[value])) => Term::Float(value),
            ("abs", &[Term::Int(value)], _) => Term::Int(value.wrapping_abs()),
            ("min", &[Term::Int(a), Term::Int(b)], _) => Term::Int(a.min(b)),
            ("max", &[Term::Int(a), Term::Int(b)], _) => Term::Int(a.max(b)),
            ("length", [Term::Vector(lanes)], _) => {
                Term::Float(f64::from(lanes.iter().map(|lane| lane * lane).sum::<f32>()).sqrt())
            }
            ("vec2", _, Some(lanes @ [_, _]))
            | ("vec3", _, Some(lanes @ [_, _, _]))
            | ("vec4", _, Some(lanes @ [_, _, _, _])) => {
                Term::Vector(lanes.iter().map(|&lane| lane as f32).collect())
            }
            (_, _, Some(&[a])) => Term::Float(scalar::float_unary(float_op()?)?(a)),
            (_, _, Some(&[a, b])) => Term::Float(scalar::float_binary(float_op()?)?(a, b)),
            _ => return None,
        }))
    }

    /// Reads a global of the scheduler, as a program lacks the functions that it does not call. Without
    /// a scheduler, no time passes.
    fn scheduler_clock(&mut self, name: &str) -> Answer<Term> {
        let mut globals = self.view.module().globals.iter();
        match globals.position(|global| global.internal && global.name.text == name) {
            Some(id) => {
                self.view.global(GlobalId::new(id), 0).and_then(|it| self.plain(Term::Stored(it)))
            }
            None => Ok(Term::Float(0.0)),
        }
    }

    fn built_in_method(&mut self, receiver: &Term, name: &str, arg: &Term) -> Option<Term> {
        let value = match (receiver, arg) {
            (Term::String(text), Term::String(part)) => {
                return Some(Term::Bool(match name {
                    "contains" => text.contains(part),
                    "starts_with" => text.starts_with(part),
                    "ends_with" => text.ends_with(part),
                    _ => return None,
                }));
            }
            (Term::Stored(value), _) => value,
            _ => return None,
        };
        Some(match (self.view.declared(value.ty), name) {
            (Type::Map(..), "has") => Term::Bool(self.look_up(value, arg).is_some()),
            (Type::Map(..), "get") => self.look_up(value, arg).map_or(Term::None, Term::Stored),
            (&Type::Array(ty), "contains") => Term::Bool((0..self.view.len(value)?).any(|index| {
                let item = self
                    .view
                    .item(value.word(), ty, index)
                    .and_then(|it| self.plain(Term::Stored(it)));
                item.is_ok_and(|item| self.equal(&item, arg) == Some(true))
            })),
            _ => return None,
        })
    }
}
