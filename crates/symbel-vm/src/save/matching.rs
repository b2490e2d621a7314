//! Which type, field, variant, symbol and global of a program stands for each one in a save.

use foldhash::HashMap;
use symbel_bytecode::continuity::Fingerprint;
use symbel_bytecode::{GlobalId, InitialValue, Name, Role, Set, Type, TypeId, Verified};

use super::align::Aligner;
use super::catalogue::{Catalogue, Sort, offset, records};
use super::format::{Fields, Saved, SavedId, Schema};
use super::names::{Listed, Renames};

pub struct Matching<'m> {
    module: &'m Verified,
    pub catalogue: Catalogue<'m>,
    /// By saved type. No two have the same type of the program.
    pub types: Vec<Match<'m>>,
    pub globals: Vec<Option<GlobalId>>,
    defaults: HashMap<(TypeId, u32), &'m InitialValue>,
    /// For each type of the program, whether a variable of it needs no initial value.
    has_zero: Vec<bool>,
}

/// What a saved type that has a name or code has become.
#[derive(Default)]
pub struct Match<'m> {
    pub ty: Option<TypeId>,
    /// By saved variant. A record has one.
    pub variants: Vec<Option<Variant<'m>>>,
    /// By saved id less one: the new id.
    pub symbols: Vec<Option<u32>>,
}

pub struct Variant<'m> {
    pub index: usize,
    /// By saved field.
    pub targets: Vec<Option<Target<'m>>>,
    /// The fields that the save lacks.
    pub added: Vec<Target<'m>>,
}

/// A field of the program.
#[derive(Clone, Copy)]
pub struct Target<'m> {
    pub name: &'m str,
    pub ty: TypeId,
    pub offset: usize,
    pub default: Option<&'m InitialValue>,
    /// Whether it has an initial value, declared or zero.
    pub can_start: bool,
}

impl<'m> Matching<'m> {
    pub fn new(schema: &Schema, module: &'m Verified, aligner: &mut Aligner) -> Matching<'m> {
        let defaults = module.continuity.defaults.iter();
        let mut matching = Matching {
            module,
            catalogue: Catalogue::new(module),
            types: schema.types.iter().map(|_| Match::default()).collect(),
            globals: Vec::new(),
            defaults: defaults.map(|it| ((it.ty, it.field), &it.value)).collect(),
            has_zero: Vec::with_capacity(module.types.len()),
        };
        matching.find_zeros();
        let renames = Renames::new(module);
        matching.match_named_types(schema, &renames);
        matching.match_code(schema, &renames, aligner);
        for (saved, id) in schema.types.iter().zip(0..) {
            matching.match_members(saved, id, &renames, aligner);
        }
        matching.match_globals(schema, &renames);
        matching
    }

    /// What a struct stores inline is listed before it.
    fn find_zeros(&mut self) {
        for (ty, id) in self.module.types.iter().zip((0..).map(TypeId)) {
            let has_zero = match ty {
                Type::Struct(record) => {
                    (0..record.fields.len()).all(|at| self.target(id, 0, at).can_start)
                }
                Type::Enum(_) | Type::Object(_) | Type::Interface(_) => false,
                Type::Set(_) | Type::Host(_) | Type::Snapshot => false,
                _ => true,
            };
            self.has_zero.push(has_zero);
        }
    }

    pub fn target(&self, owner: TypeId, variant: usize, position: usize) -> Target<'m> {
        let (variants, layout) = records(self.module, owner);
        let field = &variants[variant].fields[position];
        let default = self.defaults.get(&(owner, position as u32)).copied();
        let declared = &self.module.types[owner.index()];
        let is_capture = matches!(declared, Type::Object(object) if object.role == Role::Closure);
        Target {
            name: &field.name.text,
            ty: field.ty,
            offset: offset(layout, variant, position),
            default,
            can_start: !is_capture && (default.is_some() || self.has_zero[field.ty.index()]),
        }
    }

    fn match_named_types(&mut self, schema: &Schema, renames: &Renames) {
        let named = schema.types.iter().enumerate().filter_map(|(id, saved)| {
            let (sort, name) = match saved {
                Saved::Record(name, _) => (Sort::Record, name),
                Saved::Enum(name, _) => (Sort::Enum, name),
                Saved::Symbol(name, ..) => (Sort::Set, name),
                Saved::Host(name) => (Sort::Host, name),
                _ => return None,
            };
            Some((id, (sort, &*name.text, &*name.origin)))
        });
        let (old_ids, old): (Vec<_>, Vec<_>) = named.unzip();
        let names = self.catalogue.names.iter().zip((0..).map(TypeId));
        let named =
            names.filter_map(|(it, id)| it.as_ref().map(|(sort, name)| (id, (*sort, name))));
        let (new_ids, new): (Vec<_>, Vec<_>) = named.unzip();
        for (id, partner) in old_ids.into_iter().zip(renames.pair(Listed::Some, &old, &new)) {
            self.types[id].ty = partner.map(|partner| new_ids[partner as usize]);
        }
    }

    fn match_code(&mut self, schema: &Schema, renames: &Renames, aligner: &mut Aligner) {
        let families = &self.module.continuity.families;
        let old: Vec<_> =
            schema.families.iter().map(|it| (it.kin, &*it.name.text, &*it.name.origin)).collect();
        let new: Vec<_> = families.iter().map(|family| (family.kin, &family.name)).collect();
        let partners = renames.pair(Listed::Some, &old, &new).into_iter().zip(&schema.families);
        let members = partners.map(|(partner, old)| {
            let new = &families[partner? as usize].members;
            let prints: Vec<_> = new.iter().map(|member| member.print).collect();
            Some((new, aligner.unordered(&old.members, &prints)))
        });
        let members: Vec<_> = members.collect();
        let mut taken = vec![false; self.module.types.len()];
        for (saved, found) in schema.types.iter().zip(&mut self.types) {
            let (Saved::Closure(code, _) | Saved::Frame(code, _)) = saved else { continue };
            let Some((new, partners)) = &members[code.family as usize] else { continue };
            let Some(member) = partners[code.member as usize].map(|at| &new[at as usize]) else {
                continue;
            };
            let ty = match saved {
                Saved::Frame(..) => member.frame.filter(|&ty| self.catalogue.routine(ty).is_some()),
                _ => member.value,
            };
            found.ty = ty.filter(|ty| !std::mem::replace(&mut taken[ty.index()], true));
        }
    }

    fn match_members(
        &mut self,
        saved: &Saved,
        id: usize,
        renames: &Renames,
        aligner: &mut Aligner,
    ) {
        let Some(ty) = self.types[id].ty else { return };
        match (saved, &self.module.types[ty.index()]) {
            (Saved::Record(_, fields) | Saved::Closure(_, fields), _) => {
                self.types[id].variants = vec![Some(self.variant(fields, ty, 0, renames))];
            }
            (Saved::Enum(_, old), Type::Enum(new)) => {
                let names = new.variants.iter().map(|variant| &variant.name);
                let partners = renames.pair_members(old.iter().map(|(name, _)| name), names);
                let variants = old.iter().zip(partners).map(|((_, fields), partner)| {
                    Some(self.variant(fields, ty, partner? as usize, renames))
                });
                self.types[id].variants = variants.collect();
            }
            (Saved::Symbol(_, names, prints), Type::Set(set)) => {
                let prints = [prints, self.catalogue.unnamed(ty)];
                self.types[id].symbols = symbols(names, set, prints, renames, aligner);
            }
            _ => {}
        }
    }

    fn variant(&self, old: &Fields, ty: TypeId, index: usize, renames: &Renames) -> Variant<'m> {
        let new = &records(self.module, ty).0[index].fields;
        let names = new.iter().map(|field| &field.name);
        let partners = renames.pair_members(old.iter().map(|(name, _)| name), names);
        let mut fields: Vec<_> =
            (0..new.len()).map(|at| Some(self.target(ty, index, at))).collect();
        let targets =
            partners.into_iter().map(|partner| fields[partner? as usize].take()).collect();
        Variant { index, targets, added: fields.into_iter().flatten().collect() }
    }

    /// A field of symbols is looked for within its set.
    fn match_globals(&mut self, schema: &Schema, renames: &Renames) {
        let old = schema.globals.iter().map(|global| {
            let set = global.rows.as_ref().map(|&(set, _)| self.ty(set));
            (set, &*global.name.text, &*global.name.origin)
        });
        let new = self.module.globals.iter().map(|global| (global.set.map(Some), &global.name));
        let partners = renames.pair(Listed::All, &Vec::from_iter(old), &Vec::from_iter(new));
        self.globals = partners.into_iter().map(|partner| partner.map(GlobalId)).collect();
    }

    #[inline]
    pub fn ty(&self, saved: SavedId) -> Option<TypeId> {
        self.types[saved as usize].ty
    }
}

/// The new id of each saved symbol. `prints` are those of the unnamed ones, old and new.
fn symbols(
    old: &[String],
    new: &Set,
    prints: [&[Fingerprint]; 2],
    renames: &Renames,
    aligner: &mut Aligner,
) -> Vec<Option<u32>> {
    let all = new.symbols.iter().map(|symbol| &symbol.name).zip(1..);
    let (unnamed, named): (Vec<(&Name, u32)>, Vec<_>) = all.partition(|it| it.0.text.is_empty());
    let old_names = old.iter().filter(|name| !name.is_empty());
    let mut by_name = renames.pair_members(old_names, named.iter().map(|it| it.0)).into_iter();
    // Assembly gives its unnamed symbols no fingerprints, which makes them all alike.
    let padded = |prints: &[Fingerprint], len: usize| {
        let mut prints = prints.to_vec();
        prints.resize(len, Fingerprint::default());
        prints
    };
    let old_prints = padded(prints[0], old.len() - by_name.len());
    let mut by_print =
        aligner.unordered(&old_prints, &padded(prints[1], unnamed.len())).into_iter();
    let id = |name: &String| match name.is_empty() {
        true => Some(unnamed[by_print.next()?? as usize].1),
        false => Some(named[by_name.next()?? as usize].1),
    };
    old.iter().map(id).collect()
}
