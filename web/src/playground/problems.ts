// Errors in place: the range underlined, and the message below its line, where a finger needs no hover.

import { StateEffect, StateField } from "@codemirror/state";
import type { Text } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import type { Place, Problem } from "../runtime/protocol";

export const showProblems = StateEffect.define<Problem[]>();

/** The position of a place, whose column counts characters and not UTF-16 units. */
export function positionOf(text: Text, { line, column }: Place): number {
  const found = text.line(Math.min(Math.max(line, 1), text.lines));
  return found.from + [...found.text].slice(0, Math.max(column - 1, 0)).join("").length;
}

class Message extends WidgetType {
  constructor(private readonly text: string) {
    super();
  }

  override eq(other: Message): boolean {
    return other.text === this.text;
  }

  toDOM(): HTMLElement {
    // CodeMirror measures a block without its margins, so those are inside it.
    const block = Object.assign(document.createElement("div"), { style: "display: flow-root" });
    block.append(
      Object.assign(document.createElement("div"), {
        className: "cm-problem",
        textContent: this.text,
      }),
    );
    return block;
  }
}

const underline = Decoration.mark({ class: "cm-problem-range" });

function decorate(text: Text, { message, from, to }: Problem) {
  const start = positionOf(text, from);
  const line = text.lineAt(start);
  const below = Decoration.widget({ widget: new Message(message), block: true, side: 1 }).range(
    line.to,
  );
  // An empty range grows to the name that starts there, or else to one character.
  const name = /^\w*/.exec(line.text.slice(start - line.from))?.[0] ?? "";
  const given = positionOf(text, to);
  const end = given > start ? given : Math.min(start + Math.max(name.length, 1), line.to);
  const first = Math.max(Math.min(start, end - 1), line.from);
  return first < end ? [underline.range(first, end), below] : [below];
}

export const problemsInPlace = StateField.define({
  create: () => Decoration.none,
  update(shown, { changes, effects, newDoc }) {
    const effect = effects.find((effect) => effect.is(showProblems));
    if (!effect) return shown.map(changes);
    return Decoration.set(
      effect.value.flatMap((problem) => decorate(newDoc, problem)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});
