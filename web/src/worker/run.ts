// Drives one program to its end: ticks, input, and save slots.

import { Instance, Refusal } from "../runtime/instance";
import type { Progress } from "../runtime/protocol";
import { readSlot, writeSlot } from "../storage";
import type { FromRun, Program } from "./messages";
import { Outbox } from "./outbox";

const TICK_MS = 1000 / 60;
const TICKS_AT_ONCE = 1000;

export class Run {
  private readonly outbox: Outbox;
  private readonly instance: Instance;
  private lineHasCome?: () => void;
  /** Whether the page has been asked for a line, and has not given it. */
  private asked = false;
  private hasRead = false;
  private idleMs = 0;

  constructor(
    module: WebAssembly.Module,
    private readonly program: Program,
    private readonly post: (message: FromRun) => void,
  ) {
    this.outbox = new Outbox(post);
    this.instance = new Instance(module, this.outbox);
  }

  async toEnd(): Promise<void> {
    const started = performance.now();
    let status = 1;
    try {
      let progress = this.begin();
      while (progress.state !== "ended") progress = await this.advance(progress);
      status = progress.status;
    } catch (error) {
      this.complain((error as Error).message);
    }
    this.outbox.settle();
    this.post({
      type: "ended",
      status,
      seconds: (performance.now() - started - this.idleMs) / 1000,
    });
  }

  give(line: string | null): void {
    this.instance.ask("input", { line });
    this.asked = false;
    this.hasRead = true;
    this.lineHasCome?.();
  }

  private begin(): Progress {
    const { files, bytecode, save } = this.program;
    this.instance.addFiles(files);
    this.instance.ask("load", { lines: true }, bytecode);
    const restored =
      save &&
      this.attempt("cannot go on from the last visit", () =>
        this.instance.ask("restore", null, save),
      );
    return restored ?? this.instance.ask("start", null);
  }

  private async advance(progress: Exclude<Progress, { state: "ended" }>): Promise<Progress> {
    const { game } = this.program;
    const failed = (action: string) => (error: unknown) =>
      this.complain(`cannot ${action} the browser's storage: ${String(error)}`);
    switch (progress.state) {
      case "saving": {
        const ok = await writeSlot(game, progress.slot, progress.bytes).then(
          () => true,
          failed("write to"),
        );
        return this.instance.ask("answer", { ok: ok === true });
      }
      case "loading": {
        const save = (await readSlot(game, progress.slot).catch(failed("read"))) ?? undefined;
        return this.instance.ask("answer", { ok: save !== undefined }, save);
      }
      case "reading":
        await this.awaitLine(progress.alone);
    }
    return this.instance.ask("tick", { most: TICKS_AT_ONCE });
  }

  /** Waits for a line, but only for a tick if other jobs want to go on. */
  private async awaitLine(alone: boolean): Promise<void> {
    this.outbox.settle();
    if (!this.asked) {
      this.asked = true;
      if (this.program.bookmarks && this.hasRead) this.bookmark();
      this.post({ type: "reading" });
    }
    const since = performance.now();
    await new Promise<void>((resolve) => {
      this.lineHasCome = resolve;
      if (!alone) setTimeout(resolve, TICK_MS);
    });
    this.idleMs += performance.now() - since;
  }

  private bookmark(): void {
    const saved = this.attempt("cannot keep your place", () => this.instance.ask("save", null));
    if (saved) this.post({ type: "bookmark", save: saved.bytes });
  }

  private attempt<T>(failure: string, request: () => T): T | undefined {
    try {
      return request();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.complain(`${failure}: ${error.message}`);
    }
  }

  private complain(message: string): void {
    this.outbox.add({ kind: "error", text: `error: ${message}\n` });
  }
}
