//! Calls of functions, methods, library rows and variants, all through one [`Heading`].

use std::rc::Rc;

use symbel_bytecode::Native;
use symbel_bytecode::library::Shape;
use symbel_syntax::{Diagnostic, Span, ast};

use super::infer::Inference;
use super::places::ReceiverUse;
use crate::check::builtins::BuiltIn;
use crate::check::declare::PRELUDE;
use crate::check::functions::{Fallback, Heading, Param};
use crate::check::report::counted;
use crate::check::types::{Facts, Parts};
use crate::check::{Checker, EnvId};
use crate::hir::{
    Callee, Const, ExprId, ExprKind, Field, Record, RecordId, RecordKind, Signature, Ty, TyKind,
};

/// Something that has been named and can be called.
pub(super) struct Callable {
    pub target: Target,
    pub receiver: Option<ExprId>,
    pub name: ast::Name,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    /// A declared function, with the type of `this` or `void`.
    Declared(usize, Ty),
    /// A method of an interface or a set, with its declaration.
    Dynamic(Callee, usize),
    /// The receiver, which is a function value.
    Value,
    Native(Native),
    /// With the type that it is a member of, or `void`.
    BuiltIn(&'static BuiltIn, Ty),
    /// The declaration of an enum, and the position of a variant with fields.
    Variant(usize, u32),
}

#[derive(Clone, Copy)]
pub(super) enum Arg<'a> {
    Source(&'a ast::Expr),
    Checked(ExprId),
}

/// What becomes of the result of a call.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub hint: Ty,
    /// The `spawn` that it is the operand of.
    pub spawn: Option<Span>,
}

impl<'a> Checker<'a> {
    pub(super) fn argument(&mut self, arg: Arg<'a>, hint: Ty) -> ExprId {
        match arg {
            Arg::Source(source) => self.expr(source, hint),
            Arg::Checked(value) => value,
        }
    }

    /// Looks for errors in the arguments of a call that cannot be made.
    pub(super) fn abandon_call(&mut self, args: &[Arg<'a>], span: Span) -> ExprId {
        for &arg in args {
            self.argument(arg, Ty::UNKNOWN);
        }
        self.broken(span)
    }

    pub(super) fn call(
        &mut self,
        callable: &Callable,
        args: &[Arg<'a>],
        usage: Usage,
        span: Span,
    ) -> ExprId {
        let (name, heading) = (&callable.name, self.heading_of(callable));
        let is_task = heading.as_ref().is_some_and(|heading| heading.is_task);
        if usage.spawn.is_some() && !is_task {
            let error = error!(
                name.span,
                "`spawn` needs a task or a state, but `{}` is a plain function", name.text
            );
            self.report(
                self.point_at_heading(error, heading.as_deref())
                    .with_help("declare it as a `task`, or call it without `spawn`"),
            );
            return self.abandon_call(args, span);
        } else if is_task && usage.spawn.is_none() {
            let other_way =
                if name.text == "wait" { "" } else { ", or start it as a job with `spawn`" };
            self.check_may_suspend(span, &format!("call the task `{}`", name.text), other_way);
        }
        let Some(heading) = heading else { return self.call_built_in(callable, args, span) };
        if !heading.takes(args.len()) {
            let least = heading.params.iter().filter(|param| param.default.is_none()).count();
            let error = arity_error(name, (least, heading.params.len()), args.len(), span);
            let error =
                error.with_help(format!("it is `{}`", self.show_callable(callable, &heading)));
            self.report(self.point_at_heading(error, Some(&heading)));
            return self.abandon_call(args, span);
        }

        let Some((values, types)) = self.arguments(callable, &heading, args, usage.hint, span)
        else {
            return self.broken(span);
        };
        self.body.at = span;
        let result = self.substitute(heading.result, &types);
        self.note(name.span, heading.place, result);
        let callee = match callable.target {
            Target::Native(native) => {
                return self.add(ExprKind::Native(native, values), result, span);
            }
            Target::Variant(_, variant) => {
                return self.add(ExprKind::Variant(variant, values), result, span);
            }
            Target::Dynamic(callee, _) => callee,
            Target::Declared(decl, this) if !self.body.is_probing() => {
                let Some(method) = self.function(decl, this, &types) else {
                    return self.broken(span);
                };
                if let TyKind::Struct(_) = self.program[this] {
                    self.functions.receivers.push(ReceiverUse {
                        method,
                        receiver: values[0],
                        env: self.body.env,
                    });
                }
                Callee::Function(method)
            }
            _ => Callee::Value,
        };
        match usage.spawn {
            Some(span) => {
                let job = self.job_type();
                self.add(ExprKind::Spawn(callee, values), job, span)
            }
            None => self.add(ExprKind::Call(callee, values), result, span),
        }
    }

    /// The receiver and all the arguments of a call, with the types that its variables stand for.
    fn arguments(
        &mut self,
        callable: &Callable,
        heading: &Heading<'a>,
        args: &[Arg<'a>],
        hint: Ty,
        span: Span,
    ) -> Option<(Vec<ExprId>, Parts)> {
        let mut inference = self.inference_for(callable, heading);
        let wanted: Parts = heading.params.iter().map(|param| param.ty).collect();
        let given = self.infer(&mut inference, &wanted, args, heading.result, hint);
        match callable.target {
            // What is still open is settled by the use of the value.
            Target::Variant(..) if !inference.types.contains(&Ty::VOID) => {}
            Target::Native(_) if !inference.types.contains(&Ty::VOID) => {
                inference.types.iter_mut().for_each(|ty| *ty = self.close(*ty))
            }
            _ if self.check_inferred(
                &inference,
                heading.variables.iter().copied(),
                &callable.name.text,
                span,
            ) => {}
            _ => return None,
        }

        self.body.at = span;
        let mut values =
            Vec::with_capacity(wanted.len() + usize::from(callable.receiver.is_some()));
        values.extend(callable.receiver);
        for (index, param) in heading.params.iter().enumerate() {
            let ty = self.substitute(param.ty, &inference.types);
            values.push(match given.get(index) {
                Some(&value) => self.coerce(value, ty),
                None => self.fallback(param.default?, heading.env, ty, span),
            });
        }
        Some((values, inference.types))
    }

    /// Starts an inference from what the receiver of a library row says of the row's variables.
    fn inference_for(&mut self, callable: &Callable, heading: &Heading<'a>) -> Inference {
        let mut inference = Inference::new(heading.variables.len());
        if let (Target::Native(_), Some(receiver)) = (callable.target, callable.receiver) {
            inference.fix(&self.parts(self.ty(receiver)));
        }
        inference
    }

    fn fallback(&mut self, fallback: Fallback<'a>, env: EnvId, ty: Ty, span: Span) -> ExprId {
        let value = match fallback {
            Fallback::Source(source) => {
                let default = self.param_default(env, source, ty);
                return self.use_default(default, span);
            }
            Fallback::Literal(text) => match ty {
                Ty::INT => Const::Int(text.parse().unwrap_or_default()),
                Ty::FLOAT => Const::Float(text.parse().unwrap_or_default()),
                Ty::BOOL => Const::Bool(text == "true"),
                _ => Const::String(text.trim_matches('"').into()),
            },
        };
        self.constant(value, ty, span)
    }

    fn point_at_heading(&self, error: Diagnostic, heading: Option<&Heading>) -> Diagnostic {
        heading
            .and_then(|heading| heading.place)
            .into_iter()
            .fold(error, |error, place| self.point_at(error, place, "declared here"))
    }

    fn show_callable(&mut self, callable: &Callable, heading: &Heading<'a>) -> String {
        let types = self.inference_for(callable, heading).types;
        let params = heading
            .params
            .iter()
            .map(|&param| Param { ty: self.substitute(param.ty, &types), ..param })
            .collect();
        let shown = Heading {
            params,
            result: self.substitute(heading.result, &types),
            variables: Vec::new(),
            ..*heading
        };
        self.show_heading(&callable.name.text, &shown)
    }

    /// What a callable takes and gives. A built-in that takes several types has no heading.
    pub(super) fn heading_of(&mut self, callable: &Callable) -> Option<Rc<Heading<'a>>> {
        let receiver = callable.receiver.map_or(Ty::VOID, |receiver| self.ty(receiver));
        Some(match callable.target {
            Target::Declared(decl, this) => self.heading(decl, this),
            Target::Dynamic(_, decl) => self.heading(decl, receiver),
            Target::Native(native) => self.native_heading(native),
            Target::Variant(decl, variant) => self.variant_heading(decl, variant),
            Target::BuiltIn(..) => return None,
            Target::Value => {
                let TyKind::Function(Signature { ref params, result, is_task }) =
                    self.program[receiver]
                else {
                    return None;
                };
                let params =
                    params.iter().map(|&ty| Param { name: "", ty, default: None }).collect();
                Rc::new(Heading {
                    params,
                    result,
                    is_task,
                    variables: Vec::new(),
                    place: None,
                    env: self.body.env,
                })
            }
        })
    }

    /// A variant as the function that builds it. Its variables are those of its enum.
    pub fn variant_heading(&mut self, decl: usize, variant: u32) -> Rc<Heading<'a>> {
        if let Some(heading) = self.functions.variants.get(&(decl, variant)) {
            return heading.clone();
        }
        let (result, declared) = (self.pattern_of(decl), &self.declarations.types[decl]);
        let (tree, file) = (&declared.variants[variant as usize], declared.place.0);
        let variables = declared.type_params.iter().map(ast::Name::as_str).collect();
        let env = self.instance_of(result).map_or(EnvId::of(file), |instance| instance.env);
        let params = self.within(env, |this| {
            let fields = tree.fields.iter();
            fields
                .map(|field| Param {
                    name: field.name.as_str(),
                    ty: this.resolve_type(&field.ty),
                    default: None,
                })
                .collect()
        });
        let heading = Rc::new(Heading {
            params,
            result,
            is_task: false,
            variables,
            place: Some((file, tree.name.span)),
            env,
        });
        self.functions.variants.insert((decl, variant), heading.clone());
        heading
    }

    fn native_heading(&mut self, native: Native) -> Rc<Heading<'a>> {
        if let Some(heading) = self.functions.natives.get(&native) {
            return heading.clone();
        }
        let info = native.info();
        let params = (info.params.iter().skip(info.name.contains('.').into()))
            .map(|param| Param {
                name: param.name,
                ty: self.shape(&param.shape),
                default: param.default.map(Fallback::Literal),
            })
            .collect();
        let results: Parts = info.results.iter().map(|shape| self.shape(shape)).collect();
        let result = match results[..] {
            [] => Ty::VOID,
            [only] => only,
            _ => self.results_struct(info.name, &results),
        };
        let env = EnvId::of(PRELUDE);
        let heading = Rc::new(Heading {
            params,
            result,
            is_task: false,
            variables: vec!["T", "V"],
            place: None,
            env,
        });
        self.functions.natives.insert(native, heading.clone());
        heading
    }

    fn shape(&mut self, shape: &Shape) -> Ty {
        let kind = match shape {
            Shape::Is(primitive) => return Ty(primitive.0),
            Shape::T => return self.variable(0),
            Shape::V => return self.variable(1),
            Shape::Array(item) => TyKind::Array(self.shape(item)),
            Shape::Optional(content) => TyKind::Optional(self.shape(content)),
            Shape::Map => TyKind::Map(self.variable(0), self.variable(1)),
            Shape::Graph => TyKind::Graph(self.variable(0)),
            Shape::Action => {
                TyKind::Function(Signature { params: Vec::new(), result: Ty::VOID, is_task: false })
            }
        };
        self.intern(kind)
    }

    /// The struct in which the prelude gets the several results of a row.
    fn results_struct(&mut self, row: &str, results: &[Ty]) -> Ty {
        let names = ["first", "second", "third", "fourth"];
        self.program.records.push(Record {
            name: self.saved_name(row.to_owned(), PRELUDE, &[]),
            kind: RecordKind::Struct,
            fields: names
                .iter()
                .zip(results)
                .map(|(&name, &ty)| Field { name: name.into(), ty })
                .collect(),
            implements: Vec::new(),
            place: (PRELUDE, Span::default()),
        });
        self.add_type(
            TyKind::Struct(RecordId(self.program.records.len() as u32 - 1)),
            Facts::default(),
        )
    }
}

/// The error for a call with too few or too many arguments.
pub(super) fn arity_error(
    name: &ast::Name,
    (least, most): (usize, usize),
    given: usize,
    span: Span,
) -> Diagnostic {
    let wanted = match most {
        0 => "no arguments".to_owned(),
        _ if least == most => counted(most, "argument"),
        _ => format!("{least} to {most} arguments"),
    };
    let given = if given == 0 { "none".to_owned() } else { given.to_string() };
    error!(
        Span::new(name.span.start, span.end),
        "`{}` takes {wanted}, but is given {given}", name.text
    )
}
