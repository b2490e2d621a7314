// Sends a script's output to the page at once, unless it floods: then only the latest, now and then.
// No timer fires while a script runs, so each write has to decide.

import type { Listener } from "../runtime/instance";
import type { Failure, Problem } from "../runtime/protocol";
import type { Chunk, FromRun } from "./messages";
import { Tail } from "./tail";

/** What may be sent in one burst, counted in short messages. */
const BURST = 2_000;
const CHARS_PER_MESSAGE = 200;
/** The pause after which a flood is sent again. */
const PAUSE_MS = 250;
const MOST_PROBLEMS = 100;

export class Outbox implements Listener {
  private tail = new Tail();
  private problems: Problem[] = [];
  private failures = 0;
  private credit = BURST;
  private sentAt = performance.now();

  constructor(private readonly post: (message: FromRun) => void) {}

  output(text: string): void {
    this.add({ kind: "output", text });
  }

  failure({ problem, report }: Failure): void {
    if (this.failures++ < MOST_PROBLEMS) this.problems.push(problem);
    this.add({ kind: "error", text: report });
  }

  add(chunk: Chunk): void {
    this.tail.add(chunk);
    this.credit -= 1 + chunk.text.length / CHARS_PER_MESSAGE;
    if (this.credit > 0 || performance.now() - this.sentAt > PAUSE_MS) this.flush();
  }

  /** Sends all that is left, as the script ends or waits. */
  settle(): void {
    this.flush();
    this.credit = BURST;
  }

  private flush(): void {
    const { chunks, dropped } = this.tail;
    if (chunks.length > 0) this.post({ type: "print", chunks, dropped, problems: this.problems });
    this.tail = new Tail();
    this.problems = [];
    // A slow writer earns its credit back, a message each millisecond.
    const now = performance.now();
    this.credit = Math.min(BURST, this.credit + now - this.sentAt);
    this.sentAt = now;
  }
}
