// What can be asked of the engine, and what it answers. `web/engine/src/lib.rs` is the other side.

/** Places in the text count UTF-16 units. */
export interface Range {
  from: number;
  to: number;
}

export interface Change extends Range {
  insert: string;
}

/** Right and down in a picture's pixels, or for a cell or a direction, down and right in cells. */
export type Pair = [number, number];

export interface Problem extends Range {
  severity: "error" | "warning";
  message: string;
  help: string | null;
  fixes: Change[];
}

export interface Outline {
  title: string | null;
  /** The comment that the spec opens with. */
  about: string;
  levels: { name: string; header: Range | null }[];
  hasInput: boolean;
}

export interface Inspection {
  /** There is none if the spec has an error. */
  outline: Outline | null;
  problems: Problem[];
  highlights: [from: number, to: number, kind: string][];
}

export interface Picture {
  svg: string;
  /** The same as text, for those who cannot see it. */
  words: string;
  /** The vars and fields that are not in it. */
  values: [name: string, value: string][];
  warning: string | null;
}

export interface Solution {
  cost: number;
  path: string;
  labels: string[];
  /** Each move's place among those on offer. */
  choices: number[];
}

export interface Answer {
  status: "solved" | "unsolvable" | "undecided" | "fault";
  summary: string;
  timedOut?: boolean;
  /** Whether the level's `expect` holds, and the change that would make it hold. */
  held?: boolean | null;
  mend?: Change | null;
  output?: string | null;
  states?: number;
  solution?: Solution | null;
  fault?: Problem;
}

export type Action =
  | "enter"
  | "allMoves"
  | "cancel"
  | "hint"
  | "undo"
  | { arrow: Pair }
  | { cycle: boolean }
  | { entry: number }
  | { offer: number }
  | { own: string }
  | { point: [Pair, Pair] }
  | { hear: string };

export interface View {
  picture: Picture;
  /** Whether the picture shows a move being played. */
  moved: boolean;
  side: number;
  hexagons: boolean;
  marks: Pair[];
  /** There are none on a large board. */
  cells: { at: Pair; glyph: string }[];
  played: number;
  length: string;
  limit: string | null;
  won: boolean;
  notice: { tone: "good" | "bad" | "plain"; text: string } | null;
  hint: number | null;
  moves: { offer: number; label: string; key: number | null; chosen: boolean }[];
  more: number;
  menu: boolean;
  /** Whether some move has a direction, and whether some move takes a piece or a cell. */
  steers: boolean;
  picks: boolean;
  keys: [key: string, move: string][];
  /** The choices that lead to a position on which advice is wanted. */
  question: number[] | null;
}

export interface Easel {
  svg: string;
  side: number;
  hexagons: boolean;
  cells: { index: number; place: Pair; at: Pair; glyph: string | null }[];
  brushes: { glyph: string; kind: string; svg: string | null }[];
  sides: [layers: number, rows: number, cols: number];
  hasLayers: boolean;
  hasWalls: boolean;
  fault: string | null;
}

export type Stroke =
  | { paint: { cell: number; glyph: string } }
  | { wall: { cell: number; side: Pair } }
  | { resize: { axis: number; grows: boolean } };

export interface Exploration {
  facts: [name: string, value: string][];
  bars: { costs: Pair; states: number; wins: boolean }[];
}

export interface GraphNode {
  kind: "open" | "dead" | "win";
  ways: [to: number, label: string][];
}

export interface Tour {
  count: number;
  distinct: number;
  finding: string;
  /** The first positions that it visits. */
  visits: number[];
}

/** Positions go by their numbers. The start is 0. */
export interface Atlas {
  origins: ([parent: number, choice: number] | null)[];
  /** There is none if it would have more than `mostDrawn` nodes. */
  graph: GraphNode[] | null;
  mostDrawn: number;
  /** Breadth-first, backtracking and depth-first. */
  tours: Tour[];
}

export interface Order {
  seed: number;
  count: number;
  seconds: number;
  like: number | null;
  keep: string;
  size: string;
  border: string;
  place: string;
  walls: string;
  vary: string;
  minCost: number | null;
  maxCost: number | null;
  unique: boolean;
  unsolvable: boolean;
  needs: string[];
  differsFrom: string | null;
  ramp: string;
  hardest: boolean;
  minimal: boolean;
  byDifficulty: boolean;
}

export interface Generated {
  svg: string | null;
  answer: string;
  difficulty: string | null;
  params: Record<string, number>;
  /** Its `level` declaration. */
  text: string;
}

export interface BuiltIn {
  name: string;
  text: string;
  shows: string;
  group: "puzzle" | "game" | "contest";
}

type Nothing = Record<string, never>;

/** Each operation's parameters and result. */
export interface Operations {
  gallery: [Nothing, BuiltIn[]];
  decode: [{ name: string }, string];
  outline: [Nothing, Outline];
  inspect: [Nothing, Inspection];
  complete: [{ at: number }, { label: string; type: string; detail: string; info: string }[]];
  hover: [{ at: number }, { range: Range; code: string; words: string[] } | null];
  format: [Nothing, Change[]];
  picture: [{ level: number; choices: number[]; moving: boolean }, Picture];
  cover: [Nothing, { title: string | null; svg: string | null }];
  export: [{ level: number; choices: number[]; gif: boolean }, null];
  easel: [{ level: number }, Easel];
  draw: [{ level: number; stroke: Stroke }, Change[]];
  newLevel: [{ level: number }, string];
  start: [{ level: number; replay: boolean }, View];
  act: [Action, View];
  solve: [{ level: number; seconds: number | null }, Answer];
  advise: [{ level: number; choices: number[] }, string];
  trial: [
    { compiled: boolean; optimisations: number; states: number },
    { ending: string; compiled: boolean | null }[],
  ];
  explore: [{ level: number }, Exploration];
  atlas: [{ level: number; bound: number }, Atlas];
  parts: [Nothing, string[]];
  generate: [Order, string];
  judge: [
    { name: string; cases: boolean; breadthFirst: boolean },
    { answered: string; error: string | null },
  ];
}

export type Operation = keyof Operations;

export interface Request {
  /** The spec, unless it is that of the last request. */
  text?: string;
  /** The most bytes that a search may take. */
  memory: number;
  op: { [Name in Operation]?: Operations[Name][0] };
}

/** What an operation tells before its end. Each has one of these. */
export interface News {
  progress?: { states: number; cost: number };
  status?: string;
  levels?: Generated[];
  output?: string;
  remark?: string;
  /** Of a bug in the engine. */
  warning?: string;
}

export interface Reply {
  result?: unknown;
  file?: Uint8Array<ArrayBuffer>;
  failure?: string;
  /** Whether the instance must not be used again. */
  crashed?: boolean;
  /** The memory that it holds. It never gives any back. */
  bytes: number;
}
