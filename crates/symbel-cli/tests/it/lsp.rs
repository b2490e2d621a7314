//! `symbel lsp` as a process. Its features are tested in its own crate.

use crate::support::Project;

fn frames(bodies: &[&str]) -> String {
    bodies.iter().map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).collect()
}

#[test]
fn the_status_tells_whether_it_was_shut_down() {
    let start = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}"#;
    let shutdown = r#"{"jsonrpc":"2.0","id":2,"method":"shutdown"}"#;
    let exit = r#"{"jsonrpc":"2.0","method":"exit"}"#;
    let project = Project::new(&[]);

    let run = project.pipe("lsp --stdio", frames(&[start, shutdown, exit]));
    assert_eq!((run.status, run.err.as_str()), (0, ""));
    assert!(run.out.ends_with(r#"{"jsonrpc":"2.0","id":2,"result":null}"#), "{}", run.out);
    assert_eq!(project.pipe("lsp", frames(&[start, exit])).status, 1);
}
