// Connects VS Code to `symbel lsp` and `symbel dap`. Neither is started through a shell.

import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const LANGUAGES = ["symbel", "symbel-asm"];

let client: LanguageClient | undefined;

/** The latest start or stop. Each waits for the one before, so there are never two servers. */
let transition = Promise.resolve();

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("Symbel");
  const restart = () => (transition = transition.then(stop).then(() => start(output)));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("symbel.restartServer", restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("symbel.path")) await restart();
    }),
    vscode.debug.registerDebugConfigurationProvider("symbel", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("symbel", {
      createDebugAdapterDescriptor: (session) =>
        new vscode.DebugAdapterExecutable(program(), ["dap"], { cwd: session.workspaceFolder?.uri.fsPath }),
    }),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return transition.then(stop);
}

async function start(outputChannel: vscode.OutputChannel): Promise<void> {
  const command = program();
  const starting = new LanguageClient(
    "symbel",
    "Symbel",
    // Windows looks for a program in the working folder first, so that must not be the workspace.
    { command, args: ["lsp"], options: { cwd: os.homedir() } },
    {
      documentSelector: LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
      initializationOptions: { hasGrammar: true },
      outputChannel,
    },
  );
  try {
    await starting.start();
    client = starting;
  } catch {
    void offerSettings(`Cannot run "${command} lsp". Install Symbel, or say where it is in the setting symbel.path.`);
  }
}

async function stop(): Promise<void> {
  const stopping = client;
  client = undefined;
  // A server that has crashed cannot be stopped, and need not be.
  await stopping?.stop().catch(() => undefined);
}

async function offerSettings(message: string): Promise<void> {
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "symbel.path");
  }
}

/** The `symbel` program, as a bare name or an absolute path. */
function program(): string {
  const setting = vscode.workspace.getConfiguration("symbel").get("path", "").trim() || "symbel";
  if (setting === path.basename(setting)) return setting;
  if (/^~[\\/]/.test(setting)) return path.join(os.homedir(), setting.slice(2));
  return path.resolve(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir(), setting);
}

/** With no `launch.json`, F5 runs the file that is being edited. */
function resolveDebugConfiguration(
  _folder: vscode.WorkspaceFolder | undefined,
  configuration: vscode.DebugConfiguration,
): vscode.DebugConfiguration | null {
  if (configuration.request) return configuration;
  const language = vscode.window.activeTextEditor?.document.languageId ?? "";
  // Null has VS Code open `launch.json`.
  if (!LANGUAGES.includes(language)) return null;
  return { ...configuration, type: "symbel", request: "launch", name: "Run this file", program: "${file}" };
}
