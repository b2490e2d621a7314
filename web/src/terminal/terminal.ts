// A transcript with a line of input at its end. Whatever it is given, it shows as text.

import type { Chunk } from "../worker/messages";
import { Tail } from "../worker/tail";
import "./terminal.css";

/** The longest unfinished line that stays beside the input. */
const MOST_PROMPT_CHARS = 32;
const DRAW_DELAY_MS = 16;

export class Terminal {
  /** Takes a typed line, or null for the end of input. */
  onLine?: (line: string | null) => void;

  private tail = new Tail();
  private readonly log = document.createElement("div");
  private readonly form = document.createElement("form");
  private readonly prompt = document.createElement("span");
  private readonly input = document.createElement("input");
  private readonly history: string[] = [];
  private recalled = 0;
  private drawing = false;

  constructor(private readonly root: HTMLElement) {
    root.classList.add("terminal");
    root.tabIndex = 0;
    this.log.role = "log";
    Object.assign(this.input, {
      ariaLabel: "Your input",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: false,
      enterKeyHint: "send",
    });
    this.form.hidden = true;
    this.form.append(this.prompt, this.input);
    root.append(this.log, this.form);

    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit(this.input.value);
    });
    this.input.addEventListener("keydown", (event) => this.press(event));
    root.addEventListener("click", () => {
      if (getSelection()?.isCollapsed) this.input.focus();
    });
  }

  get transcript(): Chunk[] {
    return this.tail.chunks;
  }

  /** In a story, a long answer is shown from its start, and no slip of the keys ends the input. */
  private get isProse(): boolean {
    return this.root.classList.contains("prose");
  }

  /** Whether a line is wanted now. */
  private get reading(): boolean {
    return this.root.classList.contains("reading");
  }

  private set reading(reading: boolean) {
    this.root.classList.toggle("reading", reading);
  }

  clear(): void {
    this.tail = new Tail();
    this.input.value = "";
    this.reading = false;
    this.form.hidden = true;
    this.log.replaceChildren();
  }

  /** `dropped` tells that what came just before these is lost. */
  print(chunks: Chunk[], dropped = false): void {
    if (dropped) this.tail = Object.assign(new Tail(), { dropped });
    for (const chunk of chunks) this.tail.add(chunk);
    if (this.drawing) return;
    this.drawing = true;
    setTimeout(() => this.drawing && this.draw(), DRAW_DELAY_MS);
  }

  /** Prints a line of the page's own. */
  say(kind: "note" | "error", text: string): void {
    const isMidLine = this.tail.chunks.at(-1)?.text.endsWith("\n") === false;
    this.print([{ kind, text: `${isMidLine ? "\n" : ""}${text}\n` }]);
  }

  /** Asks for a line. */
  read(): void {
    const appears = this.form.hidden;
    this.reading = true;
    this.form.hidden = false;
    this.draw();
    if (appears) this.input.focus({ preventScroll: true });
  }

  /** Takes the input away. Between two lines it stays, so that a phone keeps its keyboard up. */
  close(): void {
    this.reading = false;
    this.form.hidden = true;
    this.draw();
  }

  private submit(line: string | null): void {
    if (!this.reading) return;
    this.reading = false;
    this.input.value = "";
    if (line && line !== this.history.at(-1)) this.history.push(line);
    this.recalled = this.history.length;
    this.tail.add({ kind: "typed", text: `${line ?? ""}\n` });
    this.draw();
    this.root.scrollTop = this.root.scrollHeight;
    this.onLine?.(line);
  }

  private press(event: KeyboardEvent): void {
    const step = event.key === "ArrowUp" ? -1 : event.key === "ArrowDown" ? 1 : 0;
    if (step !== 0) {
      this.recalled = Math.min(Math.max(this.recalled + step, 0), this.history.length);
      this.input.value = this.history[this.recalled] ?? "";
    } else if (event.ctrlKey && event.key === "d" && this.input.value === "" && !this.isProse)
      this.submit(null);
    else return;
    event.preventDefault();
  }

  private draw(): void {
    this.drawing = false;
    const { root, log } = this;
    const isScrolledBack = root.scrollHeight - root.scrollTop - root.clientHeight > 40;

    const chunks = [...this.tail.chunks];
    if (this.tail.dropped) chunks.unshift({ kind: "note", text: "Earlier output is not kept.\n" });
    this.prompt.textContent = this.reading ? takePrompt(chunks) : "";
    // Only what has changed is touched, which keeps selections, and keeps screen readers from repeating.
    chunks.forEach(({ kind, text }, index) => {
      const span = log.children[index] ?? log.appendChild(document.createElement("span"));
      const shown = span.textContent;
      if (span.className !== kind) span.className = kind;
      if (!text.startsWith(shown)) span.textContent = text;
      else if (text !== shown) span.append(text.slice(shown.length));
    });
    while (log.children.length > chunks.length) log.lastElementChild?.remove();

    if (isScrolledBack) return;
    const asked = log.children[chunks.findLastIndex(({ kind }) => kind === "typed")];
    const answerTop = asked instanceof HTMLElement ? asked.offsetTop - 12 : 0;
    root.scrollTop = this.isProse ? answerTop : root.scrollHeight;
  }
}

/** Removes the unfinished last line, if it is short. */
function takePrompt(chunks: Chunk[]): string {
  const last = chunks.at(-1);
  if (last?.kind !== "output") return "";
  const start = last.text.lastIndexOf("\n") + 1;
  if (last.text.length - start > MOST_PROMPT_CHARS) return "";
  chunks[chunks.length - 1] = { kind: last.kind, text: last.text.slice(0, start) };
  return last.text.slice(start);
}
