//! Functions: their headings, their instances at type arguments, and the queue of their bodies.

use std::rc::Rc;

use foldhash::HashMap;
use symbel_bytecode::Native;
use symbel_syntax::Span;
use symbel_syntax::ast;

use super::body::ReceiverUse;
use super::declare::{FunctionDecl, Owner};
use super::report::listed;
use super::types::Parts;
use super::{Checker, Env, EnvId, Origin, Place};
use crate::hir::{Body, FuncId, Function, FunctionKind, Name, Signature, Ty};

/// How long a chain of generics may be in which each asks for a new instance of the next.
const MAX_GENERIC_DEPTH: u32 = 300;

/// How many instances of generics a program may have.
const MAX_INSTANCES: usize = 50_000;

/// How many expressions the instances of generic functions may have between them.
const MAX_GENERIC_EXPRS: usize = 4_000_000;

#[derive(Default)]
pub(super) struct Functions<'a> {
    /// By declaration and the type of `this`, which is `void` for a top-level function.
    headings: HashMap<(usize, Ty), Rc<Heading<'a>>>,
    pub natives: HashMap<Native, Rc<Heading<'a>>>,
    /// The headings of variants, by enum and position.
    pub variants: HashMap<(usize, u32), Rc<Heading<'a>>>,
    instances: HashMap<(usize, Ty, Parts), FuncId>,
    pending: Vec<Pending>,
    generic_instances: usize,
    generic_exprs: usize,
    /// Whether generics have run away, after which no more instances are made.
    has_run_away: bool,
    /// Each call of a struct's method, as it is not yet known which of them change `this`.
    pub receivers: Vec<ReceiverUse>,
}

impl Functions<'_> {
    /// The declaration of each function that has been made.
    pub fn used(&self) -> impl Iterator<Item = usize> {
        self.instances.keys().map(|key| key.0)
    }
}

/// A function whose body is still to be checked.
struct Pending {
    id: FuncId,
    decl: usize,
    this: Ty,
    args: Parts,
    env: EnvId,
}

/// What a caller must know of anything that can be called. Its types may mention variables.
pub(super) struct Heading<'a> {
    /// Without the receiver.
    pub params: Vec<Param<'a>>,
    pub result: Ty,
    pub is_task: bool,
    /// The name of each variable.
    pub variables: Vec<&'a str>,
    /// Where it is declared, if in source.
    pub place: Option<Place>,
    /// That of its declaration, without its own type parameters.
    pub env: EnvId,
}

#[derive(Clone, Copy)]
pub(super) struct Param<'a> {
    pub name: &'a str,
    pub ty: Ty,
    pub default: Option<Fallback<'a>>,
}

/// The default of a parameter.
#[derive(Clone, Copy)]
pub(super) enum Fallback<'a> {
    Source(&'a ast::Expr),
    /// The number or string in a row of the library.
    Literal(&'static str),
}

impl Heading<'_> {
    pub fn signature(&self) -> Signature {
        let params = self.params.iter().map(|param| param.ty).collect();
        Signature { params, result: self.result, is_task: self.is_task }
    }

    pub fn takes(&self, count: usize) -> bool {
        self.params
            .get(count..)
            .is_some_and(|rest| rest.iter().all(|param| param.default.is_some()))
    }
}

impl<'a> Checker<'a> {
    /// `base` with more type parameters bound.
    pub fn bind(&mut self, base: EnvId, params: &'a [ast::Name], args: &[Ty]) -> EnvId {
        let Env { file, bindings, depth, .. } = self.env(base);
        let added = params.iter().zip(args.iter().copied());
        let bindings = bindings.iter().copied().chain(added).collect();
        self.add_env(Env { file: *file, bindings, origin: None, depth: *depth })
    }

    /// The environment of a new instance of a generic, asked for by the code being checked.
    pub fn instantiate(
        &mut self,
        base: EnvId,
        params: &'a [ast::Name],
        args: &[Ty],
        name: String,
    ) -> Option<EnvId> {
        let (user, span) = (self.body.env, self.body.at);
        let depth = self.env(user).depth + 1;
        let is_growing = args.iter().any(|&arg| self.is_huge(arg)) && depth > 4;
        let functions = &mut self.functions;
        functions.generic_instances += 1;
        if functions.has_run_away {
            return None;
        } else if depth > MAX_GENERIC_DEPTH
            || is_growing
            || functions.generic_instances > MAX_INSTANCES
            || functions.generic_exprs > MAX_GENERIC_EXPRS
        {
            functions.has_run_away = true;
            let bare = name.split('<').next().unwrap_or_default();
            let error = error!(span, "the generic `{bare}` is used at too many types")
                .with_label("each use here leads to another, with new type arguments")
                .with_help(format!(
                    "a generic that uses itself must keep its type arguments; \
                     uses may nest {MAX_GENERIC_DEPTH} deep, and number {MAX_INSTANCES} in all"
                ));
            // The chain of uses is endless too, so it is left out.
            let env = if self.is_prelude(self.file()) { user } else { EnvId::of(self.file()) };
            self.report_in(env, error);
            return None;
        }
        let id = self.bind(base, params, args);
        let env = &mut self.envs[id.0 as usize];
        (env.origin, env.depth) = (Some(Origin { name, env: user, span }), depth);
        Some(id)
    }

    /// The heading of a function, or of a method of `this`.
    pub fn heading(&mut self, decl: usize, this: Ty) -> Rc<Heading<'a>> {
        if let Some(heading) = self.functions.headings.get(&(decl, this)) {
            return heading.clone();
        }
        let FunctionDecl { tree, file, owner, .. } = self.declarations.functions[decl];
        let env = match (owner, self.instance_of(this)) {
            (Owner::Type, Some(instance)) => instance.env,
            (Owner::Extension(extension), _) => {
                self.bind(EnvId::of(file), &extension.type_params, &self.parts(this))
            }
            _ => EnvId::of(file),
        };
        let variables: Parts =
            (0..tree.type_params.len()).map(|index| self.variable(index)).collect();
        let inner =
            if variables.is_empty() { env } else { self.bind(env, &tree.type_params, &variables) };
        let heading = Rc::new(self.within(inner, |checker| Heading {
            params: checker.resolve_params(tree),
            result: checker.resolve_result(tree.result.as_ref()),
            is_task: tree.is_task,
            variables: tree.type_params.iter().map(ast::Name::as_str).collect(),
            place: Some((file, tree.name.span)),
            env,
        }));
        self.functions.headings.insert((decl, this), heading.clone());
        heading
    }

    fn resolve_params(&mut self, tree: &'a ast::Function) -> Vec<Param<'a>> {
        self.check_distinct(tree.type_params.iter(), "the type parameter");
        if let Some(pair) = tree
            .params
            .windows(2)
            .find(|pair| pair[0].default.is_some() && pair[1].default.is_none())
        {
            let name = &pair[1].name;
            let error = error!(
                name.span,
                "`{}` has no default, but follows a parameter with one", name.text
            );
            self.report(error.with_help("put the parameters with defaults last"));
        }
        (tree.params.iter())
            .map(|param| Param {
                name: param.name.as_str(),
                ty: self.resolve_type(&param.ty),
                default: param.default.as_ref().map(Fallback::Source),
            })
            .collect()
    }

    /// Checks a function whether it is used or not; of a generic one, only the heading.
    pub fn check_function(&mut self, decl: usize, this: Ty) -> Option<FuncId> {
        let heading = self.heading(decl, this);
        let FunctionDecl { tree, is_extern, file, .. } = self.declarations.functions[decl];
        if let Some(first) = tree.type_params.first() {
            if is_extern {
                let error = error!(first.span, "an `extern` function cannot have type parameters");
                self.report_in(EnvId::of(file), error);
            }
            return None;
        }
        for param in &heading.params {
            if let Some(Fallback::Source(source)) = param.default {
                self.param_default(heading.env, source, param.ty);
            }
        }
        if tree.body.is_none() && !is_extern { None } else { self.function(decl, this, &[]) }
    }

    /// The function `decl` at these type arguments. Its body is checked later.
    pub fn function(&mut self, decl: usize, this: Ty, args: &[Ty]) -> Option<FuncId> {
        let key = (decl, this, Parts::from_slice(args));
        if let Some(&id) = self.functions.instances.get(&key) {
            return Some(id);
        }
        let heading = self.heading(decl, this);
        let FunctionDecl { tree, attributes, file, owner, .. } = self.declarations.functions[decl];
        // `sort__1` is the prelude's second `sort`.
        let bare = match tree.name.text.rsplit_once("__") {
            Some((bare, count)) if self.is_prelude(file) && count.parse::<u8>().is_ok() => bare,
            _ => tree.name.as_str(),
        };
        let own = self.show_applied(bare, args);
        let text = match owner {
            Owner::None => own,
            Owner::Symbol(symbol) => format!("{}.{own}", self.symbol_path(symbol)),
            _ => format!("{}.{own}", self.show(this)),
        };
        let is_generic = !args.is_empty() || !self.env(heading.env).bindings.is_empty();
        let env = match is_generic {
            true => self.instantiate(heading.env, &tree.type_params, args, text.clone())?,
            false => heading.env,
        };
        let name = self.saved_name(text, file, &attributes.was);
        let kind = if this == Ty::VOID { FunctionKind::Function } else { FunctionKind::Method };
        let id = self.add_code(name, kind, (file, tree.name.span));
        self.program[id].result = self.substitute(heading.result, args);
        self.program[id].is_task = tree.is_task;
        self.functions.pending.push(Pending { id, decl, this, args: key.2.clone(), env });
        self.functions.instances.insert(key, id);
        Some(id)
    }

    /// Adds a function that takes and does nothing yet.
    pub fn add_code(&mut self, name: Name, kind: FunctionKind, (file, span): Place) -> FuncId {
        self.program.functions.push(Function {
            name,
            kind,
            file,
            span,
            params: Vec::new(),
            result: Ty::VOID,
            is_task: false,
            changes_this: false,
            captures: Vec::new(),
            body: Body::Code(Vec::new()),
            lines: Vec::new(),
        });
        FuncId(self.program.functions.len() as u32 - 1)
    }

    /// Drops a function that nothing refers to. One that is not the last keeps its id, and is emptied.
    pub fn discard(&mut self, id: FuncId) {
        if id.index() + 1 == self.program.functions.len() {
            self.program.functions.pop();
        } else {
            let function = &mut self.program[id];
            (function.kind, function.result, function.is_task) =
                (FunctionKind::Initialiser, Ty::VOID, false);
            (function.params, function.captures) = (Vec::new(), Vec::new());
            function.body = Body::Code(Vec::new());
        }
    }

    /// Checks one body from the queue, and tells whether there was one. The newest goes first, so that
    /// a generic that runs away reaches the limit on depth at once.
    pub fn check_next_body(&mut self) -> bool {
        let Some(Pending { id, decl, this, args, env }) = self.functions.pending.pop() else {
            return false;
        };
        let heading = self.heading(decl, this);
        let declared = self.declarations.functions[decl];
        let exprs_before = self.program.exprs.len();
        self.within(env, |checker| {
            checker.body.at = declared.tree.name.span;
            let params: Parts =
                heading.params.iter().map(|param| checker.substitute(param.ty, &args)).collect();
            checker.function_body(id, declared, this, &params);
        });
        if self.env(env).origin.is_some() {
            self.functions.generic_exprs += self.program.exprs.len() - exprs_before;
        }
        true
    }

    /// The method `given` as the implementation of `wanted`, each with its owner, if they agree.
    pub fn implement(&mut self, wanted: (usize, Ty), given: (usize, Ty)) -> Option<FuncId> {
        self.note_implementation(wanted.0, given.0);
        let (theirs, ours) = (self.heading(wanted.0, wanted.1), self.heading(given.0, given.1));
        let signatures = [theirs.signature(), ours.signature()];
        if signatures[0] == signatures[1] && ours.variables.is_empty() {
            return self.function(given.0, given.1, &[]);
        }
        let mut types = signatures
            .iter()
            .flat_map(|signature| signature.params.iter().chain([&signature.result]));
        if !types.any(|&ty| ty == Ty::UNKNOWN) {
            let name = &self.declarations.functions[given.0].tree.name;
            let error = error!(
                name.span,
                "`{}` does not match its declaration in `{}`",
                name.text,
                self.show(wanted.1)
            )
            .with_help(format!("write `{}`", self.show_heading(&name.text, &theirs)));
            let error = theirs
                .place
                .into_iter()
                .fold(error, |error, place| self.point_at(error, place, "declared here"));
            self.report(error);
        }
        None
    }

    /// Reports that `who` does not give these methods of an interface or a set.
    pub fn report_missing_methods(&mut self, who: &str, span: Span, owner: Ty, missing: &[usize]) {
        let Some(&first) = missing.first() else { return };
        let heading = self.heading(first, owner);
        self.report_unknown(|this| {
            let name = |&decl: &usize| this.declarations.functions[decl].tree.name.as_str();
            let noun = if missing.len() == 1 { "method" } else { "methods" };
            let names = listed(missing.iter().map(name));
            let error = error!(span, "`{who}` lacks the {noun} {names} of `{}`", this.show(owner))
                .with_help(format!(
                    "add `{} {{ ... }}`",
                    this.show_heading(name(&first), &heading)
                ));
            heading
                .place
                .into_iter()
                .fold(error, |error, place| this.point_at(error, place, "declared here"))
        });
    }

    /// `int twice(int n)`
    pub fn show_heading(&self, name: &str, heading: &Heading) -> String {
        let task = if heading.is_task { "task " } else { "" };
        let params: Vec<_> = (heading.params.iter())
            .map(|param| {
                let default = if param.default.is_some() { " = ..." } else { "" };
                format!("{} {}{default}", self.show(param.ty), param.name).trim_end().to_owned()
            })
            .collect();
        format!("{task}{} {name}({})", self.show(heading.result), params.join(", "))
    }
}
