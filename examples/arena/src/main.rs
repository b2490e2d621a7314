//! An arena game. Steer with the arrow keys, and edit `scripts/` while it runs.
//!
//! With a port as its argument, it lets `symbel debug --attach PORT` attach.

mod draw;
mod world;

use macroquad::prelude::*;
use symbel::{Api, Vm};

use world::{SIZE, World};

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts");

fn window() -> Conf {
    let (window_width, window_height) = (SIZE.x as i32, SIZE.y as i32);
    Conf {
        window_title: "Symbel arena".into(),
        window_width,
        window_height,
        window_resizable: false,
        ..Conf::default()
    }
}

#[macroquad::main(window)]
async fn main() {
    if let Err(error) = play().await {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

async fn play() -> Result<(), Box<dyn std::error::Error>> {
    // For `symbel check` and editors.
    std::fs::write(format!("{SCRIPTS}/host.extern.sy"), Api::<World>::gather().declarations())?;

    let (mut world, mut last_error) = (World::default(), None);
    let mut vm = Vm::<World>::load(&format!("{SCRIPTS}/main.sy"))?;
    if let Some(port) = std::env::args().nth(1) {
        vm.debug(&port)?;
    }
    vm.start(&mut world)?;
    while !is_key_pressed(KeyCode::Escape) {
        let axis = |less, more| f32::from(is_key_down(more)) - f32::from(is_key_down(less));
        world.steering =
            vec2(axis(KeyCode::Left, KeyCode::Right), axis(KeyCode::Up, KeyCode::Down));
        if let Some(speech) = world.speech.take_if(|_| is_key_pressed(KeyCode::Space)) {
            speech.heard.finish(());
        }

        match vm.reload_if_changed(&mut world) {
            Ok(None) => {}
            Ok(Some(_)) => last_error = None,
            Err(error) => last_error = Some(error.to_string()),
        }
        let dt = get_frame_time().min(0.05);
        for error in vm.tick(&mut world, dt.into()) {
            last_error = Some(error.to_string());
        }
        world.step(dt);
        draw::draw(&world, last_error.as_deref());
        next_frame().await;
    }
    Ok(())
}
