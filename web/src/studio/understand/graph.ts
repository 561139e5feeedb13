// Draws a state graph, with a column for each number of moves from the start.

import { counted, fill, h, svg } from "../../dom.ts";
import type { Atlas, GraphNode, Pair } from "../../engine/protocol.ts";
import type { Session } from "../session.ts";
import { Viewer } from "./viewer.ts";

const [COLUMN, ROW, MARGIN] = [46, 22, 16];

/** Each kind has a shape of its own, as well as a colour. */
const SHAPES = {
  start: "M-6-6h12v12h-12z",
  open: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  dead: "M-6-3.5l2.5-2.5l3.5 3.5l3.5-3.5l2.5 2.5l-3.5 3.5l3.5 3.5l-2.5 2.5l-3.5-3.5l-3.5 3.5l-2.5-2.5l3.5-3.5z",
  win: "M0-9l2.6 5.7l6.2.7l-4.6 4.2l1.3 6.1l-5.5-3.1l-5.5 3.1l1.3-6.1l-4.6-4.2l6.2-.7z",
};
const NAMES = { start: "the start", open: "can still be won", dead: "dead end", win: "won" };

/** The positions from the start to one of them. */
function lineage({ origins }: Atlas, node: number) {
  const nodes = [node];
  for (let origin = origins[node]; origin; origin = origins[origin[0]]) nodes.push(origin[0]);
  return nodes.reverse();
}

export function choicesTo(atlas: Atlas, node: number) {
  return lineage(atlas, node).flatMap((each) => atlas.origins[each]?.[1] ?? []);
}

export class Layout {
  readonly columns: number[][] = [];
  readonly width: number;
  readonly height: number;
  #places: Pair[] = [];

  constructor(
    atlas: Atlas,
    readonly graph: GraphNode[],
  ) {
    graph.forEach((_, node) => (this.columns[lineage(atlas, node).length - 1] ??= []).push(node));
    const tallest = Math.max(...this.columns.map(({ length }) => length));
    [this.width, this.height] = [
      (this.columns.length - 1) * COLUMN + 2 * MARGIN,
      (tallest - 1) * ROW + 2 * MARGIN,
    ];
    this.columns.forEach((column, depth) =>
      column.forEach((node, nth) => {
        this.#places[node] = [
          MARGIN + depth * COLUMN,
          this.height / 2 + (nth - (column.length - 1) / 2) * ROW,
        ];
      }),
    );
  }

  at(node: number): Pair {
    return this.#places[node] ?? [0, 0];
  }

  /** The moves that lead further from the start, and then all the others, which bow aside. */
  edges() {
    const paths = { onwards: "", back: "" };
    this.graph.forEach(({ ways }, from) => {
      for (const to of new Set(ways.map(([node]) => node))) {
        const [[x, y], [toX, toY]] = [this.at(from), this.at(to)];
        if (toX > x) paths.onwards += `M${x} ${y}L${toX} ${toY}`;
        else if (to !== from)
          paths.back += `M${x} ${y}Q${(x + toX) / 2 + (toY - y) / 6} ${(y + toY) / 2 + (x - toX) / 6} ${toX} ${toY}`;
      }
    });
    return Object.entries(paths).map(([name, d]) => svg("path", { class: `edges ${name}`, d }));
  }
}

export function graphView(session: Session, atlas: Atlas, layout: Layout) {
  const { graph, columns, width, height } = layout;
  const [viewer, caption] = [new Viewer(session), h("p", { role: "status" })];
  const [trail, ring] = [svg("path", { class: "trail" }), svg("circle", { class: "ring", r: 10 })];
  let current = 0;

  function select(node: number | undefined) {
    if (node === undefined) return;
    current = node;
    const [nodes, [x, y]] = [lineage(atlas, node), layout.at(node)];
    const labels = nodes
      .slice(1)
      .map((to, nth) => graph[nodes[nth] ?? 0]?.ways.find(([each]) => each === to)?.[1]);
    trail.setAttribute("d", `M${nodes.map((each) => layout.at(each).join(" ")).join("L")}`);
    ring.setAttribute("transform", `translate(${x} ${y})`);
    const where = node === 0 ? "The start" : `After ${labels.join(" ")}`;
    fill(caption, [`${where}: `, h("b", {}, NAMES[graph[node]?.kind ?? "open"])]);
    viewer.show(choicesTo(atlas, node));
  }

  function onkeydown(event: KeyboardEvent) {
    const depth = lineage(atlas, current).length - 1;
    const column = columns[depth] ?? [];
    const child = atlas.origins.findIndex((origin) => origin?.[0] === current);
    const targets: Record<string, number | undefined> = {
      ArrowLeft: atlas.origins[current]?.[0],
      ArrowRight: child > 0 ? child : columns[depth + 1]?.[0],
      ArrowUp: column[column.indexOf(current) - 1],
      ArrowDown: column[column.indexOf(current) + 1],
    };
    if (!(event.key in targets)) return;
    event.preventDefault();
    select(targets[event.key]);
    ring.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  const nodes = graph.map(({ kind }, node) =>
    svg(
      "g",
      { transform: `translate(${layout.at(node).join(" ")})`, onclick: () => select(node) },
      svg("circle", { class: "reach", r: ROW / 2 }),
      svg("path", { class: `node ${kind}`, d: SHAPES[node === 0 ? "start" : kind] }),
    ),
  );
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, width, height },
    ...layout.edges(),
    trail,
    ...nodes,
    ring,
  );
  const key = (["start", "open", "dead", "win"] as const).map((kind) => {
    const count = kind === "start" ? "" : ` (${graph.filter((node) => node.kind === kind).length})`;
    const shape = svg(
      "svg",
      { viewBox: "-10 -10 20 20" },
      svg("path", { class: `node ${kind}`, d: SHAPES[kind] }),
    );
    return h("li", {}, shape, NAMES[kind] + count);
  });
  select(
    Math.max(
      0,
      graph.findIndex(({ kind }) => kind === "win"),
    ),
  );
  const label = `State graph of ${counted(graph.length, "position")}. The arrow keys move through it.`;
  return [
    h("div", { class: "graph", tabindex: 0, role: "application", "aria-label": label, onkeydown }, picture),
    h("ul", { class: "key" }, ...key),
    h("div", { class: "selected" }, viewer.element, caption),
  ];
}
