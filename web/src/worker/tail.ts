// The end of a transcript, of bounded size however much is added.

import type { Chunk } from "./messages";

const MOST_CHARS = 100_000;
const MOST_CHUNKS = 2_000;

export class Tail {
  chunks: Chunk[] = [];
  /** Whether anything has fallen off the front. */
  dropped = false;
  private chars = 0;

  add({ kind, text }: Chunk): void {
    const last = this.chunks.at(-1);
    if (last?.kind === kind) last.text += text;
    else this.chunks.push({ kind, text });
    this.chars += text.length;
    // Trimming costs as much as is kept, so it waits until as much again has come.
    if (this.chars > 2 * MOST_CHARS || this.chunks.length > 2 * MOST_CHUNKS) this.trim();
  }

  private trim(): void {
    const kept: Chunk[] = [];
    this.chars = 0;
    for (const { kind, text } of this.chunks.slice(-MOST_CHUNKS).reverse()) {
      if (this.chars >= MOST_CHARS) break;
      kept.push({ kind, text: text.slice(this.chars - MOST_CHARS) });
      this.chars += text.length;
    }
    this.chunks = kept.reverse();
    this.chars = Math.min(this.chars, MOST_CHARS);
    this.dropped = true;
  }
}
