//! Calls of the library, whose type variables are read off the operands unless the text gives them.

use symbel_bytecode::library::{Param, Shape};
use symbel_bytecode::{Import, Kind, Native, Op, Operand, Provider, Type, TypeId};

use super::mnemonics::of_native;
use super::select::{Choice, Selector};
use super::{Known, Statement};
use crate::errors::{Fallible, fail};
use crate::reference;

/// The types of `T` and `V`.
type Variables = [Option<TypeId>; 2];

impl Selector<'_, '_> {
    pub fn library(
        &mut self,
        statement: &Statement<'_>,
        args: &[Known],
        native: Native,
        given: &[TypeId],
    ) -> Fallible<Choice> {
        let (row, span) = (native.info(), statement.span);
        let mut variables = [given.first().copied(), given.get(1).copied()];
        let (mut params, mut wanted, mut defaults) = (Vec::new(), Vec::new(), Vec::new());
        for param in row.params {
            let position = wanted.len();
            let ty = match (self.instance(&param.shape, variables), args.get(position)) {
                (Some(ty), _) => ty,
                (None, None) => {
                    return Err(self.wrong_count(statement, row.params.len().max(position + 1)));
                }
                (None, Some(arg)) => {
                    let ty = match arg.held.unwrap_or(Kind::STRING.or_null()) {
                        // A container that may be null is refused later, with better advice.
                        Kind::Nullable(ty) if !matches!(param.shape, Shape::T | Shape::V) => ty,
                        kind => self.scope.type_of(kind),
                    };
                    if !bind(&self.scope.module.types, &param.shape, ty, &mut variables) {
                        let wanted = format!("`{}`", reference::shape_name(&param.shape));
                        return Err(self.mismatch(statement, args, position, &wanted, None));
                    }
                    ty
                }
            };
            params.push(ty);
            match default_of(param) {
                Some(default) if position == args.len() => defaults.push(default),
                _ => wanted.extend(&self.layout(ty, span)?.leaves),
            }
        }
        let results = row.results.iter().map(|shape| self.instance(shape, variables));
        let Some(results) = results.collect::<Option<Vec<_>>>() else {
            let name = of_native(native);
            let example = if matches!(row.results, [Shape::Map]) { "string, int" } else { "int" };
            let help = format!("give them in angle brackets, as in `{name}<{example}>`");
            return fail(span, format!("the operands of `{name}` do not tell its types"), help);
        };
        let kinds = self.leaves(&results, span)?;
        let import =
            self.scope.import(Import { provider: Provider::Library(native), params, results });
        Ok(Choice {
            constants: defaults.into(),
            ..Choice::new(Op::CallImport { import }, wanted, kinds)
        })
    }

    /// The type that `shape` stands for, unless that needs a variable that is not bound.
    fn instance(&mut self, shape: &Shape, variables @ [t, v]: Variables) -> Option<TypeId> {
        let composed = match shape {
            Shape::Is(ty) => return Some(*ty),
            Shape::T => return t,
            Shape::V => return v,
            Shape::Action => return None,
            Shape::Array(item) => Type::Array(self.instance(item, variables)?),
            Shape::Optional(content) => Type::Optional(self.instance(content, variables)?),
            Shape::Map => Type::Map(t?, v?),
            Shape::Graph => Type::Graph(t?),
        };
        Some(self.scope.compose(composed))
    }
}

/// Binds the variables of `shape`, and tells whether `ty` has that shape.
fn bind(types: &[Type], shape: &Shape, ty: TypeId, variables: &mut Variables) -> bool {
    match (shape, &types[ty.index()]) {
        (Shape::T, _) => variables[0] = Some(ty),
        (Shape::V, _) => variables[1] = Some(ty),
        (Shape::Array(shape), Type::Array(part))
        | (Shape::Optional(shape), Type::Optional(part)) => {
            return bind(types, shape, *part, variables);
        }
        (Shape::Map, Type::Map(key, value)) => *variables = [Some(*key), Some(*value)],
        (Shape::Graph, Type::Graph(key)) => variables[0] = Some(*key),
        (Shape::Action, Type::Interface(_)) => {}
        _ => return false,
    }
    true
}

fn default_of(param: &Param) -> Option<Operand> {
    let text = param.default?;
    text.parse().map(Operand::Int).ok().or_else(|| text.parse().map(Operand::float).ok())
}
