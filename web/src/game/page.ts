// A page with nothing but a game: what a game's link opens, and what a downloaded game is.

import { fill, h } from "../dom.ts";
import { Lane } from "../engine/lane.ts";
import { Game } from "./game.ts";
import { LevelRow } from "./levels.ts";

/** `editLink` opens the same spec in the studio. It throws a message for the player. */
export async function showGame(text: string, editLink?: string) {
  const { value: outline, failure } = await new Lane().call("outline", text, {});
  if (!outline) throw new Error(`Its spec has a mistake: ${failure}`);
  const names = outline.levels.map(({ name }) => name);
  if (names.length === 0) throw new Error("Its spec has no level.");

  const [game, row] = [new Game(), new LevelRow(play)];
  function play(level: number) {
    const next = level + 1 < names.length ? () => play(level + 1) : undefined;
    game.start({ text, level, next, onWin: () => row.remark(level, "✓ won", "good") });
    row.show(names, level);
    game.focus();
  }

  document.title = outline.title ?? "A puzzle";
  const link = editLink && h("a", { href: editLink }, "Open in the studio");
  const about = outline.about && h("p", { class: "about" }, outline.about);
  const header = h("header", {}, h("h1", {}, document.title), link, about);
  fill(document.body, [h("main", { class: "game-page" }, header, row.element, game.element)]);
  play(0);
}
