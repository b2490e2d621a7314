//! A debugger attaches to a running C host.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use symbel::debug::{Json, connect, json, read_message, write_message};

use crate::hosts::{compiler, link_shared, root, stdout};

/// Ends the host if the test fails, since it would run for ever.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

struct Client(BufReader<TcpStream>);

impl Client {
    fn send(&mut self, command: &str, arguments: Json) {
        let request =
            json!({ "seq": 1, "type": "request", "command": command, "arguments": arguments });
        write_message(self.0.get_mut(), &request).unwrap();
    }

    /// The body of the next message with this `key` and value.
    fn wait_for(&mut self, key: &str, value: &str) -> Json {
        loop {
            let message = read_message(&mut self.0, 1 << 20).unwrap().unwrap();
            assert_ne!(message["success"], false, "{message}");
            if message[key] == value {
                return message["body"].clone();
            }
        }
    }

    fn ask(&mut self, command: &str, arguments: Json) -> Json {
        self.send(command, arguments);
        self.wait_for("command", command)
    }
}

#[test]
fn a_debugger_stops_a_c_host_and_changes_a_variable() {
    let (folder, hosts) = (tempfile::tempdir().unwrap(), root().join("tests/hosts"));
    let program = folder.path().join("debuggee");
    stdout(link_shared(compiler("cc", "-std=c11").arg("debuggee.c"), &program));
    let mut host = Command::new(program);
    host.current_dir(&hosts).env("SYMBEL_DEBUG_DIR", folder.path()).stdout(Stdio::piped());
    let mut host = Running(host.spawn().unwrap());
    let mut lines = BufReader::new(host.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let announcement = lines.next().unwrap();
    let (port, token) = announcement.split_once(' ').unwrap();

    let (stream, _) = connect(port, Some(token)).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let mut client = Client(BufReader::new(stream));
    client.ask("initialize", json!({ "adapterID": "symbel" }));
    client.send("attach", json!({ "token": token }));
    client.wait_for("event", "initialized");
    let source = json!({ "path": hosts.join("debuggee.sy") });
    client.ask("setBreakpoints", json!({ "source": source, "breakpoints": [{ "line": 5 }] }));
    client.send("configurationDone", json!({}));
    let thread = client.wait_for("event", "stopped")["threadId"].clone();
    let frame =
        client.ask("stackTrace", json!({ "threadId": thread }))["stackFrames"][0]["id"].clone();
    assert_eq!(
        client.ask("evaluate", json!({ "expression": "base", "frameId": frame }))["result"],
        "7"
    );
    client.ask("setExpression", json!({ "expression": "factor", "value": "6", "frameId": frame }));
    client.send("disconnect", json!({}));

    assert_eq!(lines.next().unwrap(), "42");
    assert!(host.0.wait().unwrap().success());
}
