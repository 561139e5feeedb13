// The row of buttons by which a level is chosen.

import { fill, h, rove } from "../dom.ts";

export class LevelRow {
  readonly element = rove(h("div", { class: "levels", role: "toolbar", "aria-label": "Levels" }));
  #buttons: HTMLButtonElement[] = [];
  #names = "";
  #choose: (level: number) => void;

  constructor(choose: (level: number) => void) {
    this.#choose = choose;
  }

  show(names: string[], current: number) {
    if (JSON.stringify(names) !== this.#names) {
      this.#names = JSON.stringify(names);
      this.#buttons = names.map((name, level) =>
        h("button", { type: "button", onclick: () => this.#choose(level) }, h("b", {}, name), h("small")),
      );
      fill(this.element, this.#buttons);
    }
    this.#buttons.forEach((each, level) => {
      each.ariaCurrent = String(level === current);
      each.tabIndex = level === current ? 0 : -1;
    });
    this.#buttons[current]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Writes a few words under a level's name. */
  remark(level: number, text: string, tone: string, title = "") {
    const small = this.#buttons[level]?.lastElementChild;
    if (small) Object.assign(small, { textContent: text, className: tone, title });
  }
}
