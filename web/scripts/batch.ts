// Runs bytecode under Node as `symbel run` does with a pipe for its input.

import { Instance } from "../src/runtime/instance";
import type { Files } from "../src/runtime/instance";
import type { RunOptions } from "../src/runtime/protocol";

export interface Batch extends RunOptions {
  files?: Files;
  input?: string;
  /** Stop after this many ticks, and save. */
  ticks?: number;
  /** A save to go on from. */
  restore?: Uint8Array;
}

export interface Result {
  status: number;
  output: string;
  errors: string;
  save?: Uint8Array;
}

export function runBatch(
  module: WebAssembly.Module,
  bytecode: Uint8Array,
  batch: Batch = {},
): Result {
  const { files = {}, input = "", ticks, restore, ...options } = batch;
  const result: Result = { status: 0, output: "", errors: "" };
  const instance = new Instance(module, {
    output: (text) => (result.output += text),
    failure: ({ report }) => (result.errors += report),
  });
  instance.addFiles(files);
  instance.ask("load", options, bytecode);
  const lines = input.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  for (const line of [...lines, null]) instance.ask("input", { line });

  const slots = new Map<string, Uint8Array>();
  let progress = restore ? instance.ask("restore", null, restore) : instance.ask("start", null);
  for (let left = ticks ?? Infinity; progress.state !== "ended";) {
    if (progress.state === "saving") {
      slots.set(progress.slot, progress.bytes);
      progress = instance.ask("answer", { ok: true });
    } else if (progress.state === "loading") {
      progress = instance.ask("answer", { ok: slots.has(progress.slot) }, slots.get(progress.slot));
    } else if (left-- > 0) {
      progress = instance.ask("tick", { most: ticks === undefined ? 1_000_000 : 1 });
    } else {
      return { ...result, save: instance.ask("save", null).bytes };
    }
  }
  return { ...result, status: progress.status };
}
