// The bytecode pane, which marks the instructions that come from a line of source.

import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import { assembly } from "./languages";
import { look } from "./look";

const related = Decoration.line({ class: "cm-related" });
/** The comment with which the disassembler names the source of this and the following instructions. */
const ORIGIN = / @\d+ +; (.+?:\d+)(?: {2}|$)/;

export class Listing {
  private readonly view: EditorView;
  private readonly marks = new Compartment();
  /** For each `file:line`, where its instructions start. */
  private origins = new Map<string, number[]>();

  constructor(parent: HTMLElement) {
    const extensions = [
      assembly,
      look,
      this.marks.of([]),
      keymap.of(searchKeymap),
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ "aria-label": "Bytecode", inputmode: "none" }),
      EditorView.theme({
        "&": { fontSize: "12.5px !important" },
        ".cm-line": { paddingLeft: "18px" },
      }),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  /** Shows the code of a listing, without the module's data that follows it. */
  show(listing: string): void {
    const insert = listing.replace(/^#exact\n+/, "").replace(/\n#module [^]*/, "");
    const { doc } = this.view.state;
    if (insert === doc.toString()) return;
    this.origins = new Map();
    let start = 0;
    let starts: number[] | undefined;
    for (const line of insert.split("\n")) {
      const origin = ORIGIN.exec(line)?.[1];
      if (origin !== undefined) this.origins.set(origin, (starts = this.origins.get(origin) ?? []));
      else if (!line.startsWith(" ")) starts = undefined;
      starts?.push(start);
      start += line.length + 1;
    }
    this.view.dispatch({
      changes: { from: 0, to: doc.length, insert },
      effects: this.marks.reconfigure([]),
    });
  }

  follow(path: string, line: number): void {
    const starts = this.origins.get(`${path.split("/").at(-1)}:${line}`) ?? [];
    const marks = EditorView.decorations.of(
      Decoration.set(starts.map((start) => related.range(start))),
    );
    const scroll = starts
      .slice(0, 1)
      .map((start) => EditorView.scrollIntoView(start, { yMargin: 120, xMargin: 40 }));
    this.view.dispatch({ effects: [this.marks.reconfigure(marks), ...scroll] });
  }
}
