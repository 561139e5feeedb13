// The form that says which levels to generate. Its fields are the options of `generate`.

import { fill, h } from "../dom.ts";
import type { Order } from "../engine/protocol.ts";

type Attributes = Parameters<typeof h>[1];

const NEW_BOARD = "new";

export interface Choices {
  levels: string[];
  /** The moves, rules and reactions that a level could need. */
  parts: string[];
  /** The specs to compare with. */
  others: { name: string; text: string }[];
}

function field(label: string, name: string, attributes: Attributes = {}) {
  const input = h("input", {
    name,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    ...attributes,
  });
  return h("label", {}, label, input);
}

function whole(label: string, name: string, attributes: Attributes = {}) {
  return field(label, name, { type: "number", min: 0, max: Number.MAX_SAFE_INTEGER, ...attributes });
}

function tick(label: string, name: string, attributes: Attributes = {}) {
  return h("label", { class: "tick" }, h("input", { type: "checkbox", name, ...attributes }), label);
}

function offer(select: HTMLSelectElement, options: [value: string, label: string][]) {
  const chosen = select.selectedOptions[0]?.text;
  return fill(
    select,
    options.map(([value, label]) => h("option", { value, selected: label === chosen }, label)),
  );
}

export class OrderForm {
  readonly element: HTMLFormElement;
  #like = h("select", { name: "like" });
  #other = h("select", { name: "other" });
  #needs = h("div", { class: "needs" });
  #others: Choices["others"] = [];

  constructor(footer: HTMLElement, onSubmit: (order: Order) => void) {
    const kinds: [string, string][] = [
      ["random", "Random levels"],
      ["ramp", "A ramp of rising costs"],
      ["hardest", "The hardest found"],
    ];
    const group = (legend: string, ...parts: Node[]) => h("fieldset", {}, h("legend", {}, legend), ...parts);
    const onsubmit = (event: SubmitEvent) => {
      event.preventDefault();
      onSubmit(this.#read());
    };
    this.element = h(
      "form",
      { class: "order", onsubmit, onchange: () => this.#adapt() },
      group(
        "Shape",
        h("label", {}, "Like", this.#like),
        field("Keep in place", "keep", { placeholder: "glyphs" }),
        field("Size", "size", { value: "7x7", required: true }),
        field("Border", "border", { placeholder: "#" }),
        field("Place", "place", { placeholder: "#=20% R=1 O=1..2" }),
        field("Thin walls", "walls", { placeholder: "10%" }),
        field("Vary params", "vary", { placeholder: "name=1..9" }),
      ),
      group(
        "Filters",
        whole("Least cost", "minCost"),
        whole("Greatest cost", "maxCost"),
        h("label", {}, "Differs from", this.#other),
        h(
          "div",
          { class: "needs" },
          tick("One shortest solution", "unique"),
          tick("Unsolvable", "unsolvable"),
        ),
        this.#needs,
      ),
      group(
        "Set",
        h("label", {}, "Make", offer(h("select", { name: "kind" }), kinds)),
        field("Ramp", "ramp", { value: "3..10", required: true }),
        whole("Count", "count", { value: 6, min: 1, max: 100, required: true }),
        whole("Seed", "seed", { value: 1, required: true }),
        whole("Seconds at most", "seconds", { value: 20, min: 1, required: true }),
        h("div", { class: "needs" }, tick("Minimal", "minimal"), tick("Sort by difficulty", "byDifficulty")),
      ),
      footer,
    );
  }

  offer({ levels, parts, others }: Choices) {
    const needed = new FormData(this.element).getAll("needs");
    this.#others = others;
    const named = levels.map((name, level): [string, string] => [String(level), name]);
    offer(this.#like, [["", "Any level, shuffled"], ...named, [NEW_BOARD, "A new board"]]);
    offer(this.#other, [
      ["", "Nothing"],
      ...others.map(({ name }, nth): [string, string] => [String(nth), name]),
    ]);
    fill(
      this.#needs,
      parts.map((value) => tick(`Needs ${value}`, "needs", { value, checked: needed.includes(value) })),
    );
    this.#adapt();
  }

  /** Takes away the fields that do not go with the others. */
  #adapt() {
    const show = (isShown: boolean, ...names: string[]) => {
      for (const input of this.element.querySelectorAll<HTMLInputElement>(
        names.map((name) => `[name=${name}]`).join(),
      )) {
        input.disabled = !isShown;
        input.closest("label")?.toggleAttribute("hidden", !isShown);
      }
    };
    const isSolvable = !new FormData(this.element).has("unsolvable");
    show(isSolvable, "unique", "needs", "kind", "byDifficulty");
    const isRamp = new FormData(this.element).get("kind") === "ramp";
    show(isRamp, "ramp");
    show(isSolvable && !isRamp, "minCost", "maxCost");
    show(this.#like.value === NEW_BOARD, "size", "border", "place", "walls");
    show(this.#like.value !== NEW_BOARD, "keep");
  }

  #read(): Order {
    const data = new FormData(this.element);
    const text = (name: string) => String(data.get(name) ?? "");
    const number = (name: string) => (["", NEW_BOARD].includes(text(name)) ? null : Number(text(name)));
    return {
      seed: number("seed") ?? 1,
      count: number("count") ?? 1,
      seconds: number("seconds") ?? 1,
      like: number("like"),
      keep: text("keep"),
      size: text("size"),
      border: text("border"),
      place: text("place"),
      walls: text("walls"),
      vary: text("vary"),
      minCost: number("minCost"),
      maxCost: number("maxCost"),
      unique: data.has("unique"),
      unsolvable: data.has("unsolvable"),
      needs: data.getAll("needs").map(String),
      differsFrom: this.#others[number("other") ?? -1]?.text ?? null,
      ramp: text("ramp"),
      hardest: text("kind") === "hardest",
      minimal: data.has("minimal"),
      byDifficulty: data.has("byDifficulty"),
    };
  }
}
