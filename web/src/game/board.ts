// Shows a picture from the engine as large as there is room for, with a layer of its own on top.

import { fill, h, note, svg } from "../dom.ts";
import type { Pair, Picture } from "../engine/protocol.ts";

export class Board {
  readonly element = h("div", { class: "board" });
  readonly overlay = svg("g", { class: "overlay" });
  #root?: SVGSVGElement;

  /** The engine has escaped all text in `source`, and the page's policy lets no markup run. */
  show(source: string, words: string) {
    const parsed = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
    const root = document.importNode(parsed, true);
    if (!(root instanceof SVGSVGElement)) return this.fail("this board cannot be drawn");
    const { width, height } = root.viewBox.baseVal;
    root.style.setProperty("--width", `${width}px`);
    root.style.setProperty("--ratio", String(width / height));
    root.setAttribute("role", "img");
    root.setAttribute("aria-label", words || "The board");
    root.append(this.overlay);
    fill(this.element, [(this.#root = root)]);
    root.setCurrentTime(matchMedia("(prefers-reduced-motion: reduce)").matches ? 60 : 0);
  }

  fail(message: string) {
    this.#root = undefined;
    fill(this.element, [note("plain", message)]);
  }

  /** Where a pointer is in the picture, and whether that is on it. */
  locate({ clientX, clientY }: PointerEvent): { at: Pair; isInside: boolean } | undefined {
    if (!this.#root) return undefined;
    const [box, { width, height }] = [this.#root.getBoundingClientRect(), this.#root.viewBox.baseVal];
    const [x, y] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
    return { at: [x * width, y * height], isInside: x >= 0 && x <= 1 && y >= 0 && y <= 1 };
  }
}

/** The sides of some cells, as a path. With `isOutline`, those that two of them share are left out. */
export function sides(cells: Pair[], side: number, isHexagon: boolean, isOutline = false) {
  const [corners, turn] = isHexagon ? [6, 0] : [4, 0.5];
  const [radius, lines] = [side / 2 / Math.cos(Math.PI / corners), new Set<string>()];
  for (const [x, y] of cells) {
    const corner = (nth: number) => {
      const angle = (2 * Math.PI * (nth + turn)) / corners;
      return `${(x + radius * Math.sin(angle)).toFixed(1)} ${(y - radius * Math.cos(angle)).toFixed(1)}`;
    };
    for (let nth = 0; nth < corners; nth++) {
      const line = `M${[corner(nth), corner(nth + 1)].sort().join("L")}`;
      if (!isOutline || !lines.delete(line)) lines.add(line);
    }
  }
  return [...lines].join("");
}

/** Each glyph, in the corner of its cell. */
export function glyphs(cells: { at: Pair; glyph: string | null }[], side: number, isHexagon: boolean) {
  const [left, up] = isHexagon ? [0.42, 0.1] : [0.44, 0.25];
  const texts = cells.map(({ at: [x, y], glyph }) =>
    svg("text", { x: x - left * side, y: y - up * side }, glyph),
  );
  return svg("g", { class: "glyphs", "font-size": side / 4.5 }, ...texts);
}

/** Dark on light, so that it shows on any colour. */
export function highlight(cells: Pair[], side: number, isHexagon: boolean) {
  const d = sides(cells, side, isHexagon, true);
  const width = Math.max(side / 22, 1);
  const dashes = `${2.5 * width} ${1.8 * width}`;
  return svg(
    "g",
    { class: "highlight" },
    svg("path", { d, stroke: "#fff", "stroke-width": 1.8 * width }),
    svg("path", { d, stroke: "#1b2030", "stroke-width": width, "stroke-dasharray": dashes }),
  );
}

/** What goes under a picture: the values that it does not show. */
export function valuesOf({ values, warning }: Picture) {
  const items = values.map(([name, value]) => h("li", {}, `${name} `, h("b", {}, value)));
  return [...items, warning && h("li", {}, warning)];
}
