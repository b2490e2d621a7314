//! A folder to run the command in, and what a run gives.

use std::fmt;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The values of `--engine`.
pub const ENGINES: [&str; 2] = ["native", "interp"];

/// The root of the repository.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The command, with all three streams piped.
pub fn symbel(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_symbel"));
    command.args(args).env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// A temporary folder.
pub struct Project(tempfile::TempDir);

impl Project {
    /// One with these files, by path and text.
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// One whose only file is `main.sy`.
    pub fn script(text: &str) -> Project {
        Project::new(&[("main.sy", text)])
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// The command in this folder, for arguments that are separated by spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = symbel(&args.split_whitespace().collect::<Vec<_>>());
        command.current_dir(self.0.path());
        command
    }

    /// Runs the command with no input.
    pub fn run(&self, args: &str) -> Run {
        self.pipe(args, "")
    }

    /// Runs the command with `input` as its standard input.
    pub fn pipe(&self, args: &str, input: impl AsRef<[u8]>) -> Run {
        let mut child = self.command(args).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        std::thread::spawn(move || stdin.write_all(&input));
        child.wait_with_output().unwrap().into()
    }
}

/// How a run ended. It displays as a snapshot of all three parts.
#[derive(Debug, PartialEq)]
pub struct Run {
    /// -1 after a signal.
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    /// The output of a run that must have succeeded without a message.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.status == 0 && self.err.is_empty(), "{self}");
        self.out
    }
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Run {
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Run { status: output.status.code().unwrap_or(-1), out, err }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[status {}]\n{}", self.out, self.status, self.err)
    }
}
