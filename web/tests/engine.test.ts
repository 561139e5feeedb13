// The engine under Node. Rules that are compiled to WebAssembly are held against the interpreter, as
// those in machine code are.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { type Engine, instantiate } from "../src/engine/instance.ts";
import type { News, Operation, Operations } from "../src/engine/protocol.ts";
import { ENDLESS, ROOT, namesIn, read } from "./support.ts";

const [ALL, NONE] = [2 ** 32 - 1, 0];
/** The specs on which the property test of the Rust suite has last agreed. */
const RANDOM = "target/tmp/random/agreed";
/** Their reactions nest deeper than a host's stack allows. */
const DEEP = ["long-ice-run", "endless-reaction"];

let module: WebAssembly.Module;
let engine: Engine;

test.beforeAll(() => {
  module = new WebAssembly.Module(
    readFileSync(join(ROOT, "target/wasm/wasm32-unknown-unknown/studio/engine.wasm")),
  );
  engine = instantiate(module);
});

function call<Name extends Operation>(
  name: Name,
  text: string,
  parameters: Operations[Name][0],
  { file = "", memory = 2 ** 30 } = {},
) {
  const news: News[] = [];
  const reply = engine({ text, memory, op: { [name]: parameters } }, Buffer.from(file), (each) =>
    news.push(each),
  );
  if (reply.crashed) engine = instantiate(module);
  expect(
    news.filter(({ warning }) => warning),
    "the audit finds no mismatch",
  ).toEqual([]);
  return { ...reply, news, result: reply.result as Operations[Name][1] };
}

function solve(text: string, seconds: number | null = null, memory?: number) {
  const { result, failure } = call("solve", text, { level: 0, seconds }, { memory });
  expect(failure).toBeUndefined();
  return result;
}

/** The interpreter repeats every expansion. It gives how many levels were run as compiled code. */
function agree(path: string, settings: number[], states: number) {
  const trial = (compiled: boolean, optimisations: number) => {
    const { result, failure } = call("trial", read(path), { compiled, optimisations, states });
    expect(failure, path).toBeUndefined();
    return result;
  };
  const expected = trial(false, NONE).map(({ ending }) => ending);
  const outcomes = settings.map((optimisations) => trial(true, optimisations));
  for (const outcome of outcomes)
    expect(
      outcome.map(({ ending }) => ending),
      path,
    ).toEqual(expected);
  return outcomes.flat().filter(({ compiled }) => compiled).length;
}

for (const folder of ["examples", "tests/corners"]) {
  test(`compiled rules agree with the interpreter in ${folder}`, () => {
    test.slow();
    const names = namesIn(folder, ".puzzle").filter((name) => !DEEP.includes(name));
    const compiled = names.map((name) => agree(`${folder}/${name}.puzzle`, [ALL, NONE], 400));
    expect(compiled.filter(Boolean).length).toBeGreaterThan(0.9 * names.length);
  });
}

test("compiled rules agree with the interpreter in random specs", () => {
  test.slow();
  const seeds = namesIn(RANDOM, ".puzzle");
  const compiled = seeds.map((seed) =>
    agree(`${RANDOM}/${seed}.puzzle`, [ALL, Math.imul(Number(seed), 0x9e3779b1) >>> 0], 200),
  );
  expect(compiled.filter(Boolean).length).toBeGreaterThan(Math.max(100, seeds.length / 2));
});

test("each judge's cases have their known answers", () => {
  test.slow();
  for (const name of namesIn("tests/gallery", ".in")) {
    const [spec, file] = [read(`examples/${name}.puzzle`), read(`tests/gallery/${name}.in`)];
    const { news } = call("judge", spec, { name, cases: true, breadthFirst: false }, { file });
    expect(news.map(({ output }) => output ?? "").join(""), name).toBe(read(`tests/gallery/${name}.out`));
  }
});

test("no broken spec crashes the engine", () => {
  test.slow();
  for (const folder of ["errors", "errors/check", "errors/syntax", "errors/faults", "errors/warnings"]) {
    for (const name of namesIn(`tests/${folder}`, ".puzzle").filter((each) => !DEEP.includes(each))) {
      const text = read(`tests/${folder}/${name}.puzzle`);
      const replies = [call("inspect", text, {}), call("solve", text, { level: 0, seconds: 0.2 })];
      expect(
        replies.filter(({ crashed }) => crashed),
        name,
      ).toEqual([]);
    }
  }
});

test("reactions that nest past the host's stack are explained", () => {
  const { failure } = call("solve", read("tests/errors/endless-reaction.puzzle"), {
    level: 0,
    seconds: null,
  });
  expect(failure).toContain("nest too deep for a browser");
});

test("a search ends undecided when its time or its memory is up", () => {
  expect(solve(ENDLESS, 0.05).summary).toMatch(/^undecided \(ran out of time\)/);
  expect(solve(ENDLESS, null, 2 ** 24).summary).toMatch(/^undecided \(ran short of memory\)/);
});

test("states and costs have more than 32 bits", () => {
  const spec = `var n in 0..1000000000000 = 0
    move add cost 4294967296 { n += 4294967296 }
    win when n == 3 * 4294967296
    level`;
  expect(solve(spec).solution?.cost).toBe(3 * 2 ** 32);
});

test("a number of pieces is not cut to 32 bits", () => {
  const spec = `tile floor '.'
    pieces coin '$' ghost up to 4294967297
    move drop { add coin at cell(0, 0) }
    win when count(coin) == 2
    level (rows = 1, cols = 1)`;
  expect(solve(spec).fault?.message).toMatch(/more than \d+ of `coin`/);
});
