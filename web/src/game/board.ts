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

/** The path around a cell, drawn in by a share of its side. */
export function outline([x, y]: Pair, side: number, isHexagon: boolean, inset = 0) {
  const [corners, turn] = isHexagon ? [6, 0] : [4, 0.5];
  const radius = ((0.5 - inset) * side) / Math.cos(Math.PI / corners);
  const points = Array.from({ length: corners }, (_, nth) => {
    const angle = (2 * Math.PI * (nth + turn)) / corners;
    return `${(x + radius * Math.sin(angle)).toFixed(1)} ${(y - radius * Math.cos(angle)).toFixed(1)}`;
  });
  return `M${points.join("L")}Z`;
}

/** Dark on light, so that it shows on any colour. */
export function highlight(cells: Pair[], side: number, isHexagon: boolean) {
  const d = cells.map((cell) => outline(cell, side, isHexagon, 0.03)).join("");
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
