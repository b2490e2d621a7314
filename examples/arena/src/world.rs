//! The bodies in the arena, and what scripts may do with them. Rust moves and collides; scripts decide.

use macroquad::math::{Vec2, vec2};
use symbel::{Finisher, Task};

pub const SIZE: Vec2 = vec2(960.0, 600.0);

/// A body in the arena. It stays valid, as a dead one, after the body is gone.
#[derive(Clone, Copy, PartialEq, symbel::Value)]
pub struct Entity(pub u64);

/// Who a body fights for.
#[derive(Clone, Copy, PartialEq, symbel::Value)]
pub enum Side {
    Hero,
    Foe,
}

/// How a body is drawn, and how large it is.
#[derive(Clone, Copy, symbel::Value)]
pub struct Look {
    pub colour: [f32; 3],
    pub radius: f32,
    pub corners: u8,
}

pub struct Body {
    pub id: Entity,
    pub side: Side,
    pub look: Look,
    pub at: Vec2,
    pub velocity: Vec2,
    /// A shot has none.
    pub health: Option<(i64, i64)>,
    /// Seconds since it was last hit.
    pub unhurt_for: f32,
}

pub struct Speech {
    pub speaker: String,
    pub line: String,
    pub heard: Finisher,
}

#[derive(Default)]
pub struct World {
    /// In the order of their ids.
    pub bodies: Vec<Body>,
    created: u64,
    pub steering: Vec2,
    pub banner: String,
    pub speech: Option<Speech>,
}

#[symbel::api]
impl World {
    /// The width and height of the arena.
    fn arena_size() -> [f32; 2] {
        SIZE.into()
    }

    /// Puts a body in the arena.
    fn create(&mut self, side: Side, look: Look, at: [f32; 2], health: i64) -> Entity {
        self.add(side, look, at.into(), Vec2::ZERO, Some((health, health)))
    }

    /// Fires a shot, which costs the first body of the other side that it meets one point of health.
    fn shoot(&mut self, side: Side, look: Look, from: [f32; 2], velocity: [f32; 2]) {
        self.add(side, look, from.into(), velocity.into(), None);
    }

    /// The bodies of a side, without their shots.
    fn fighters(&self, side: Side) -> Vec<Entity> {
        self.bodies
            .iter()
            .filter(|body| body.side == side && body.health.is_some())
            .map(|body| body.id)
            .collect()
    }

    /// Removes every body and shot.
    fn clear_arena(&mut self) {
        self.bodies.clear();
    }

    /// The direction in which the player is steering.
    fn steering(&self) -> [f32; 2] {
        self.steering.into()
    }

    /// Sets the text at the top of the screen.
    fn show_banner(&mut self, text: String) {
        self.banner = text;
    }

    /// Shows a line of dialogue until the player presses the space bar.
    fn say(&mut self, speaker: String, line: String) -> Task {
        let (task, heard) = Task::new();
        self.speech = Some(Speech { speaker, line, heard });
        task
    }
}

#[symbel::api(World)]
impl Entity {
    /// Where it is, unless it is dead.
    fn position(self, world: &mut World) -> Option<[f32; 2]> {
        world.body(self).map(|body| body.at.into())
    }

    /// Its health; 0 once it is dead.
    fn health(self, world: &mut World) -> i64 {
        world.body(self).and_then(|body| body.health).map_or(0, |health| health.0)
    }

    /// Sets its velocity, in pixels a second.
    fn steer(self, world: &mut World, velocity: [f32; 2]) {
        world.body(self).into_iter().for_each(|body| body.velocity = velocity.into());
    }

    /// Changes how it looks.
    fn restyle(self, world: &mut World, look: Look) {
        world.body(self).into_iter().for_each(|body| body.look = look);
    }
}

impl World {
    /// The seconds after a hit for which the hero takes no other.
    const MERCY: f32 = 0.8;

    fn add(
        &mut self,
        side: Side,
        look: Look,
        at: Vec2,
        velocity: Vec2,
        health: Option<(i64, i64)>,
    ) -> Entity {
        self.created += 1;
        self.bodies.push(Body {
            id: Entity(self.created),
            side,
            look,
            at,
            velocity,
            health,
            unhurt_for: Self::MERCY,
        });
        Entity(self.created)
    }

    fn body(&mut self, id: Entity) -> Option<&mut Body> {
        let index = self.bodies.binary_search_by_key(&id.0, |body| body.id.0).ok()?;
        Some(&mut self.bodies[index])
    }

    pub fn step(&mut self, dt: f32) {
        for body in &mut self.bodies {
            body.at += body.velocity * dt;
            body.unhurt_for += dt;
            if body.health.is_some() {
                body.at = body.at.clamp(Vec2::ZERO, SIZE);
            }
        }
        for target in 0..self.bodies.len() {
            if self.bodies[target].health.is_some() {
                (0..self.bodies.len()).for_each(|attacker| self.collide(attacker, target));
            }
        }
        let inside = |body: &Body| body.at.clamp(Vec2::ZERO, SIZE) == body.at;
        self.bodies.retain(|body| inside(body) && body.health.is_none_or(|health| health.0 > 0));
    }

    /// A shot hurts either side, and a foe's touch hurts the hero.
    fn collide(&mut self, attacker: usize, target: usize) {
        let Ok([attacker, target]) = self.bodies.get_disjoint_mut([attacker, target]) else {
            return;
        };
        let touching = attacker.at.distance(target.at) < attacker.look.radius + target.look.radius;
        let harmful = if target.side == Side::Hero {
            target.unhurt_for > Self::MERCY
        } else {
            attacker.health.is_none()
        };
        if attacker.side != target.side && touching && harmful {
            target.health = target.health.map(|(now, full)| (now - 1, full));
            target.unhurt_for = 0.0;
            if attacker.health.is_none() {
                attacker.at = -SIZE;
            }
        }
    }
}
