//! The declarations that must keep one name, and every place where that name stands for them.
//!
//! A method of an interface or a set is tied to each that gives it. Members of different types are tied
//! by a generic body that names them all at one place. Ties are followed through every program that
//! has one of the declarations.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use symbel_compiler::{Reference, Referent};
use symbel_syntax::{FileId, Span, TokenKind};

use crate::workspace::{Cursor, Program, Source, Workspace, is_library};

/// A [`Referent`] that means the same in every program.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Member {
    Declared(String, Span),
    Module(String),
    BuiltIn(&'static str),
}

impl Member {
    fn new(program: &Program, referent: Referent) -> Member {
        match referent {
            Referent::Declared(file, span) => Member::at(program, (file, span)),
            Referent::Module(file) => Member::Module(program.source(file).path.clone()),
            Referent::Row(name) => Member::BuiltIn(name),
            Referent::Type => Member::BuiltIn("<type>"),
            Referent::Property => Member::BuiltIn("<property>"),
        }
    }

    fn at(program: &Program, (file, span): (FileId, Span)) -> Member {
        Member::Declared(program.source(file).path.clone(), span)
    }
}

/// The places in one file.
pub struct Places {
    pub source: Rc<Source>,
    pub spans: BTreeMap<Span, Roles>,
}

/// In what way the name at one place belongs to the family.
#[derive(Clone, Copy, Default)]
pub struct Roles {
    /// Whether it is the `x` of `Point{x}`, which has both roles, though perhaps in different families.
    pub is_shorthand: bool,
    /// As a field of a record literal.
    pub is_label: bool,
    pub is_other: bool,
}

pub struct Family {
    pub name: String,
    pub members: BTreeSet<Member>,
    pub programs: Vec<Rc<Program>>,
    /// By path.
    pub places: BTreeMap<String, Places>,
}

impl Family {
    /// That of the name at the cursor.
    pub fn at(workspace: &Workspace, cursor: &Cursor) -> Option<Family> {
        let first = cursor.names().first()?;
        let mut family = Family {
            name: cursor.source().slice(first.span).to_owned(),
            members: BTreeSet::from([Member::new(&cursor.program, first.referent)]),
            programs: vec![cursor.program.clone()],
            places: BTreeMap::new(),
        };
        let mut searched = BTreeSet::new();
        loop {
            for member in &family.members {
                if let Member::Declared(path, _) | Member::Module(path) = member
                    && !is_library(path)
                    && searched.insert(path.clone())
                {
                    let mut entries = workspace.entries(path);
                    entries.retain(|entry| family.programs.iter().all(|it| it.entry != *entry));
                    family.programs.extend(entries.iter().map(|entry| workspace.program(entry)));
                }
            }
            let count = family.members.len();
            for program in family.programs.clone() {
                family.grow(&program);
            }
            if family.members.len() == count {
                return Some(family);
            }
        }
    }

    fn grow(&mut self, program: &Program) {
        for pair in &program.implementations {
            if program.source(pair[0].0).slice(pair[0].1) == self.name {
                self.join(pair.map(|place| Member::at(program, place)).into());
            }
        }
        let name = self.name.clone();
        for (source, meanings) in spelled(program, &name) {
            if self.join(meanings.iter().map(|it| Member::new(program, it.referent)).collect()) {
                let new = || Places { source: source.clone(), spans: BTreeMap::new() };
                let places = self.places.entry(source.path.clone()).or_insert_with(new);
                let Reference { file, span, is_label, .. } = meanings[0];
                let roles = places.spans.entry(span).or_default();
                roles.is_shorthand = program
                    .names_at(file, span.start)
                    .iter()
                    .any(|it| it.is_label)
                    && source.code_after(span.end).is_none_or(|next| next.kind != TokenKind::Colon);
                roles.is_label |= is_label;
                roles.is_other |= !is_label;
            }
        }
    }

    /// Takes in all of `tied` if it has one of them, and tells whether it has.
    fn join(&mut self, tied: Vec<Member>) -> bool {
        let is_related = tied.iter().any(|member| self.members.contains(member));
        if is_related {
            self.members.extend(tied);
        }
        is_related
    }
}

/// Each place where `name` is written, with all that it stands for there in one role.
pub fn spelled<'p>(
    program: &'p Program,
    name: &'p str,
) -> impl Iterator<Item = (&'p Rc<Source>, &'p [Reference])> {
    let files = program.files().filter(move |(_, source)| source.text().contains(name));
    files.flat_map(move |(file, source)| {
        let places =
            program.names(file).chunk_by(|a, b| (a.span, a.is_label) == (b.span, b.is_label));
        places.filter(move |it| source.slice(it[0].span) == name).map(move |it| (source, it))
    })
}
