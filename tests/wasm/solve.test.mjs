// Runs the module that `.ci/wasm` builds from `module.rs`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const MAX_LEVELS = 60;

const read = (path) => readFileSync(path, "utf8");
const module = new WebAssembly.Module(readFileSync(process.argv[2]));

function call(name, input, maxMilliseconds = 600_000) {
  const [bytes, output] = [Buffer.from(input).values(), []];
  const host = {
    milliseconds: () => performance.now(),
    read_byte: () => bytes.next().value ?? -1,
    write_byte: (byte) => output.push(byte),
  };
  try {
    new WebAssembly.Instance(module, { host }).exports[name](MAX_LEVELS, maxMilliseconds);
  } catch (cause) {
    throw new Error(Buffer.from(output).toString(), { cause });
  }
  return Buffer.from(output).toString();
}

for (const name of ["marble-escape", "guards"]) {
  test(`${name} has its known answers`, () => {
    const input = `${read(`examples/${name}.puzzle`)}\0${read(`tests/gallery/${name}.in`)}`;
    const answers = read(`tests/gallery/${name}.out`).replaceAll(/Case \d+: /g, "");
    assert.deepEqual(call("solve", input).trim().split("\n"), answers.split("\n", MAX_LEVELS));
  });
}

const counter = "var n in 0..1000000000000 = 0\nmove add { n += 1 }";

test("the host's clock ends a search", () => {
  assert.equal(call("solve", `${counter}\nwin when n < 0\nlevel`, 50), "out of time\n");
});

test("states and costs have more than 32 bits", () => {
  const spec = `var n in 0..1000000000000 = 0
    move add cost 4294967296 { n += 4294967296 }
    win when n == 3 * 4294967296
    level`;
  assert.equal(call("solve", spec), `${3 * 2 ** 32}\n`);
});

test("a number of pieces is not cut to 32 bits", () => {
  const spec = `tile floor '.'
    pieces coin '$' ghost up to 4294967297
    move drop { add coin at cell(0, 0) }
    win when count(coin) == 2
    level (rows = 1, cols = 1)`;
  assert.match(call("solve", spec), /more than \d+ of `coin`/);
});

test("a space is explored", () => {
  assert.equal(call("explore", read("examples/water-jugs.puzzle")), "16\n");
});
