//! The host of the tests.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use symbel::{Callback, Finisher, Function, Handle, Object, Outcome, Scope, Task, Word};

#[derive(Default)]
pub struct Game {
    pub output: Arc<Mutex<String>>,
    pub positions: Vec<[f32; 2]>,
    pub title: String,
    pub listeners: Vec<Callback<(i64,), String>>,
    pub followed: Option<Object>,
    pub cursor: Option<Handle<Sprite>>,
    pub questions: Vec<(String, Finisher<i64>)>,
    /// Each sprite holds a clone.
    pub texture: Arc<()>,
    pub mana: i64,
}

impl Game {
    pub fn take_output(&self) -> String {
        std::mem::take(&mut self.output.lock().unwrap())
    }
}

/// A thing in the world.
#[derive(Clone, Copy, Debug, PartialEq, symbel::Value)]
pub struct Entity(pub u32);

#[derive(Clone, Debug, PartialEq, symbel::Value)]
pub struct Item {
    pub name: String,
    pub tint: [f32; 3],
    pub owner: Option<Entity>,
    #[symbel(name = "kind")]
    pub class: Word,
}

#[derive(Clone, Debug, PartialEq, symbel::Value)]
pub enum Loot {
    Nothing,
    Coins(u8),
    Gear { item: Item, worn: bool },
    Both(Box<Loot>, Box<Loot>),
    Chest(Vec<Loot>),
}

#[derive(Clone, Copy, Debug, PartialEq, symbel::Value)]
pub enum Input {
    Quit,
    Zoom(f64),
    Press { key: i32, repeats: i32 },
}

#[derive(symbel::Opaque)]
pub struct Sprite {
    pub frame: i64,
    _texture: Arc<()>,
}

#[symbel::api]
impl Game {
    /// Creates an entity.
    fn create(&mut self, at: [f32; 2]) -> Entity {
        self.positions.push(at);
        Entity(self.positions.len() as u32 - 1)
    }

    fn position(&self, of: Entity) -> Option<[f32; 2]> {
        self.positions.get(of.0 as usize).copied()
    }

    fn rename(&mut self, first: &str, last: &str) -> &str {
        self.title = format!("{first} {last}");
        &self.title
    }

    fn total(amounts: &[i64]) -> i64 {
        amounts.iter().sum()
    }

    fn tally(names: Vec<String>) -> BTreeMap<String, usize> {
        names.iter().map(|name| (name.clone(), name.len())).collect()
    }

    fn label(item: &Item, input: Input) -> String {
        format!("{} {input:?}", item.name)
    }

    fn echo(loot: Loot) -> Loot {
        loot
    }

    fn parse(digits: &str) -> Result<i64, std::num::ParseIntError> {
        digits.parse()
    }

    fn crash(&self) {
        panic!("the roof fell in")
    }

    fn listen(&mut self, listener: Callback<(i64,), String>) {
        self.listeners.push(listener);
    }

    fn follow(&mut self, target: Object) {
        self.followed = Some(target);
    }

    fn set_cursor(&mut self, sprite: Handle<Sprite>) {
        self.cursor = Some(sprite);
    }

    fn cursor(&self) -> Option<Handle<Sprite>> {
        self.cursor.clone()
    }

    fn ask(&mut self, question: String) -> Task<i64> {
        let (task, finisher) = Task::new();
        self.questions.push((question, finisher));
        task
    }

    fn blink() -> Task {
        Task::ready(())
    }

    #[symbel(skip)]
    pub fn sprites_alive(&self) -> usize {
        Arc::strong_count(&self.texture) - 1
    }
}

#[symbel::api(Game)]
impl Sprite {
    #[symbel(name = "new_sprite")]
    pub fn new(game: &Game) -> Self {
        Sprite { frame: 0, _texture: Arc::clone(&game.texture) }
    }

    fn advance(&mut self, by: i64) -> i64 {
        self.frame += by;
        self.frame
    }

    fn copy_frame(&mut self, from: &Self) {
        self.frame = from.frame;
    }
}

#[symbel::api(Game)]
fn bounce(scope: &mut Scope<Game>, name: &str, n: i64) -> Outcome<i64> {
    scope.state().mana += 1;
    Function::<(i64,), i64>::find(scope, name)
        .expect("the tests name real functions")
        .call_in(scope, (n,))
}

#[symbel::api]
fn spend(game: &mut Game, r#in: i64) -> bool {
    game.mana -= r#in;
    game.mana >= 0
}
