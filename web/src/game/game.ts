// A level being played. The engine holds the game; this passes on what the player does, and shows the result.

import { button, fill, h, note } from "../dom.ts";
import { Lane, type Outcome } from "../engine/lane.ts";
import type { View } from "../engine/protocol.ts";
import { Board, glyphs, highlight, valuesOf } from "./board.ts";
import { type Command, commandFor, keyHelp, pad } from "./controls.ts";

/** A pointer that strays no further than this many pixels has tapped. */
const TAP_PIXELS = 12;

interface Round {
  text: string;
  level: number;
  /** Goes on to the next level, if there is one. */
  next?: () => void;
  onWin?: () => void;
}

export class Game {
  readonly element: HTMLElement;
  #lane = new Lane({ holdsState: true });
  #adviser = new Lane();
  #round?: Round;
  #view?: View;
  /** Ends when all that the player has done so far has been shown. */
  #queue = Promise.resolve();
  /** Counts the positions on which advice was asked. */
  #question = 0;

  #board = new Board();
  #length = h("p", { class: "length" });
  /** For a game whose looks tell things apart by colour alone. */
  #spells = h("input", { type: "checkbox", onchange: () => this.#view && this.#mark(this.#view) });
  #spelling = h("label", { class: "tick" }, this.#spells, "Glyphs");
  #values = h("ul", { class: "values" });
  #notice = h("div", { class: "notice", role: "status" });
  #moves = h("div", { class: "moves", role: "group", "aria-label": "Moves", hidden: true });
  #pad = h("div", { class: "pad", role: "group", "aria-label": "Directions" });
  #help = h("p", { class: "key-help" });

  constructor() {
    const tool = (label: string, picture: "undo" | "restart" | "hint" | "list", command: Command) =>
      button(label, picture, () => this.#do(command));
    const tools = [
      tool("Undo", "undo", "undo"),
      tool("Restart", "restart", "restart"),
      tool("Hint", "hint", "hint"),
    ];
    this.element = h(
      "div",
      { class: "game" },
      h("div", { class: "standing" }, this.#length, this.#spelling, this.#values),
      this.#board.element,
      this.#notice,
      this.#moves,
      h(
        "div",
        { class: "controls" },
        this.#pad,
        h("div", { class: "tools" }, ...tools, tool("Moves", "list", "allMoves")),
      ),
      this.#help,
    );
    Object.assign(this.#board.element, { tabIndex: 0, role: "application", ariaLabel: "Game" });
    this.#followPointer(this.#board.element);
    document.addEventListener("keydown", (event) => this.#press(event));
    // After a click, Enter and Space are for the board again.
    this.element.addEventListener("click", ({ detail }) => detail > 0 && this.focus());
  }

  /** With `replay`, the moves so far are played again under the new rules. */
  start(round: Round, replay = false) {
    this.#round = round;
    this.#enqueue(async () => {
      if (round !== this.#round && replay) return;
      if (!replay) this.#moves.hidden = true;
      this.#show(round, await this.#lane.call("start", round.text, { level: round.level, replay }));
    });
  }

  /** Shows why there is nothing to play. */
  close(reason: string) {
    this.#round = undefined;
    this.#enqueue(async () => this.#fail(reason));
  }

  focus() {
    this.#board.element.focus({ preventScroll: true });
  }

  #enqueue(step: () => Promise<void>) {
    this.#queue = this.#queue.then(step).catch(reportError);
  }

  #do(command: Command) {
    const round = this.#round;
    if (!round) return;
    if (command === "restart") return this.start(round);
    this.#enqueue(async () => {
      if (!this.#view) return;
      if (command === "enter" && this.#view.won) round.next?.();
      else this.#show(round, await this.#lane.call("act", round.text, command));
    });
  }

  #press(event: KeyboardEvent) {
    const target = event.target as Element;
    const isOurs = this.element.contains(target) || (target === document.body && this.element.offsetParent);
    const isForButton = target.matches("button, input") && ["Enter", " "].includes(event.key);
    if (!isOurs || isForButton || event.ctrlKey || event.metaKey || event.altKey) return;
    const command = commandFor(event.key, this.#view);
    if (!command) return;
    event.preventDefault();
    this.#do(command);
  }

  #followPointer(area: HTMLElement) {
    let down: PointerEvent | undefined;
    area.addEventListener("pointerdown", (event) => {
      down = event.isPrimary && event.button === 0 ? event : undefined;
      area.setPointerCapture(event.pointerId);
    });
    area.addEventListener("pointerup", (up) => {
      if (up.pointerId !== down?.pointerId) return;
      const isTap = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < TAP_PIXELS;
      const [from, to] = [this.#board.locate(down), this.#board.locate(isTap ? down : up)];
      down = undefined;
      if (from && to) this.#do(isTap && !from.isInside ? "cancel" : { point: [from.at, to.at] });
    });
  }

  #show(round: Round, { value: view, failure }: Outcome<View>) {
    if (!view) return this.#fail(failure ?? "the game was stopped");
    const isPadOld = view.hexagons !== this.#view?.hexagons;
    this.#view = view;
    this.element.classList.remove("closed");
    this.#board.show(view.picture.svg, view.picture.words);
    this.#board.overlay.classList.toggle("late", view.moved);
    fill(this.#values, valuesOf(view.picture));
    if (isPadOld)
      fill(
        this.#pad,
        pad(view.hexagons, (action) => this.#do(action)),
      );
    // Controls that come and go with the position would make the board jump.
    if (view.played === 0 || view.steers) {
      this.#pad.hidden = !view.steers;
      fill(this.#help, keyHelp(view));
    }
    this.#tell(round, view);
    if (view.won) round.onWin?.();
    if (view.question) void this.#advise(round, view.question);
  }

  /** Shows all but the picture, which may still be moving. */
  #tell(round: Round, view: View) {
    const hadFocus = [this.#moves, this.#notice].some((part) => part.contains(document.activeElement));
    const { notice, hint, won, played } = view;
    this.#mark(view);
    fill(this.#length, [h("b", {}, view.length), view.limit && ` · limit ${view.limit}`]);
    const action =
      (won && round.next && button("Next level", "forward", round.next, { class: "primary" })) ||
      (hint !== null && button("Play it", undefined, () => this.#do({ offer: hint }))) ||
      (notice?.tone === "bad" && played > 0 && button("Take it back", undefined, () => this.#do("undo")));
    fill(this.#notice, [notice && note(notice.tone, notice.text, action)]);

    const moves = view.moves.map(({ offer, label, key, chosen }) => {
      const attributes = { "aria-current": (chosen || offer === hint) && "true", "data-key": key };
      return button(label, undefined, () => this.#do({ offer }), attributes);
    });
    fill(this.#moves, [
      ...moves,
      view.more > 0 && h("span", {}, `and ${view.more} more, which the arrow keys reach`),
    ]);
    if (moves.length > 0) this.#moves.hidden = false;
    this.#moves.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    if (hadFocus) this.focus();
  }

  #mark({ cells, marks, side, hexagons }: View) {
    const spelt = this.#spells.checked && glyphs(cells, side, hexagons);
    this.#spelling.hidden = cells.length === 0;
    fill(this.#board.overlay, [highlight(marks, side, hexagons), spelt]);
  }

  async #advise(round: Round, choices: number[]) {
    const question = ++this.#question;
    const { value, failure } = await this.#adviser
      .stop()
      .call("advise", round.text, { level: round.level, choices });
    const advice = value ?? (failure && JSON.stringify({ Unknown: `has failed: ${failure}` }));
    this.#enqueue(async () => {
      if (!advice || question !== this.#question) return;
      const { value: view } = await this.#lane.call("act", round.text, { hear: advice });
      if (view) this.#tell(round, (this.#view = view));
    });
  }

  #fail(reason: string) {
    this.#view = undefined;
    this.#question++;
    this.#adviser.stop();
    this.element.classList.add("closed");
    this.#board.fail(reason);
  }
}
