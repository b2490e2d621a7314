// The source pane: a tab and an undo history for each file of a program.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { Problem } from "../runtime/protocol";
import { assembly, source } from "./languages";
import { look, wrapping } from "./look";
import { positionOf, problemsInPlace, showProblems } from "./problems";

export interface EditorEvents {
  edited(): void;
  moved(): void;
}

export class Editor {
  path = "";
  private readonly view: EditorView;
  private files = new Map<string, { state: EditorState; tab: HTMLElement }>();
  private problems: Problem[] = [];

  constructor(
    parent: HTMLElement,
    private readonly tabs: HTMLElement,
    private readonly events: EditorEvents,
  ) {
    this.view = new EditorView({ parent });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Replaces the open file's text, as one step of its history. */
  set text(insert: string) {
    const { doc, selection } = this.view.state;
    const anchor = Math.min(selection.main.head, insert.length);
    this.view.dispatch({ changes: { from: 0, to: doc.length, insert }, selection: { anchor } });
  }

  get line(): number {
    const { doc, selection } = this.view.state;
    return doc.lineAt(selection.main.head).number;
  }

  get texts(): Record<string, string> {
    return Object.fromEntries(
      [...this.files].map(([path, { state }]) => [path, state.doc.toString()]),
    );
  }

  /** Opens these files, and shows the first. */
  open(texts: Record<string, string>): void {
    this.files = new Map(
      Object.entries(texts).map(([path, text]) => {
        const label = { textContent: path.split("/").at(-1), title: path };
        const tab = Object.assign(document.createElement("button"), label);
        tab.onclick = () => this.show(path);
        return [path, { state: this.stateOf(path, text), tab }];
      }),
    );
    this.tabs.replaceChildren(...[...this.files.values()].map(({ tab }) => tab));
    this.problems = [];
    this.show(Object.keys(texts)[0] ?? "");
  }

  mark(problems: Problem[]): void {
    this.problems = problems;
    for (const [path, { tab }] of this.files) {
      tab.classList.toggle(
        "broken",
        problems.some(({ file }) => file === path),
      );
    }
    this.view.dispatch({
      effects: showProblems.of(problems.filter(({ file }) => file === this.path)),
    });
  }

  goTo({ file, from }: Problem): void {
    if (!this.files.has(file)) return;
    this.show(file);
    const anchor = positionOf(this.view.state.doc, from);
    this.view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
    this.view.focus();
  }

  private show(path: string): void {
    const file = this.files.get(path);
    if (!file) return;
    this.path = path;
    for (const { tab } of this.files.values()) tab.ariaCurrent = String(tab === file.tab);
    this.view.setState(file.state);
    this.view.dispatch({ scrollIntoView: true });
    this.mark(this.problems);
    this.events.moved();
  }

  private stateOf(path: string, doc: string): EditorState {
    const extensions = [
      path.endsWith(".dasm") ? assembly : source,
      look,
      lineNumbers(),
      highlightActiveLine(),
      history(),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      problemsInPlace,
      keymap.of([
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
        indentWithTab,
      ]),
      wrapping,
      EditorView.contentAttributes.of({ "aria-label": path }),
      EditorView.updateListener.of(({ state, docChanged, selectionSet }) => {
        const file = this.files.get(path);
        if (file) file.state = state;
        if (docChanged) this.events.edited();
        else if (selectionSet) this.events.moved();
      }),
    ];
    return EditorState.create({ doc, extensions });
  }
}
