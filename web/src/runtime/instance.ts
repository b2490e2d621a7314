// The glue around the wasm module. It works alike in a page, in a worker and under Node.

import { Channel } from "./protocol";
import type { CompileOptions, Compiled, Failure, Requests } from "./protocol";

/** Hears a running script. */
export interface Listener {
  output(text: string): void;
  failure(failure: Failure): void;
}

export type Files = Record<string, string | Uint8Array>;

/** A request that was not carried out. The instance stays usable, as it does after no other error. */
export class Refusal extends Error {}

interface Exports {
  memory: WebAssembly.Memory;
  symbel_buffer(len: number): number;
  symbel_serve(jsonLen: number): void;
}

const encoder = new TextEncoder();
// A script may print a byte-order mark like any other character.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** One copy of the runtime, with a memory of its own. */
export class Instance {
  private readonly exports: Exports;
  private reply: { refused?: string; bytes?: Uint8Array } = {};
  private panic?: string;

  constructor(
    module: WebAssembly.Module,
    private readonly listener?: Listener,
  ) {
    const page = {
      send: (channel: number, start: number, len: number) =>
        this.receive(channel, this.view(start, len)),
      clock: () => performance.now() / 1000,
    };
    this.exports = new WebAssembly.Instance(module, { page }).exports as unknown as Exports;
  }

  ask<Name extends keyof Requests>(
    name: Name,
    args: Requests[Name][0],
    bytes: Uint8Array = new Uint8Array(),
  ): Requests[Name][1] {
    const json = encoder.encode(JSON.stringify({ [name]: args }, withoutLoneSurrogates));
    const len = json.length + bytes.length;
    this.reply = {};
    try {
      const buffer = this.view(this.exports.symbel_buffer(len), len);
      buffer.set(json);
      buffer.set(bytes, json.length);
      this.exports.symbel_serve(json.length);
    } catch (cause) {
      throw new Error(this.explain(cause), { cause });
    }
    if (this.reply.refused !== undefined) throw new Refusal(this.reply.refused);
    return this.reply;
  }

  addFiles(files: Files): void {
    for (const [path, content] of Object.entries(files)) {
      this.ask("file", { path }, typeof content === "string" ? encoder.encode(content) : content);
    }
  }

  private view(start: number, len: number): Uint8Array {
    // Addresses from 2 GiB on arrive as negative numbers.
    return new Uint8Array(this.exports.memory.buffer, start >>> 0, len >>> 0);
  }

  private receive(channel: number, bytes: Uint8Array): void {
    if (channel === Channel.bytes) {
      this.reply.bytes = bytes.slice();
      return;
    }
    const text = decoder.decode(bytes);
    if (channel === Channel.output) this.listener?.output(text);
    else if (channel === Channel.error) this.listener?.failure(JSON.parse(text) as Failure);
    else if (channel === Channel.reply) Object.assign(this.reply, JSON.parse(text));
    else this.panic = text;
  }

  private explain(cause: unknown): string {
    // Wasm can neither measure nor grow the engine's own call stack. Firefox has its own error for it.
    if (cause instanceof RangeError || (cause as Error).name === "InternalError") {
      return "the program nests too deeply for the call stack of this JavaScript engine";
    }
    if (this.panic !== undefined) return `a bug in Symbel: ${this.panic}`;
    return `the runtime stopped, most likely for lack of memory (${String(cause)})`;
  }
}

/** Compiles in an instance of its own, so that no program can spoil the next one's. */
export function compile(
  module: WebAssembly.Module,
  files: Files,
  options: CompileOptions,
): Compiled {
  try {
    const instance = new Instance(module);
    instance.addFiles(files);
    return instance.ask("compile", options);
  } catch (error) {
    const { message } = error as Error;
    const nowhere = { line: 0, column: 0 };
    const problems = [{ message, file: options.entry, from: nowhere, to: nowhere }];
    return { problems, report: `error: ${options.entry}: ${message}\n`, listing: null };
  }
}

function withoutLoneSurrogates(_key: string, value: unknown): unknown {
  return typeof value === "string" ? decoder.decode(encoder.encode(value)) : value;
}
