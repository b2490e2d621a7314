// The worker's entry. All wasm runs here, so that the page stays alive and can end it at any time.

import { compile, Instance } from "../runtime/instance";
import type { ToWorker } from "./messages";
import { Run } from "./run";

let run: Run | undefined;

function format(module: WebAssembly.Module, text: string): string | null {
  try {
    return new Instance(module).ask("format", { text }).text;
  } catch {
    // Compiling the same text reports why.
    return null;
  }
}

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  switch (data.type) {
    case "compile":
      return postMessage(compile(data.module, data.files, data.options));
    case "format":
      return postMessage(format(data.module, data.text));
    case "run":
      run = new Run(data.module, data.program, (message) => postMessage(message));
      return void run.toEnd();
    case "line":
      return run?.give(data.line);
  }
};
