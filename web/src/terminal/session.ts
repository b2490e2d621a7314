// Joins a terminal to a program that runs in a worker of its own.

import { startWorker, WORKER_FAILED } from "../page";
import type { Problem } from "../runtime/protocol";
import type { FromRun, Program, ToWorker } from "../worker/messages";
import type { Terminal } from "./terminal";

export interface Observer {
  problems?(problems: Problem[]): void;
  bookmark?(save: Uint8Array): void;
  ended(status: number, seconds: number): void;
}

export class Session {
  private readonly worker = startWorker();

  constructor(
    module: WebAssembly.Module,
    program: Program,
    private readonly terminal: Terminal,
    private readonly observer: Observer,
  ) {
    this.worker.onmessage = ({ data }: MessageEvent<FromRun>) => this.hear(data);
    this.worker.onerror = () => {
      terminal.say("error", `error: ${WORKER_FAILED}`);
      this.hear({ type: "ended", status: 1, seconds: 0 });
    };
    terminal.onLine = (line) => this.post({ type: "line", line });
    this.post({ type: "run", module, program });
  }

  /** Ends the program whatever it is doing. The observer hears no more. */
  stop(): void {
    this.worker.onmessage = this.worker.onerror = null;
    this.worker.terminate();
    this.terminal.close();
  }

  private post(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private hear(message: FromRun): void {
    switch (message.type) {
      case "print":
        this.terminal.print(message.chunks, message.dropped);
        if (message.problems.length > 0) this.observer.problems?.(message.problems);
        return;
      case "reading":
        return this.terminal.read();
      case "bookmark":
        return this.observer.bookmark?.(message.save);
      case "ended":
        this.stop();
        return this.observer.ended(message.status, message.seconds);
    }
  }
}
