// Paints a level. Each stroke is sent to the engine, which gives the edit of the text that it means.

import { button, coalesced, fill, h, iconButton, image, note, rove, svg } from "../dom.ts";
import type { Easel, Pair, Stroke } from "../engine/protocol.ts";
import { Board, glyphs, highlight, sides } from "../game/board.ts";
import { arrowFor } from "../game/controls.ts";
import type { Editor } from "./editor.ts";
import type { Panel, Session } from "./session.ts";

type Cell = Easel["cells"][number];

/** The brush for thin walls, which no glyph can be. */
const WALL = "thin wall";
const AXES = ["layer", "row", "column"];

function least<T>(items: T[], measure: (item: T) => number) {
  return items.reduce<T | undefined>(
    (best, item) => (best && measure(best) <= measure(item) ? best : item),
    undefined,
  );
}

export class DrawPanel implements Panel {
  readonly element: HTMLElement;
  #session: Session;
  #editor: Editor;
  #easel?: Easel;
  #brush?: string;
  #cursor = 0;
  /** Ends when all strokes so far are in the text. */
  #queue = Promise.resolve();

  #board = new Board();
  #palette = rove(h("div", { class: "palette", role: "toolbar", "aria-label": "Palette" }));
  #notice = h("div", { class: "notice", role: "status" });
  #pointer = svg("g", { class: "cursor" });
  #sizes = AXES.map((noun, axis) => {
    const count = h("output", { "aria-label": `${noun}s` });
    const resize = (grows: boolean) => () => this.#draw({ resize: { axis, grows } });
    const [less, more] = [
      iconButton(`Remove a ${noun}`, "minus", resize(false)),
      iconButton(`Add a ${noun}`, "plus", resize(true)),
    ];
    return { count, element: h("div", { class: "stepper" }, less, h("span", {}, count, ` ${noun}s`), more) };
  });

  constructor(session: Session, editor: Editor) {
    [this.#session, this.#editor] = [session, editor];
    const history = [
      button("Undo", "undo", () => editor.undo()),
      button("Redo", "redo", () => editor.redo()),
    ];
    const keys = [
      ["← ↑ ↓ →", "point"],
      ["Space", "paint"],
      ["a glyph", "paint it"],
      ["Ctrl-Z", "undo"],
    ];
    this.element = h(
      "div",
      { class: "game draw", onkeydown: (event) => this.#press(event) },
      this.#palette,
      this.#board.element,
      this.#notice,
      h(
        "div",
        { class: "controls" },
        ...this.#sizes.map(({ element }) => element),
        h("div", { class: "tools" }, ...history),
      ),
      h(
        "p",
        { class: "key-help" },
        ...keys.map(([key, does]) => h("span", {}, h("kbd", {}, key), ` ${does}`)),
      ),
    );
    Object.assign(this.#board.element, { tabIndex: 0, role: "application", ariaLabel: "Canvas" });
    this.#followPointer(this.#board.element);
    session.on("open", () => (this.#brush = undefined));
  }

  update = coalesced(async () => {
    const { sound, level, lack, painter } = this.#session;
    const { value: easel, failure } =
      sound && !lack ? await painter.call("easel", sound.text, { level }) : { failure: lack };
    this.#easel = easel;
    this.element.classList.toggle("closed", !easel);
    if (!easel) return this.#board.fail(failure ?? "");

    const { cells, side, hexagons } = easel;
    this.#board.show(easel.svg, "The level");
    const lines = svg("path", {
      class: "lines",
      d: sides(
        cells.map(({ at }) => at),
        side,
        hexagons,
      ),
    });
    fill(this.#board.overlay, [lines, side >= 24 && glyphs(cells, side, hexagons), this.#pointer]);
    this.#point(cells.find(({ index }) => index === this.#cursor) ?? cells[0]);
    this.#sizes.forEach(({ count, element }, axis) => {
      count.value = String(easel.sides[axis]);
      element.hidden = axis === 0 && !easel.hasLayers;
    });
    fill(this.#notice, [easel.fault && note("bad", easel.fault)]);
    this.#showPalette(easel);
  });

  focus() {
    const header = this.#session.inspection?.outline?.levels[this.#session.level]?.header;
    if (header) this.#editor.reveal(header.from);
  }

  #showPalette(easel: Easel) {
    const walls = easel.hasWalls ? [{ glyph: WALL, kind: WALL, svg: null }] : [];
    const brushes = [...easel.brushes, ...walls];
    if (!brushes.some(({ glyph }) => glyph === this.#brush)) {
      this.#brush = (brushes.find(({ kind }) => kind !== brushes[0]?.kind) ?? brushes[0])?.glyph;
    }
    const [hadFocus, scroll] = [this.#palette.contains(document.activeElement), this.#palette.scrollLeft];
    const buttons = brushes.map(({ glyph, kind, svg: swatch }) => {
      const [isChosen, shown] = [glyph === this.#brush, { [WALL]: "|", " ": "␣" }[glyph] ?? glyph];
      const onclick = () => {
        this.#brush = glyph;
        this.#showPalette(easel);
      };
      const attributes = {
        type: "button",
        "aria-pressed": String(isChosen),
        tabindex: isChosen ? 0 : -1,
        onclick,
      };
      const title = glyph === WALL ? "Click near the side of a cell, or press Shift and an arrow" : kind;
      const picture = swatch ? image(swatch) : h("i", { "aria-hidden": "true" }, shown);
      return h("button", { ...attributes, title }, picture, h("span", {}, `${kind} `, h("code", {}, shown)));
    });
    fill(this.#palette, buttons).scrollLeft = scroll;
    if (hadFocus) buttons.find((each) => each.tabIndex === 0)?.focus();
  }

  #draw(stroke: Stroke, group?: { time: number; isBegun: boolean }) {
    const { level } = this.#session;
    this.#queue = this.#queue
      .then(async () => {
        const { text, painter } = this.#session;
        const { value, failure } = await painter.call("draw", text, { level, stroke });
        if (failure) fill(this.#notice, [note("plain", `Not drawn: ${failure}`)]);
        if (value && text === this.#session.text) this.#editor.change(value, group);
      })
      .catch(reportError);
  }

  #followPointer(area: HTMLElement) {
    let stroke: { time: number; isBegun: boolean; at: Pair; cell?: Cell } | undefined;
    const nearest = ([x, y]: Pair) => {
      const distance = ({ at }: Cell) => Math.hypot(at[0] - x, at[1] - y);
      const cell = least(this.#easel?.cells ?? [], distance);
      return cell && distance(cell) < 0.75 * (this.#easel?.side ?? 0) ? cell : undefined;
    };
    const paint = (at: Pair) => {
      const cell = nearest(at);
      if (!stroke || !cell || !this.#brush || cell.index === stroke.cell?.index) return;
      stroke.cell = cell;
      this.#point(cell);
      const [right, down] = [at[0] - cell.at[0], at[1] - cell.at[1]];
      const side: Pair = Math.abs(right) > Math.abs(down) ? [0, Math.sign(right)] : [down > 0 ? 1 : -1, 0];
      const isWall = this.#brush === WALL;
      this.#draw(
        isWall ? { wall: { cell: cell.index, side } } : { paint: { cell: cell.index, glyph: this.#brush } },
        stroke,
      );
      if (isWall) stroke = undefined;
    };
    area.addEventListener("pointerdown", (event) => {
      const { at } = this.#board.locate(event) ?? {};
      if (!at || !event.isPrimary || event.button !== 0) return;
      area.setPointerCapture(event.pointerId);
      stroke = { time: Date.now(), isBegun: false, at };
      paint(at);
    });
    area.addEventListener("pointermove", (event) => {
      const { at } = this.#board.locate(event) ?? {};
      if (!at || !stroke || !this.#easel || !event.isPrimary) return;
      // A quick hand passes over cells between two events.
      const [x, y] = stroke.at;
      const steps = Math.ceil((2 * Math.hypot(at[0] - x, at[1] - y)) / this.#easel.side);
      stroke.at = at;
      for (let step = 1; step <= steps; step++)
        paint([x + ((at[0] - x) * step) / steps, y + ((at[1] - y) * step) / steps]);
    });
    area.addEventListener("lostpointercapture", () => (stroke = undefined));
  }

  #press(event: KeyboardEvent) {
    const { key, shiftKey } = event;
    const [arrow, cell] = [arrowFor(key), this.#easel?.cells.find(({ index }) => index === this.#cursor)];
    const glyph = key === " " || key === "Enter" ? this.#brush : key;
    if ((event.ctrlKey || event.metaKey) && !event.altKey) {
      if (!/^[zy]$/i.test(key)) return;
      if (key === "z" && !shiftKey) this.#editor.undo();
      else this.#editor.redo();
    } else if (event.target !== this.#board.element || !this.#easel || !cell) {
      return;
    } else if (arrow && shiftKey && this.#easel.hasWalls) {
      this.#draw({ wall: { cell: cell.index, side: arrow } });
    } else if (arrow) {
      const way = ({ at }: Cell): Pair => [at[1] - cell.at[1], at[0] - cell.at[0]];
      const ahead = (other: Cell) => way(other)[0] * arrow[0] + way(other)[1] * arrow[1];
      const aside = (other: Cell) => Math.abs(way(other)[0] * arrow[1] + way(other)[1] * arrow[0]);
      const beyond = this.#easel.cells.filter((other) => ahead(other) > 0.5);
      this.#point(least(beyond, (other) => ahead(other) + 2 * aside(other)) ?? cell);
    } else if (glyph && this.#easel.brushes.some((brush) => brush.glyph === glyph)) {
      this.#draw({ paint: { cell: cell.index, glyph } });
    } else {
      return;
    }
    event.preventDefault();
  }

  #point(cell: Cell | undefined) {
    if (!cell || !this.#easel) return;
    this.#cursor = cell.index;
    fill(this.#pointer, [highlight([cell.at], this.#easel.side, this.#easel.hexagons)]);
    this.#board.element.ariaDescription = `row ${cell.place[0]}, column ${cell.place[1]}: ${cell.glyph ?? "blank"}`;
  }
}
