//! Pairs the names in a save with those of a program, which may have moved or been renamed.

use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use symbel_bytecode::{Module, Name, Type};

/// The most earlier spellings that one name is tried under.
const MOST_SPELLINGS: usize = 64;

/// A pairing that is made in rounds, each of which looks at what the ones before have left.
pub struct Pairing {
    /// For each old item, the new one.
    pub partners: Vec<Option<u32>>,
    pub taken: Vec<bool>,
}

/// How many items may have a key for them to be paired by it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Twins {
    /// One on each side.
    None,
    /// As many on one side as on the other. They are paired in order.
    Balanced,
}

impl Pairing {
    pub fn new(old: usize, new: usize) -> Pairing {
        Pairing { partners: vec![None; old], taken: vec![false; new] }
    }

    /// Pairs the items that have a key in common.
    pub fn round<K: Hash + Eq, Keys: IntoIterator<Item = K>>(
        &mut self,
        twins: Twins,
        old_key: impl Fn(usize) -> K,
        new_keys: impl Fn(usize) -> Keys,
    ) {
        let mut groups: HashMap<K, (usize, VecDeque<usize>)> = HashMap::default();
        let unpaired: Vec<_> =
            (0..self.partners.len()).filter(|&old| self.partners[old].is_none()).collect();
        if unpaired.is_empty() {
            return;
        }
        unpaired.iter().for_each(|&old| groups.entry(old_key(old)).or_default().0 += 1);
        for new in (0..self.taken.len()).filter(|&new| !self.taken[new]) {
            for key in new_keys(new) {
                groups.entry(key).and_modify(|group| group.1.push_back(new));
            }
        }
        groups.retain(|_, (olds, news)| {
            *olds == news.len() && (*olds == 1 || twins == Twins::Balanced)
        });
        for old in unpaired {
            if let Some(new) = groups.get_mut(&old_key(old)).and_then(|group| group.1.pop_front()) {
                self.pair(old, new);
            }
        }
    }

    /// Does nothing if `new` has a partner.
    pub fn pair(&mut self, old: usize, new: usize) {
        if !std::mem::replace(&mut self.taken[new], true) {
            self.partners[old] = Some(new as u32);
        }
    }
}

/// Whether a save lists all names of a kind that its program had, or only those that it uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    All,
    Some,
}

/// The earlier names of a program's types and symbols, which occur within other names.
pub struct Renames<'m>(HashMap<&'m str, Vec<&'m str>>);

impl<'m> Renames<'m> {
    pub fn new(module: &'m Module) -> Renames<'m> {
        let symbols = module.types.iter().flat_map(|ty| match ty {
            Type::Set(set) => &set.symbols[..],
            _ => &[],
        });
        let names = module.types.iter().filter_map(Type::name).chain(symbols.map(|it| &it.name));
        let mut renames: HashMap<&str, Vec<&str>> = HashMap::default();
        for name in names.filter(|name| !name.was.is_empty()) {
            let own = name.text.split('<').next().unwrap_or_default();
            renames.insert(own, name.was.iter().map(String::as_str).collect());
        }
        Renames(renames)
    }

    /// What `name` may have been before: `Stack<Foe>.add` may have been `Pile<Enemy>.push`.
    fn spellings(&self, name: &Name) -> Vec<String> {
        let is_sign = |letter: char| !(letter.is_alphanumeric() || letter == '_');
        if !name.text.contains(is_sign) || self.0.is_empty() && name.was.is_empty() {
            return name.was.clone();
        }
        let parts: Vec<&str> = name.text.split_inclusive(is_sign).collect();
        let (mut depth, mut own) = (0, 0);
        for (index, part) in parts.iter().enumerate() {
            own = if depth == 0 && !part.starts_with(is_sign) { index } else { own };
            depth += i32::from(part.ends_with('<')) - i32::from(part.ends_with('>'));
        }
        let mut spellings = vec![String::new()];
        for (index, part) in parts.iter().enumerate() {
            let (word, sign) = part.split_at(part.trim_end_matches(is_sign).len());
            let mut choices = vec![word];
            match self.0.get(word) {
                _ if index == own => choices.extend(name.was.iter().map(String::as_str)),
                earlier => choices.extend(earlier.into_iter().flatten()),
            }
            let longer = spellings.iter().flat_map(|start| {
                choices.iter().map(move |choice| format!("{start}{choice}{sign}"))
            });
            spellings = longer.take(MOST_SPELLINGS).collect();
        }
        spellings.split_off(1)
    }

    /// For each old name, the position of the new one of the same sort that stands for it.
    ///
    /// An old name is a sort, a text and an origin. The origin only tells equal texts apart.
    pub fn pair<S: Copy + Hash + Eq>(
        &self,
        listed: Listed,
        old: &[(S, &str, &str)],
        new: &[(S, &Name)],
    ) -> Vec<Option<u32>> {
        let mut pairing = Pairing::new(old.len(), new.len());
        let earlier: Vec<_> = new.iter().map(|(_, name)| self.spellings(name)).collect();
        let text = |at: usize| (old[at].0, old[at].1);
        let renamed = |at: usize| earlier[at].iter().map(move |text| (new[at].0, text.as_str()));
        let own = |at: usize| (new[at].0, new[at].1.text.as_str());

        // After `@was(hp) int health; int hp;` an old `hp` is the health, unless the save has both.
        if listed == Listed::All && earlier.iter().any(|texts| !texts.is_empty()) {
            let saved: HashSet<_> = (0..old.len()).map(text).collect();
            let keys = |at| renamed(at).take(if saved.contains(&own(at)) { 0 } else { usize::MAX });
            pairing.round(Twins::None, text, keys);
        }
        let origin = |at: usize| new[at].1.origin.as_str();
        pairing.round(Twins::Balanced, |at| (text(at), old[at].2), |at| [(own(at), origin(at))]);
        pairing.round(Twins::None, text, |at| [own(at)]);
        let renamed_here = |at| renamed(at).map(move |text| (text, origin(at)));
        pairing.round(Twins::None, |at| (text(at), old[at].2), renamed_here);
        pairing.round(Twins::None, text, renamed);
        pairing.partners
    }

    /// As [`pair`](Self::pair), for fields, variants and symbols.
    pub fn pair_members<'o, 'n>(
        &self,
        old: impl Iterator<Item = &'o String>,
        new: impl Iterator<Item = &'n Name>,
    ) -> Vec<Option<u32>> {
        let old: Vec<_> = old.map(|text| ((), text.as_str(), "")).collect();
        let new: Vec<_> = new.map(|name| ((), name)).collect();
        self.pair(Listed::All, &old, &new)
    }
}
