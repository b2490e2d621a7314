//! Draws the world.

use macroquad::prelude::*;

use crate::world::{Body, SIZE, World};

const INK: Color = Color::new(0.9, 0.92, 1.0, 1.0);
const PANEL: Color = Color::new(0.02, 0.02, 0.06, 0.88);

pub fn draw(world: &World, error: Option<&str>) {
    clear_background(Color::new(0.05, 0.06, 0.11, 1.0));
    let grid = Color::new(0.11, 0.13, 0.22, 1.0);
    for line in (0..SIZE.x as u32).step_by(40).map(|line| line as f32) {
        draw_line(line, 0.0, line, SIZE.y, 1.0, grid);
        draw_line(0.0, line, SIZE.x, line, 1.0, grid);
    }
    world.bodies.iter().for_each(draw_body);
    draw_text(&world.banner, 20.0, 36.0, 32.0, INK);
    if let Some(speech) = &world.speech {
        draw_rectangle(40.0, SIZE.y - 130.0, SIZE.x - 80.0, 100.0, PANEL);
        draw_text(&speech.speaker, 60.0, SIZE.y - 98.0, 28.0, GOLD);
        draw_text(&speech.line, 60.0, SIZE.y - 62.0, 28.0, INK);
        draw_text("[space]", SIZE.x - 120.0, SIZE.y - 42.0, 20.0, GRAY);
    }
    if let Some(error) = error {
        draw_rectangle(0.0, 50.0, SIZE.x, 20.0 * error.lines().count() as f32 + 20.0, PANEL);
        draw_multiline_text(error, 20.0, 74.0, 20.0, None, PINK);
    }
}

fn draw_body(body: &Body) {
    let ([red, green, blue], radius, Vec2 { x, y }) = (body.look.colour, body.look.radius, body.at);
    let colour = if body.unhurt_for < 0.05 { WHITE } else { Color::new(red, green, blue, 1.0) };
    let heading = body.velocity.to_angle().to_degrees();
    draw_poly(x, y, 24, radius * 1.7, 0.0, colour.with_alpha(0.12));
    draw_poly(x, y, body.look.corners, radius, heading, colour);
    if let Some((now, full)) = body.health.filter(|health| health.0 < health.1) {
        draw_rectangle(x - radius, y - radius - 12.0, radius * 2.0, 4.0, DARKGRAY);
        draw_rectangle(
            x - radius,
            y - radius - 12.0,
            radius * 2.0 * now as f32 / full as f32,
            4.0,
            GREEN,
        );
    }
}
