import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, RUNTIME } from "../scripts/paths";
import {
  assertOnlyText,
  ECHO,
  enter,
  MARKUP,
  PHONE,
  photograph,
  serve,
  shows,
  visit,
} from "./browser";
import { SCRATCH, symbel, write } from "./native";

const url = await serve(SCRATCH);
const env = { SYMBEL_RUNTIME: RUNTIME };

/** Gives the address of the published story. */
async function publish(game: string, folder: string, ...options: string[]): Promise<string> {
  const { status, errors } = await symbel(["publish", game, "-o", folder, ...options], { env });
  assert.equal(status, 0, errors);
  return `${url}${folder}/`;
}

const counter = (verb: string) => `int count;
task main() {
    while (var line = read_line()) {
        if (line == "save") out save("slot"), end;
        else if (line == "load") out load("slot"), end;
        else { count++; out "${verb} ", count, end; }
    }
}`;

test("a published story is played to its end, across a save and a reload", async (context) => {
  const page = await visit(context, await publish(join(ROOT, "examples/cloak"), "cloak"));
  assert.equal(await page.title(), "Cloak of Darkness");
  assert.match(await enter(page, "west"), /Cloakroom/i);
  await enter(page, "hang the cloak on the hook");
  assert.match(await enter(page, "save"), /saved/i);
  await photograph(page, "published");

  await page.click("#restart");
  assert.match(await enter(page, "i"), /cloak/);
  await enter(page, "restore");
  assert.match(await enter(page, "east"), /Foyer/i);
  await page.reload();
  await shows(page, "#story", "restore");
  await enter(page, "south");
  assert.match(await enter(page, "read message"), /You have won/);
});

test("it fits a phone", async (context) => {
  const page = await visit(context, `${url}cloak/index.html`, { ...PHONE, colorScheme: "dark" });
  await enter(page, "x cloak");
  await photograph(page, "published-phone");
});

test("a player keeps their place when the story is published again, and each story has its own", async (context) => {
  const page = await visit(context, await publish(write("count.sy", counter("counted")), "count"));
  assert.equal(await page.title(), "count");
  await enter(page, "a");
  assert.equal(await enter(page, "save"), "true\n");
  assert.equal(await enter(page, "b"), "counted 2\n");

  await page.goto(await publish("count.sy", "other"));
  assert.equal(await enter(page, "load"), "false\n");
  assert.equal(await enter(page, "a"), "counted 1\n");

  await page.goto(await publish(write("count.sy", counter("reached")), "count"));
  assert.equal(await enter(page, "c"), "reached 3\n");

  await page.goto(
    await publish(
      write(
        "count.sy",
        'task main() { out "anew", end; spawn other(); } task other() { read_line(); }',
      ),
      "count",
    ),
  );
  await shows(page, "#story", /cannot go on from the last visit[^]*anew/);
});

test("its title and its output stay text, and its errors do not name the author's folders", async (context) => {
  const page = await visit(
    context,
    await publish(write("private/echo.sy", ECHO), "echo", "--title", `</title>${MARKUP}`),
  );
  assert.equal(await page.title(), `</title>${MARKUP}`);
  assert.equal(await page.textContent("h1"), `</title>${MARKUP}`);
  await assertOnlyText(page);
  await shows(page, ".error", "error: echo.sy:1:");
  assert(!readFileSync(join(SCRATCH, "echo/story.syb")).includes("private"));
});

test("a damaged or missing story is reported in the page", async (context) => {
  const address = await publish(write("hello.sy", "main() {}"), "damaged");
  const story = write("damaged/story.syb", "not bytecode");
  const page = await visit(context, address);
  await shows(page, ".error", "bytecode");
  rmSync(story);
  await page.reload();
  await shows(page, ".error", "cannot fetch story.syb");
});

test("nothing is written for a broken story, without a runtime, or over the author's page", async () => {
  const refuses = async (args: string[], cause: RegExp) => {
    const { status, errors } = await symbel(["publish", ...args, "-o", "site"], { env });
    assert.match(errors, cause);
    assert.equal(status, 2);
    assert(!existsSync(join(SCRATCH, "site/story.syb")));
  };
  const good = write("good.sy", "main() {}");
  await refuses([write("bad.sy", "main() { out nothing; }")], /bad.sy:1:14/);
  await refuses([write("hosted.sy", "extern beep(); main() { beep(); }")], /beep/);
  await refuses([good, "--runtime", "nowhere"], /rustup target add[^]*npm --prefix web run build/);
  cpSync(RUNTIME, join(SCRATCH, "old"), { recursive: true });
  write("old/version", "0.0.1\n");
  await refuses([good, "--runtime", "old"], /is for Symbel 0.0.1/);
  const page = write("site/index.html", "mine");
  await refuses([good], /did not write this/);
  assert.equal(readFileSync(page, "utf8"), "mine");
});
