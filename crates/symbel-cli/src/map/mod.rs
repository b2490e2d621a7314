//! A story's map: its rooms and exits as the library prints them, their layout, and the picture.

mod layout;
pub mod svg;

use symbel::{RuntimeError, Vm};

use crate::transcript::play;

/// A cell of the grid, or a step on it: right, then down.
type Cell = (i32, i32);

pub struct World {
    pub title: String,
    start: usize,
    rooms: Vec<Room>,
}

struct Room {
    title: String,
    is_dark: bool,
    exits: Vec<Exit>,
    /// Whether exits lead to it from the start, through doors and refusals too.
    is_reachable: bool,
}

struct Exit {
    to: usize,
    way: String,
    /// `(0, 0)` for a way that is not on the compass.
    step: Cell,
    door: String,
}

impl World {
    /// Asks the program of a new VM for its world, if it is a story.
    pub fn of(vm: &mut Vm) -> Result<Option<World>, RuntimeError> {
        // Any other program would be run to its end, which it may not have.
        if !vm.program().bytecode().files.iter().any(|file| file.path.ends_with("story.sy")) {
            return Ok(None);
        }
        // `main` runs as far as `play`, so the map has the exits that it makes.
        Ok(World::parse(&play(vm, [].into(), vec!["--print-map".into()])?.screen))
    }

    /// Reads what `print_map` of the library prints, after whatever `main` printed before.
    pub fn parse(printed: &str) -> Option<World> {
        let index = |id: &str| id.parse::<usize>().ok()?.checked_sub(1);
        let step = |text: &str| Some(text.parse::<i64>().ok()?.signum() as i32);
        let mut lines = printed.rsplit_once("\nstory\t")?.1.lines();
        let (title, start) = lines.next()?.split_once('\t')?;
        let mut world = World { title: title.into(), start: index(start)?, rooms: Vec::new() };
        for line in lines {
            match line.split('\t').collect::<Vec<_>>()[..] {
                ["room", title, dark] => world.rooms.push(Room {
                    title: title.into(),
                    is_dark: dark == "true",
                    exits: Vec::new(),
                    is_reachable: false,
                }),
                ["exit", from, to, way, x, y, door] => {
                    let to = index(to).filter(|&to| to < world.rooms.len())?;
                    let step = (step(x)?, step(y)?);
                    let exit = Exit { to, way: way.into(), step, door: door.into() };
                    world.rooms.get_mut(index(from)?)?.exits.push(exit);
                }
                _ => {}
            }
        }
        let mut pending = vec![world.start];
        while let Some(next) = pending.pop() {
            let room = world.rooms.get_mut(next)?;
            if !std::mem::replace(&mut room.is_reachable, true) {
                pending.extend(room.exits.iter().map(|exit| exit.to));
            }
        }
        Some(world)
    }

    /// Each exit, with the room that it leaves.
    fn exits(&self) -> impl Iterator<Item = (usize, &Exit)> {
        let rooms = self.rooms.iter().enumerate();
        rooms.flat_map(|(from, room)| room.exits.iter().map(move |exit| (from, exit)))
    }

    /// The exit that undoes `exit`, the opposite one if there are several.
    fn way_back(&self, from: usize, exit: &Exit) -> Option<&Exit> {
        let back = self.rooms[exit.to].exits.iter().filter(|back| back.to == from);
        back.min_by_key(|back| back.step != (-exit.step.0, -exit.step.1))
    }

    /// The size of the world, its unreachable rooms and its one-way exits, a line for each.
    pub fn report(&self) -> Vec<String> {
        let title = |room: usize| &self.rooms[room].title;
        let mut lines =
            vec![format!("rooms: {}, exits: {}", self.rooms.len(), self.exits().count())];
        let unreachable = self.rooms.iter().filter(|room| !room.is_reachable);
        lines.extend(unreachable.map(|room| format!("unreachable: {}", room.title)));
        let one_way = self.exits().filter(|(from, exit)| self.way_back(*from, exit).is_none());
        lines.extend(one_way.map(|(from, exit)| {
            format!("one-way: {} from {} to {}", exit.way, title(from), title(exit.to))
        }));
        lines
    }
}
