import { builtIn, button, expect, expectBoard, levels, open, press, records, tab, test } from "./support.ts";

test("a solution is stepped through", async ({ page }) => {
  await open(page);
  await tab(page, "Understand");
  const solution = page.getByRole("region", { name: "Shortest solution" });
  await button(solution, "Step forward").click();
  await expectBoard(solution, "#####", "##.R#", "#O.B#", "##..#", "#####");
  await button(solution, "Play through").click();
  await expectBoard(solution, "#####", "##..#", "#O..#", "##B.#", "#####");
});

test("the plot and the graph agree with `explore`", async ({ page }) => {
  const [{ by_cost: byCost, dead_ends: deadEnds, states }] = records(["explore", "sokoban", "--level", "2"]);
  await open(page, builtIn("sokoban"));
  await levels(page).nth(1).click();
  await tab(page, "Understand");
  await expect(page.getByRole("list", { name: "Positions by cost" }).locator("b")).toHaveText(
    byCost.map(String),
  );
  const graph = page.getByRole("application", { name: /^State graph/ });
  await expect(graph.locator(".node.dead")).toHaveCount(deadEnds);
  await expect(graph.locator(".node:not(.win)")).toHaveCount(states);
  const caption = page.getByRole("region", { name: "State graph" }).getByRole("status");
  await expect(caption).toContainText("won");
  await graph.focus();
  await press(page, "ArrowLeft");
  await expect(caption).toContainText("can still be won");
});

for (const [name, level, bound] of [
  ["marble-escape", 3, 10],
  ["crucible", 1, 13],
] as const) {
  test(`three searches of ${name} visit as many positions as on the command line`, async ({ page }) => {
    const spec = builtIn(name).replace(/^limit .*\n/m, "") + `limit ${bound}\n`;
    await open(page, spec);
    await levels(page).nth(level).click();
    await tab(page, "Understand");
    const race = page.getByRole("region", { name: "Three searches" });
    await race.getByRole("article").first().waitFor();
    await race.getByRole("spinbutton").fill(String(bound));
    await press(page, "Enter");
    const counts = ["bfs", "backtrack", "dfs"].map(
      (search) => records(["-", "--level", String(level + 1), "--search", search], spec)[0].states,
    );
    await expect(race.locator(".total b")).toHaveText(counts.map((count) => count.toLocaleString("en")));
    await race.getByRole("slider").fill("4");
    await expect(race.getByRole("article", { name: "BFS" })).toContainText("Visit 4: a new position");
    await expect(race.getByRole("article", { name: "BFS" }).locator(".visited")).toHaveCount(4);
  });
}
