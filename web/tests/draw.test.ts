import type { Page } from "@playwright/test";
import {
  builtIn,
  button,
  cell,
  drag,
  expect,
  levels,
  maze,
  notice,
  open,
  press,
  saved,
  tab,
  test,
} from "./support.ts";

async function draw(page: Page, spec: string) {
  await open(page, spec);
  await tab(page, "Draw");
  await expect(page.getByRole("toolbar", { name: "Palette" }).getByRole("button").first()).toBeVisible();
}

function expectSpec(page: Page, spec: string) {
  return expect.poll(() => saved(page)).toBe(spec);
}

test("a stroke changes the text and the answer, and one undo takes it back", async ({ page }) => {
  const rows = ["S..E", "....", "...."];
  await draw(page, maze(rows));
  await drag(page, await cell(page, [3, 4], 0, 1), await cell(page, [3, 4], 1, 1));
  await expect(levels(page).locator("small")).toHaveText("7 moves");
  await expectSpec(page, maze(["S#.E", ".#..", "...."]));
  await button(page, "Undo").click();
  await expectSpec(page, maze(rows));
  await button(page, "Redo").click();
  await page.getByRole("textbox", { name: "Spec" }).focus();
  await press(page, "Control+z");
  await expect(levels(page).locator("small")).toHaveText("3 moves");
});

test("a lone piece is moved, and is never painted away", async ({ page }) => {
  await draw(page, maze(["S..E"]));
  await page.mouse.click(...(await cell(page, [1, 4], 0, 0)));
  await expect(notice(page)).toContainText(/Not drawn: .*hero/);
  await button(page, "hero S").click();
  await page.mouse.click(...(await cell(page, [1, 4], 0, 2)));
  await expectSpec(page, maze(["..SE"]));
});

test("a board is resized within its border, and its header follows", async ({ page }) => {
  await draw(page, maze(["####", "#SE#", "####"], { header: "level (cols = 4, rows = 3)" }));
  await button(page, "Add a column").click();
  await button(page, "Add a row").click();
  await expectSpec(
    page,
    maze(["#####", "#SE.#", "#...#", "#####"], { header: "level (cols = 5, rows = 4)" }),
  );
  await button(page, "Remove a column").click();
  await button(page, "Remove a column").click();
  await expectSpec(page, maze(["###", "#S#", "#.#", "###"], { header: "level (cols = 3, rows = 4)" }));
});

test("the keyboard paints, and puts up thin walls", async ({ page }) => {
  const walled = (...rows: string[]) => `board thin walls\n${maze(rows)}`;
  await draw(page, walled("+-+-+", "|S E|", "+ + +", "|. .|", "+-+-+"));
  await page.getByRole("application", { name: "Canvas" }).focus();
  await press(page, "Shift+ArrowRight", "ArrowDown", "E", "ArrowRight", "Space");
  await expectSpec(page, walled("+-+-+", "|S|E|", "+ + +", "|E #|", "+-+-+"));
});

test("hexagons and layers grow, and a level can be added", async ({ page }) => {
  await draw(page, builtIn("hexoban"));
  await button(page, "Add a row").click();
  await expect(page.getByRole("status", { name: "rows" })).toHaveText("6");
  await expect(levels(page).first()).toContainText("✓ 2 moves");

  await draw(page, `board layers\n${maze(["S.|.E"])}`);
  await button(page, "Add a layer").click();
  await expectSpec(page, `board layers\n${maze(["S.|.E|.."])}`);
  await button(page, "Add a level").click();
  await expect(levels(page).nth(1)).toHaveAttribute("aria-current", "true");
  expect(await saved(page)).toContain('\n\nlevel "Level 2" """\n    S.|.E|..\n    """\n');
});
