// A board that shows where some choices lead in the level on show.

import { coalesced, fill, h } from "../../dom.ts";
import { Board, valuesOf } from "../../game/board.ts";
import type { Session } from "../session.ts";

export class Viewer {
  #board = new Board();
  #values = h("ul", { class: "values" });
  readonly element = h("div", { class: "viewer" }, this.#board.element, this.#values);
  #wanted = { choices: [] as number[], moving: false };
  #draw: () => void;

  constructor(session: Session) {
    this.#draw = coalesced(async () => {
      const { sound, level, painter } = session;
      const { value, failure } = await painter.call("picture", sound?.text ?? "", { level, ...this.#wanted });
      if (value) this.#board.show(value.svg, value.words);
      else this.#board.fail(failure ?? "");
      fill(this.#values, value ? valuesOf(value) : []);
    });
  }

  /** With `moving`, the last of the moves is seen being played. */
  show(choices: number[], moving = false) {
    this.#wanted = { choices, moving };
    this.#draw();
  }
}
