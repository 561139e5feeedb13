// Times the studio beside the command line on one thread, in turn, on the inputs of `cargo bench`.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT, builtIn, button, expect, open, read, tab, test } from "./support.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const BINARY = process.env.PUZZLE_RUN ?? join(ROOT, "target/release/puzzle-run");

function median(figures: number[]) {
  return figures.toSorted((a, b) => a - b)[figures.length >> 1]?.toFixed(2);
}

function onCommandLine(name: string, search: string, input: string) {
  const args = [BINARY, name, "--judge", "--threads", "1", "--search", search];
  const script = 'TIMEFORMAT="%R %U %S"; time "$@"';
  const { status, stdout, stderr } = spawnSync("bash", ["-c", script, "-", ...args], {
    input,
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`run \`cargo build --release\` first: ${stderr}`);
  const [wall = NaN, user = NaN, system = NaN] = stderr.split(" ").map(Number);
  return { output: stdout, wall, cpu: user + system };
}

for (const search of ["bfs", "auto"]) {
  for (const name of ["sokoban", "rush-hour", "ricochet"]) {
    test(`${name} by ${search}`, async ({ browser }) => {
      const [input, session] = [read(`benches/instances/${name}.in`), await browser.newBrowserCDPSession()];
      // All the threads of the page's process count, those that compile WebAssembly too.
      const cpuSoFar = async () => {
        const { processInfo } = await session.send("SystemInfo.getProcessInfo");
        return processInfo.reduce((sum, { type, cpuTime }) => sum + (type === "renderer" ? cpuTime : 0), 0);
      };
      const rounds: number[][] = [];
      for (let round = 0; round < ROUNDS; round++) {
        const theirs = onCommandLine(name, search, input);
        // Each round has a new page, which has compiled nothing yet.
        const page = await browser.newPage();
        await open(page, builtIn(name));
        await tab(page, "Judge");
        await page.getByRole("combobox", { name: "Read", exact: true }).selectOption("cases");
        await page.getByLabel("Search").selectOption(search);
        await page.getByRole("textbox", { name: "Input" }).fill(input);
        await expect(page.locator(".levels .busy")).toHaveCount(0);
        const before = await cpuSoFar();
        await button(page, "Solve").click();
        const done = await page.getByText(/^Done:/).textContent({ timeout: 0 });
        const ours = { cpu: (await cpuSoFar()) - before, wall: Number(done?.match(/([\d.]+) s/)?.[1]) };
        expect(await page.getByRole("region", { name: "Output" }).textContent()).toBe(theirs.output);
        await page.close();
        rounds.push([theirs.cpu, ours.wall / theirs.wall, ours.cpu / theirs.cpu]);
      }
      const [seconds, wall, cpu] = [0, 1, 2].map((nth) =>
        median(rounds.map((figures) => figures[nth] ?? NaN)),
      );
      console.log(
        `${name} by ${search}: ${seconds} CPU s on the command line; ${wall} times that by the clock, ${cpu} in CPU`,
      );
    });
  }
}
