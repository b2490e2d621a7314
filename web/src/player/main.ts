// The page of a published story. It keeps the player's place after every command.

import { download, downloadModule, element } from "../page";
import { readBookmark, writeBookmark } from "../storage";
import type { Bookmark } from "../storage";
import { Session } from "../terminal/session";
import { Terminal } from "../terminal/terminal";
import "./player.css";

const terminal = new Terminal(element("story"));
const restart = element<HTMLButtonElement>("restart");
/** Stories on one site share its storage, so each goes by its folder. */
const game = new URL(".", location.href).pathname;

let hasWarned = false;

function keep(bookmark: Bookmark | undefined): void {
  writeBookmark(game, bookmark).catch((error: unknown) => {
    if (!hasWarned) terminal.say("note", `The browser does not keep your place: ${String(error)}`);
    hasWarned = true;
  });
}

async function main(): Promise<void> {
  terminal.say("note", "Loading…");
  const [module, bytecode, bookmark] = await Promise.all([
    downloadModule("player.wasm"),
    download("story.syb"),
    // Without storage the story can still be played, and `keep` says what is wrong.
    readBookmark(game).catch(() => undefined),
  ]);

  let session: Session | undefined;
  const play = (from?: Bookmark) => {
    session?.stop();
    terminal.clear();
    terminal.print(from?.transcript ?? []);
    const program = { bytecode, files: {}, game, save: from?.save, bookmarks: true };
    session = new Session(module, program, terminal, {
      bookmark: (save) => keep({ save, transcript: structuredClone(terminal.transcript) }),
      ended(status) {
        session = undefined;
        // After an error, a reload goes back to before the command that caused it.
        if (status === 0) keep(undefined);
        terminal.say("note", status === 0 ? "The story has ended." : "The story has stopped.");
      },
    });
  };

  restart.disabled = false;
  restart.onclick = () => {
    if (session && !confirm("Start over? Games that you have saved are kept.")) return;
    keep(undefined);
    play();
  };
  play(bookmark);
}

main().catch((error: Error) => {
  terminal.clear();
  terminal.say("error", `error: ${error.message}`);
});
