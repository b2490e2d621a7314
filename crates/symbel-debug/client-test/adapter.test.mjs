// Drives the `symbel` command that $SYMBEL names with the client that tests VS Code's own adapters.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { after, test } from "node:test";

import { DebugClient } from "@vscode/debugadapter-testsupport";

const symbel = process.env.SYMBEL ?? "symbel";
const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "symbel-")));
const tokens = join(folder, "tokens");
process.env.SYMBEL_DEBUG_DIR = tokens;
after(() => fs.rmSync(folder, { recursive: true }));

/** @type {(name: string, text: string) => string} */
function write(name, text) {
  fs.writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const program = write(
  "main.sy",
  `int total;
task count(string name) {
    for (var i in 1..4) {
        total += i;
        out name, i, end;
        yield;
    }
}
main() {
    spawn count(args()[0]);
}
`,
);

/**
 * A client of `symbel dap`, or of a game's port.
 * @param {import("node:test").TestContext} context
 * @param {number} [port]
 */
async function start(context, port) {
  const client = new DebugClient(symbel, "dap", "symbel");
  client.defaultTimeout = 60_000;
  await client.start(port);
  // An adapter that has ended would leave a second request to stop without an answer.
  const stop = client.stop.bind(client);
  let stopped = port ? Promise.resolve() : undefined;
  client.stop = () => (stopped ??= stop());
  context.after(client.stop);
  return client;
}

/** @type {(client: DebugClient, threadId: number, expression: string) => Promise<string>} */
async function evaluate(client, threadId, expression) {
  const frameId = (await client.stackTraceRequest({ threadId })).body.stackFrames[0].id;
  return (await client.evaluateRequest({ expression, frameId })).body.result;
}

/**
 * Runs `symbel run --debug` until it listens.
 * @param {import("node:test").TestContext} context
 */
async function listen(context) {
  const game = spawn(symbel, ["run", "--debug", "0", program, "n"]);
  context.after(() => game.kill());
  let output = "";
  game.stdout.on("data", (chunk) => (output += chunk));
  const [line] = await once(createInterface(game.stderr), "line");
  const port = Number(/127\.0\.0\.1:(\d+)/.exec(line)?.[1]);
  return { port, ended: once(game, "close").then(([status]) => ({ status, output })) };
}

test("a launched program runs to its end", async (context) => {
  const client = await start(context);
  const [exit] = await Promise.all([
    client.waitForEvent("exited"),
    client.waitForEvent("terminated"),
    client.assertOutput("stdout", "n1\nn2\nn3\n"),
    client.configurationSequence(),
    client.launch({ program, args: ["n"] }),
  ]);
  assert.equal(exit.body.exitCode, 0);
});

test("it stops on entry, and on an error", async (context) => {
  const client = await start(context);
  await Promise.all([
    client.configurationSequence(),
    client.launch({ program, stopOnEntry: true }),
    client.assertStoppedLocation("entry", { path: program, line: 10, column: 5 }),
  ]);
  await Promise.all([
    client.continueRequest({ threadId: 1 }),
    client.assertStoppedLocation("exception", { line: 10 }),
  ]);
  const [exit] = await Promise.all([
    client.waitForEvent("exited"),
    client.assertOutput("stderr", "error: "),
    client.continueRequest({ threadId: 1 }),
  ]);
  assert.equal(exit.body.exitCode, 1);
});

test("it steps across a yield, and back", async (context) => {
  const client = await start(context);
  await client.hitBreakpoint({ program, args: ["n"] }, { path: program, line: 6 });
  const { threads } = (await client.threadsRequest()).body;
  assert.deepEqual(threads, [
    { id: 1, name: "main" },
    { id: 2, name: "job 1: count" },
  ]);
  const thread = { threadId: 2 };
  for (const line of [3, 4, 5]) {
    await Promise.all([client.nextRequest(thread), client.assertStoppedLocation("step", { line })]);
  }
  assert.equal(await evaluate(client, 2, "total * 10 + i"), "32");
  await Promise.all([
    client.reverseContinueRequest(thread),
    client.assertStoppedLocation("breakpoint", { line: 6 }),
  ]);
  await Promise.all([client.stepBackRequest(thread), client.assertStoppedLocation("step", { line: 5 })]);
  assert.equal(await evaluate(client, 2, "total * 10 + i"), "11");
  assert.ok((await client.customRequest("loadedSources")).body.sources.length === 1);
});

test("a program that does not compile fails to launch", async (context) => {
  const client = await start(context);
  await assert.rejects(client.launch({ program: write("bad.sy", "main() { out 1 }") }), /missing `;`/);
});

test("the adapter finds the token of a game, which runs on afterwards", async (context) => {
  const { port, ended } = await listen(context);
  const [file] = fs.readdirSync(tokens);
  assert.equal(fs.statSync(join(tokens, file)).mode & 0o777, 0o600);

  const client = await start(context);
  await client.initializeRequest();
  await Promise.all([client.waitForEvent("initialized"), client.customRequest("attach", { address: port })]);
  await client.setBreakpointsRequest({ source: { path: program }, breakpoints: [{ line: 5, condition: "i == 2" }] });
  await Promise.all([client.configurationDoneRequest(), client.assertStoppedLocation("breakpoint", { line: 5 })]);
  assert.equal(await evaluate(client, 2, 'name = "m"'), '"m"');
  await client.stop();
  assert.deepEqual(await ended, { status: 0, output: "n1\nm2\nm3\n" });
  assert.deepEqual(fs.readdirSync(tokens), []);
});

test("a client of the socket needs the token", async (context) => {
  const { port, ended } = await listen(context);
  const stranger = await start(context, port);
  await stranger.initializeRequest();
  await assert.rejects(stranger.attachRequest({}), /token/);

  const client = await start(context, port);
  const token = fs.readFileSync(join(tokens, `127.0.0.1-${port}.token`), "utf8");
  await client.initializeRequest();
  await Promise.all([
    client.waitForEvent("terminated"),
    client.waitForEvent("initialized").then(() => client.configurationDoneRequest()),
    client.customRequest("attach", { token }),
  ]);
  assert.equal((await ended).output, "n1\nn2\nn3\n");
});
