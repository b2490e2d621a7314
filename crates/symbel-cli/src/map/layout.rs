//! Gives each room a cell of a grid.
//!
//! Rooms that two-way compass exits join form a level, which is laid out by those directions. Each level
//! then goes, as one piece, to the nearest free place beside the exit that leads to it.

use std::collections::{HashSet, VecDeque};

use super::{Cell, World};

/// How far an exit may be stretched to find its room a free cell in the right direction.
const MAX_STRETCH: i32 = 3;

/// An exit, seen from either end.
#[derive(Clone, Copy)]
struct Link {
    to: usize,
    step: Cell,
    /// Whether its rooms are on one level.
    is_level: bool,
    is_two_way: bool,
}

/// The cell of each room. The least row and column are 0.
pub fn arrange(world: &World) -> Vec<Cell> {
    let links = links(world);
    let mut cells: Vec<Option<Cell>> = vec![None; world.rooms.len()];
    let mut taken = HashSet::new();
    let mut stairs = VecDeque::from([(world.start, (0, 0))]);
    let mut drops = VecDeque::new();
    let mut leftovers = (0..world.rooms.len()).map(|room| (room, (0, 0)));
    while let Some((first, wanted)) =
        stairs.pop_front().or_else(|| drops.pop_front()).or_else(|| leftovers.next())
    {
        if cells[first].is_some() {
            continue;
        }
        let (level, footprint) = level(first, &links);
        let fits =
            |origin: &Cell| footprint.iter().all(|&at| !taken.contains(&add(*origin, at, 1)));
        let origin = around(wanted).find(fits).expect("the grid has no end");
        taken.extend(footprint.iter().map(|&at| add(origin, at, 1)));
        for (room, at) in level {
            let cell = add(origin, at, 1);
            cells[room] = Some(cell);
            let others = links[room].iter().filter(|link| !link.is_level);
            // A two-way exit says more of where a level lies than a drop does.
            for link in others {
                let next = (link.to, add(cell, link.step, 1));
                if link.is_two_way { stairs.push_back(next) } else { drops.push_back(next) }
            }
        }
    }
    let least = cells.iter().flatten().fold((0, 0), |a, b| (b.0.min(a.0), b.1.min(a.1)));
    cells.iter().flatten().map(|&cell| add(cell, least, -1)).collect()
}

fn links(world: &World) -> Vec<Vec<Link>> {
    let mut links = vec![Vec::new(); world.rooms.len()];
    for sign in [1, -1] {
        for (from, exit) in world.exits() {
            let is_compass = exit.step != (0, 0);
            let step = match exit.way.as_str() {
                _ if is_compass => exit.step,
                "up" => (0, -1),
                "down" => (0, 1),
                "out" => (-1, 0),
                _ => (1, 0),
            };
            let is_two_way = world.way_back(from, exit).is_some();
            let is_level = is_compass && is_two_way;
            let (from, to) = if sign > 0 { (from, exit.to) } else { (exit.to, from) };
            links[from].push(Link { to, step: add((0, 0), step, sign), is_level, is_two_way });
        }
    }
    links
}

/// The rooms of `first`'s level with their cells, and those cells as a set.
fn level(first: usize, links: &[Vec<Link>]) -> (Vec<(usize, Cell)>, HashSet<Cell>) {
    let mut placed = vec![(first, (0, 0))];
    let mut seen = HashSet::from([first]);
    let mut covered = HashSet::from([(0, 0)]);
    let mut next = 0;
    while let Some(&(room, at)) = placed.get(next) {
        next += 1;
        for link in links[room].iter().filter(|link| link.is_level && seen.insert(link.to)) {
            let straight = (1..=MAX_STRETCH).map(|length| add(at, link.step, length));
            let mut choices = straight.chain(around(add(at, link.step, 1)));
            let cell = choices.find(|cell| !covered.contains(cell)).expect("the grid has no end");
            covered.insert(cell);
            placed.push((link.to, cell));
        }
    }
    (placed, covered)
}

fn add(cell: Cell, step: Cell, times: i32) -> Cell {
    (cell.0 + step.0 * times, cell.1 + step.1 * times)
}

/// All cells, in diamonds of growing size about `centre`.
fn around(centre: Cell) -> impl Iterator<Item = Cell> {
    let diamond = |size: i32| {
        (0..size).flat_map(move |i| [(size - i, i), (i - size, -i), (-i, size - i), (i, i - size)])
    };
    std::iter::once((0, 0)).chain((1..).flat_map(diamond)).map(move |step| add(centre, step, 1))
}
