//! `symbel publish`: writes a story as a folder of static files that plays in a browser.
//!
//! The folder holds the story's bytecode and a copy of the web runtime. That runtime needs a wasm
//! toolchain to build, so it is not part of this binary, and is looked for on disk.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use symbel::bytecode::file;
use symbel::{Engine, Fuel, Limits, Loader, Program, Vm};

use crate::failure::{Failure, Outcome};
use crate::map::World;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const RUNTIME_FOLDER: &str = "symbel-runtime";
const RUNTIME_VARIABLE: &str = "SYMBEL_RUNTIME";
const PAGE: &str = "index.html";
/// The files of the runtime that are copied as they are.
const ASSETS: [&str; 5] = ["player.wasm", "player.js", "player.css", "worker.js", "icon.svg"];
const STORY: &str = "story.syb";
/// What tells a page of ours from one of the author's.
const SIGNATURE: &str = r#"<meta name="generator" content="symbel publish""#;

#[derive(clap::Args)]
pub struct Args {
    /// The story's entry file, or a folder with a main.sy.
    game: PathBuf,
    /// The folder to write.
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// The title of the page; by default the one that the story gives to `play`.
    #[arg(long)]
    title: Option<String>,
    /// The web runtime; by default $SYMBEL_RUNTIME, or symbel-runtime beside this program.
    #[arg(long, value_name = "FOLDER")]
    runtime: Option<PathBuf>,
}

pub fn execute(args: Args) -> Outcome {
    let entry = if args.game.is_dir() { args.game.join("main.sy") } else { args.game };
    // Linking finds a story that needs a host, which a browser is not.
    let loader = Loader::new().engine(Engine::Interpreter).require_main(true);
    let program = loader.load(&entry.to_string_lossy())?;
    let runtime = find_runtime(args.runtime)?;
    let title =
        escape(&args.title.or_else(|| title_of(&program)).unwrap_or_else(|| name_of(&entry)));

    let read = |name: &str| fs::read(runtime.join(name)).map_err(at(&runtime.join(name)));
    let page = String::from_utf8_lossy(&read(PAGE)?).replace("{{title}}", &title);
    // The page goes first, since it marks the folder as ours even if the rest cannot be written.
    let mut files = vec![(PAGE, page.into_bytes()), (STORY, bytecode(&program, &entry))];
    for name in ASSETS {
        files.push((name, read(name)?));
    }

    let folder = &args.output;
    let is_ours = fs::read_to_string(folder.join(PAGE)).is_ok_and(|page| page.contains(SIGNATURE));
    if let Some(path) = files.iter().map(|file| folder.join(file.0)).find(|path| path.exists())
        && !is_ours
    {
        let problem = "`symbel publish` did not write this; move it, or choose another folder";
        return Err(Failure::file(path.display(), problem));
    }
    fs::create_dir_all(folder).map_err(at(folder))?;
    for (name, content) in files {
        fs::write(folder.join(name), content).map_err(at(&folder.join(name)))?;
    }
    crate::failure::complain(format_args!(
        "Published to {}. Put that folder on any web server, or try it by running\n\
         `python3 -m http.server --bind 127.0.0.1` in it.",
        folder.display()
    ));
    Ok(())
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |error| Failure::file(path.display(), error)
}

fn bytecode(program: &Program, entry: &Path) -> Vec<u8> {
    let mut module = program.bytecode().clone().into_module();
    // Errors keep their places, but do not tell the world where the author's files are.
    let folder = entry.parent().unwrap_or(Path::new(""));
    for file in &mut module.files {
        if let Ok(path) = Path::new(&file.path).strip_prefix(folder) {
            file.path = path.to_string_lossy().into_owned();
        }
    }
    file::encode(&module)
}

/// None for a program that does not soon come to `play`.
fn title_of(program: &Program) -> Option<String> {
    let mut vm = Vm::new(program);
    vm.set_limits(Limits { fuel: Fuel::Total(100_000_000), ..Limits::default() });
    Some(World::of(&mut vm).ok()??.title)
}

/// `caves.sy` and `caves/main.sy` are both called `caves`.
fn name_of(entry: &Path) -> String {
    let entry = entry.canonicalize().unwrap_or_else(|_| entry.to_owned());
    let stem = entry.file_stem().filter(|stem| *stem != "main");
    let name = stem.or_else(|| entry.parent()?.file_name());
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// For the content of an HTML element.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn find_runtime(given: Option<PathBuf>) -> Outcome<PathBuf> {
    let beside = env::current_exe()?.with_file_name(RUNTIME_FOLDER);
    let in_source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../web/dist").join(RUNTIME_FOLDER);
    let from_variable = env::var_os(RUNTIME_VARIABLE).filter(|path| !path.is_empty());
    let folder = given.or(from_variable.map(PathBuf::from));
    let folder = folder.or([beside.clone(), in_source].into_iter().find(|folder| folder.is_dir()));
    let folder = folder.unwrap_or(beside.clone());

    let problem = match fs::read_to_string(folder.join("version")) {
        Ok(version) if version.trim() == VERSION => return Ok(folder),
        Ok(version) => format!("this web runtime is for Symbel {}, not {VERSION}", version.trim()),
        Err(_) => "the web runtime, which plays a story in a browser, is not here".to_owned(),
    };
    let help = format!(
        "Build it once in Symbel's source folder, with Node.js 20 or later:\n\n    \
         rustup target add wasm32-unknown-unknown\n    \
         npm --prefix web ci\n    \
         npm --prefix web run build\n\n\
         That makes web/dist/{RUNTIME_FOLDER}. Name that folder with --runtime or in \
         {RUNTIME_VARIABLE},\nor copy it to {}",
        beside.display()
    );
    Err(Failure::file(folder.display(), format_args!("{problem}\n{help}")))
}
