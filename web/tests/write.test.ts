import {
  builtIn,
  button,
  expect,
  expectBoard,
  levels,
  maze,
  namesIn,
  open,
  press,
  read,
  saved,
  test,
  write,
  ENDLESS,
} from "./support.ts";

test("it opens on Marble Escape, ready to play, with each level's answer", async ({ page }) => {
  await open(page);
  await expect(page).toHaveTitle(/^Marble Escape/);
  await expect(levels(page).locator("small")).toHaveText([
    "✓ 3 moves",
    "✓ 10 moves",
    "✓ no solution",
    "✓ 9 moves",
  ]);
  await expect(page.locator(".inlay").first()).toHaveAttribute("title", "RDL");
  await expect(page.locator(".token-keyword").first()).toHaveText("puzzle");
  await press(page, "ArrowRight");
  await expectBoard(page, "#####", "##.R#", "#O.B#", "##..#", "#####");
});

test("answers follow the rules, and a wrong `expect` can be mended", async ({ page }) => {
  const spec = maze(["S..E"], { header: "level expect 3" });
  await open(page, spec);
  await expect(page.locator(".inlay")).toHaveText("✓ 3 moves");
  const sliding = spec.replace("step hero", "slide hero");
  await write(page, sliding);
  await expect(page.locator(".inlay")).toHaveText("✗ 1 move");
  await expect(page.getByRole("list", { name: "Problems" })).toContainText("not the one expected: 1 move");
  await button(page, "Expect this").click();
  await expect(page.locator(".inlay")).toHaveText("✓ 1 move");
  expect(await saved(page)).toBe(sliding.replace("expect 3", "expect 1"));
});

test("a mistake is marked in its place, after emoji too, and its fix mends it", async ({ page }) => {
  const spec = maze(["S.E"], { title: "🧩 é 🧩" });
  await open(page, spec);
  await write(page, spec.replace("when hero", "when herro"));
  await expect(page.locator(".cm-lintRange-error")).toHaveText("herro");
  await expect(page.getByText("last version that had none")).toBeVisible();
  await button(page, "Write hero").click();
  await expect(page.getByText("No problems")).toBeVisible();
  expect(await saved(page)).toBe(spec);
});

test("completion, hover and formatting", async ({ page }) => {
  const spec = maze(["S.E"]);
  await open(page, spec);
  await write(page, `${spec}lose   when not he`);
  await page.keyboard.type("r");
  await page.getByRole("option", { name: /^hero/ }).click();
  await page.keyboard.insertText(" in cells\n");
  await page.locator(".token-kind", { hasText: "exit" }).last().hover();
  await expect(page.locator(".hover")).toContainText("exit is a tile kind");
  await button(page, "Format").click();
  await expect.poll(() => saved(page)).toBe(`${spec}lose when not hero in cells\n`);
});

test("the gallery pictures every built-in, and opens the manual's examples", async ({ page }) => {
  await open(page);
  await button(page, "Gallery").click();
  for (const name of namesIn("examples", ".puzzle")) {
    const card = page.locator(`[data-name="${name}"]`);
    await card.evaluate((element) => element.scrollIntoView());
    await expect(card.locator("img"), name).toHaveJSProperty("complete", true);
  }
  await page.locator("[data-name=sokoban]").click();
  expect(await saved(page)).toBe(builtIn("sokoban"));

  await button(page, "Gallery").click();
  const examples = page.getByRole("region", { name: "From the manual" }).getByRole("button");
  const blocks = namesIn("docs", ".md").flatMap(
    (name) => read(`docs/${name}.md`).match(/^```puzzle$/gm) ?? [],
  );
  await expect(examples).toHaveCount(blocks.length);
  await examples.filter({ hasText: "Hexagons" }).click();
  await expect(levels(page).locator("small")).toHaveText(["✓ 3 moves"]);
  expect(read("docs/boards.md")).toContain(await saved(page));
});

test("a search shows its progress, leaves the page free, and can be stopped and taken up", async ({
  page,
}) => {
  await open(page, ENDLESS);
  await expect(page.locator(".verdict")).toContainText(/Searching… [\d,]+ positions/);
  await button(page, "double").click();
  await expectBoard(page, "n = 12345");
  await button(page, "Stop").click();
  await expect(page.locator(".verdict")).toContainText(/Undecided \(stopped after [\d,]+ positions\)/);
  await button(page, "Search on").click();
  await expect(page.locator(".verdict")).toContainText("Searching…");
});

test("a search ends undecided when the device's memory runs short", async ({ page }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, "deviceMemory", { value: 0.25 }));
  await open(page, ENDLESS);
  await expect(page.locator(".verdict")).toContainText(
    /ran short of memory\); no solution costs less than \d+/,
  );
});

test("a spec with too many levels is refused", async ({ page }) => {
  await open(page);
  await write(page, `var n in 0..1 = 0\nmove go { n = 1 }\nwin when n == 1\n${"level; ".repeat(2001)}`);
  await expect(page.getByRole("list", { name: "Problems" })).toContainText("2000 levels at most");
});

test("the studio goes on after rules that overflow the browser's stack", async ({ page }) => {
  await open(page);
  await write(page, read("tests/errors/endless-reaction.puzzle"));
  await expect(page.locator(".verdict")).toContainText("nest too deep for a browser");
  await write(page, maze(["S.E"]));
  await expect(page.locator(".inlay")).toHaveText("2 moves");
  await expectBoard(page, "S.E");
});
