// The compiler, in a worker that answers questions in order.

import { startWorker, WORKER_FAILED } from "../page";
import type { Files } from "../runtime/instance";
import type { CompileOptions, Compiled } from "../runtime/protocol";
import type { Question, ToWorker } from "../worker/messages";

export class Compiler {
  private worker?: Worker;
  private waiting: { resolve(answer: unknown): void; reject(error: Error): void }[] = [];

  constructor(readonly module: WebAssembly.Module) {}

  compile(files: Files, options: CompileOptions): Promise<Compiled> {
    return this.ask({ type: "compile", files, options }) as Promise<Compiled>;
  }

  /** Gives null if the text does not parse. */
  format(text: string): Promise<string | null> {
    return this.ask({ type: "format", text }) as Promise<string | null>;
  }

  private ask(question: Question): Promise<unknown> {
    this.worker ??= this.start();
    this.worker.postMessage({ ...question, module: this.module } satisfies ToWorker);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  private start(): Worker {
    const worker = startWorker();
    worker.onmessage = ({ data }) => this.waiting.shift()?.resolve(data);
    worker.onerror = () => {
      worker.terminate();
      this.worker = undefined;
      for (const question of this.waiting.splice(0)) question.reject(new Error(WORKER_FAILED));
    };
    return worker;
  }
}
