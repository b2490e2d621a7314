//! What a host offers to scripts: functions, and the types that they name.
//!
//! The compiler learns of it as the text of `extern` declarations. When bytecode is linked, each import
//! is checked against it again, so a `.syb` file that was built for another host is refused.

mod check;
mod keepers;
mod signature;
mod text;
mod types;

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use check::{ANY_OBJECT, ANY_SYMBOL, ANY_VALUE, function_spelling, with_suffix};
pub(crate) use check::{check_signature, check_value};
pub(crate) use keepers::Keepers;
pub use signature::Signature;
use symbel_bytecode::{Import, Provider, Type, Verified};
use symbel_sets::Set;
use symbel_vm::{HostFn, Linked};
pub use types::{Field, Form, Types};

use crate::value::{HostSymbol, ReadArgs, cancel_ticket, poll_ticket};
use crate::{Outcome, Scope, ScriptSet, ToScript, Value};

/// One use of `#[symbel::api]`.
#[symbel_sets::set]
pub struct Registration {
    /// Adds to the [`Api`] that it is given, if that is for the right host.
    pub register: fn(&mut dyn Any),
}

/// A host function as scripts see it. Types are as [`Value::describe`] spells them.
#[derive(Clone, Debug, Default)]
pub struct Declaration {
    /// Its name.
    pub name: String,
    /// Its doc comment.
    pub doc: String,
    /// For a member of a type or set, that type, which is also its first parameter.
    pub owner: Option<String>,
    /// Its parameters.
    pub params: Vec<Field>,
    /// Its result: `void` for none, and with `task ` in front for a task.
    pub result: String,
    /// For the getter of a set's field: the field's default as source text, which may be empty.
    pub field_default: Option<String>,
}

impl Declaration {
    /// The name of its import.
    fn path(&self) -> String {
        self.owner
            .as_ref()
            .map_or_else(|| self.name.clone(), |owner| format!("{owner}.{}", self.name))
    }
}

type Bind<S> = Arc<dyn Fn(Signature) -> HostFn<S> + Send + Sync>;

/// The functions and types that a host whose state is an `S` offers.
pub struct Api<S> {
    types: Types,
    functions: BTreeMap<String, (Declaration, Bind<S>)>,
    pub(crate) keepers: Arc<Keepers<S>>,
}

impl<S> Clone for Api<S> {
    fn clone(&self) -> Self {
        Api {
            types: self.types.clone(),
            functions: self.functions.clone(),
            keepers: Arc::clone(&self.keepers),
        }
    }
}

impl<S: 'static> Api<S> {
    /// All that `#[symbel::api]` declares for `S`, anywhere in the program.
    pub fn gather() -> Api<S> {
        let mut api =
            Api { types: Types::default(), functions: BTreeMap::new(), keepers: Arc::default() };
        Registration::iter().for_each(|registration| (registration.register)(&mut api));
        api
    }

    /// Adds a closure, which takes its arguments as a tuple.
    pub fn function<A: ReadArgs, R: ToScript>(
        &mut self,
        name: &str,
        body: impl Fn(&mut Scope<'_, S>, A) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        let params = A::describe(&mut self.types).into_iter().zip('a'..);
        let params = params.map(|(ty, name)| Field { name: name.into(), ty }).collect();
        let result = R::describe(&mut self.types);
        let body = Arc::new(body);
        self.declare(
            Declaration { name: name.into(), params, result, ..Declaration::default() },
            move |scope, signature, slots| {
                let args = A::read(scope, signature.params(), slots)?;
                let result = body(scope, args);
                signature.write_result(scope, slots, result)
            },
        );
        self
    }

    /// Shows scripts a type that no function names.
    pub fn add_type<T: Value>(&mut self) -> &mut Self {
        T::describe(&mut self.types);
        self
    }

    /// The types that are declared so far.
    pub fn types(&mut self) -> &mut Types {
        &mut self.types
    }

    /// Adds a function that reads its arguments from slots and writes its result over them.
    pub fn declare<F>(&mut self, declaration: Declaration, body: F)
    where
        F: Fn(&mut Scope<'_, S>, &Signature, &mut [u64]) -> Outcome + Clone + Send + Sync + 'static,
    {
        let path = declaration.path();
        if self
            .functions
            .insert(
                path.clone(),
                (declaration, Arc::new(move |signature| bind(body.clone(), signature))),
            )
            .is_some()
        {
            self.types.clashes.push(path);
        }
    }

    /// Adds a field of a set, with the function that gives it for the host's symbols.
    pub fn set_field<T: ScriptSet, V: ToScript + 'static>(
        &mut self,
        name: &str,
        doc: &str,
        default: &str,
        get: fn(&T) -> V,
    ) {
        let this = self.types.field::<HostSymbol<T>>("this");
        let declaration = Declaration {
            name: name.into(),
            doc: doc.into(),
            owner: Some(this.ty.clone()),
            params: vec![this],
            result: V::describe(&mut self.types),
            field_default: Some(default.into()),
        };
        self.declare(declaration, move |scope, signature, slots| {
            let symbol: HostSymbol<T> = signature.params().read(scope, slots)?;
            signature.write_result(scope, slots, get(&symbol))
        });
    }

    /// Refuses an API in which two things have one name.
    pub(crate) fn check(&self) -> Result<(), String> {
        self.types
            .clashes
            .first()
            .map_or(Ok(()), |name| Err(format!("the host declares `{name}` twice")))
    }

    /// Binds each import of `program`, or lists all that does not fit.
    pub(crate) fn link(&self, program: Arc<symbel_vm::Program>) -> Result<Linked<S>, String> {
        self.check()?;
        let module = program.module();
        let sets = module
            .types
            .iter()
            .filter_map(|ty| if let Type::Set(set) = ty { Some(set) } else { None });
        let mut problems: BTreeSet<String> =
            sets.filter_map(|set| self.types.check_symbols(set).err()).collect();
        let mut functions = Vec::new();
        for import in &module.imports {
            if let Provider::Host(name) = &import.provider {
                self.bind_import(module, name, import).map_or_else(
                    |problem| _ = problems.insert(problem),
                    |found| functions.push(found),
                );
            }
        }
        if !problems.is_empty() {
            return Err(Vec::from_iter(problems).join("\n"));
        }
        let mut functions = functions.into_iter();
        Linked::new(program, |_, _| functions.next()).map_err(|error| error.to_string())
    }

    fn bind_import(
        &self,
        module: &Verified,
        name: &str,
        import: &Import,
    ) -> Result<HostFn<S>, String> {
        let signature = Signature::new(module, &import.params, &import.results);
        let check = |params: &[String], results: &[String]| {
            check_signature(
                &self.types,
                module,
                name,
                (params, results),
                (&import.params, &import.results),
            )
        };
        let ticket = [check::TICKET.to_owned()];
        if let Some((declaration, bind)) = self.functions.get(name) {
            let params: Vec<_> = declaration.params.iter().map(|param| param.ty.clone()).collect();
            let is_task = declaration.result.starts_with("task ");
            check(
                &params,
                if is_task { &ticket } else { std::slice::from_ref(&declaration.result) },
            )?;
            return Ok(bind(signature));
        }
        let task =
            |step| self.functions.get(name.strip_suffix(step)?)?.0.result.strip_prefix("task ");
        if let Some(result) = task(".poll") {
            check(&ticket, &["bool".to_owned(), with_suffix(result.to_owned(), "?")])
                .map(|()| bind(poll_ticket, signature))
        } else if task(".cancel").is_some() {
            check(&ticket, &[]).map(|()| bind(cancel_ticket, signature))
        } else {
            Err(format!("the program needs the function `{name}`, which the host lacks"))
        }
    }
}

fn bind<S: 'static>(
    body: impl Fn(&mut Scope<'_, S>, &Signature, &mut [u64]) -> Outcome + Send + Sync + 'static,
    signature: Signature,
) -> HostFn<S> {
    HostFn::new(move |scope, slots| body(scope, &signature, slots))
}
