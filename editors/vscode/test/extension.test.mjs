// Runs the extension's source against stand-ins for VS Code and its language client.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { compileFunction } from "node:vm";
import { buildSync } from "esbuild";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const folder = { uri: { fsPath: path.resolve("/my game") } };
const bundle = buildSync({
  entryPoints: ["src/extension.ts"],
  bundle: true,
  platform: "node",
  packages: "external",
  write: false,
}).outputFiles[0].text;

async function activate({ setting = "symbel", language = "symbel" } = {}) {
  const seen = { events: [], commands: {} };
  class LanguageClient {
    constructor(_id, _name, server) {
      this.line = [server.command, ...server.args].join(" ");
    }
    async start() {
      if (setting === "absent") throw new Error("ENOENT");
      seen.events.push(`start ${this.line}`);
    }
    async stop() {
      seen.events.push("stop");
    }
  }
  const vscode = {
    DebugAdapterExecutable: function (command, args, options) {
      Object.assign(this, { command, args, ...options });
    },
    commands: { registerCommand: (name, run) => (seen.commands[name] = run) },
    debug: {
      registerDebugConfigurationProvider: (_type, provider) => Object.assign(seen, provider),
      registerDebugAdapterDescriptorFactory: (_type, factory) => Object.assign(seen, factory),
    },
    window: {
      activeTextEditor: { document: { languageId: language } },
      createOutputChannel: () => ({}),
      showErrorMessage: (message) => void seen.events.push(message),
    },
    workspace: {
      workspaceFolders: [folder],
      getConfiguration: () => ({ get: () => setting }),
      onDidChangeConfiguration: () => ({}),
    },
  };
  const modules = { vscode, "vscode-languageclient/node": { LanguageClient } };
  const module = {};
  compileFunction(bundle, ["module", "require"])(module, (name) => modules[name] ?? createRequire(import.meta.url)(name));
  await module.exports.activate({ subscriptions: [] });
  return { ...seen, ...module.exports };
}

test("one server runs at a time", async () => {
  const { commands, events, deactivate } = await activate();
  const restart = commands[manifest.contributes.commands[0].command];
  await Promise.all([restart(), restart(), deactivate()]);
  assert.deepEqual(events, Array(3).fill(["start symbel lsp", "stop"]).flat());
});

test("a missing program is explained", async () => {
  assert.match((await activate({ setting: "absent" })).events[0], /Cannot run "absent lsp".*symbel\.path/);
});

test("the debug adapter is the program of the setting", async () => {
  for (const [setting, command] of [
    ["", "symbel"],
    ["tools/symbel", path.join(folder.uri.fsPath, "tools/symbel")],
    ["~/bin/symbel", path.join(os.homedir(), "bin/symbel")],
  ]) {
    const adapter = (await activate({ setting })).createDebugAdapterDescriptor({ workspaceFolder: folder });
    assert.deepEqual({ ...adapter }, { command, args: ["dap"], cwd: folder.uri.fsPath });
  }
});

test("without a configuration, the open script is launched", async () => {
  const { resolveDebugConfiguration: resolve } = await activate();
  assert.equal(resolve(folder, { noDebug: true }).program, "${file}");
  assert.equal(resolve(folder, { noDebug: true }).noDebug, true);
  for (const given of manifest.contributes.debuggers[0].initialConfigurations) {
    assert.deepEqual(resolve(folder, given), given);
  }
  assert.equal((await activate({ language: "rust" })).resolveDebugConfiguration(folder, {}), null);
});

test("the grammar knows every reserved word of the lexer", () => {
  const lexer = readFileSync("../../crates/symbel-syntax/src/lexer/token.rs", "utf8");
  const words = /^ {4}keywords \{([^}]*)\}/m.exec(lexer)[1].match(/(?<=")[a-z]+(?=")/g);
  const { repository } = JSON.parse(readFileSync("syntaxes/symbel.tmLanguage.json", "utf8"));
  const rules = [...repository.keywords.patterns, ...repository.literals.patterns];
  const known = rules.flatMap((rule) => rule.match?.split(/\\b|[^a-z]/) ?? []);
  assert.ok(words.length > 30);
  assert.deepEqual(words.filter((word) => !known.includes(word)), []);
});
