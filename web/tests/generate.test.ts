import { button, expect, levels, open, records, saved, tab, test } from "./support.ts";

test.beforeEach(async ({ page }) => {
  await open(page);
  await tab(page, "Generate");
  await page.getByLabel("Like").selectOption("Pinball");
});

test("levels arrive as pictures, as the command line makes them, and a click adds one", async ({ page }) => {
  const options = [
    "--like",
    "Pinball",
    "--min-cost",
    "4",
    "--unique",
    "--minimal",
    "--needs",
    "tilt",
    "--count",
    "6",
  ];
  const expected = records(["generate", "marble-escape", ...options]);
  await page.getByLabel("Least cost").fill("4");
  for (const filter of ["One shortest solution", "Minimal", "Needs tilt"])
    await page.getByLabel(filter).check();
  await button(page, "Generate").click();
  const cards = page.getByRole("group", { name: "Generated levels" }).getByRole("button");
  await expect(cards.locator("b")).toHaveText(expected.map(({ cost }) => `${cost} moves`));
  await expect(cards.locator("img")).toHaveCount(6);
  await cards.nth(2).click();
  await expect(cards.nth(2)).toContainText("Added");
  await expect(levels(page).nth(4)).toContainText(`✓ ${expected[2].cost} moves`);
  expect((await saved(page)).replaceAll(/^ +/gm, "")).toContain(
    expected[2].text.split("\n").slice(2).join("\n"),
  );
});

test("a ramp rises", async ({ page }) => {
  await page.getByLabel("Make").selectOption("ramp");
  await page.getByRole("textbox", { name: "Ramp" }).fill("2..7");
  await button(page, "Generate").click();
  await expect(page.locator(".card b")).toHaveText([2, 3, 4, 5, 6, 7].map((cost) => `${cost} moves`));
});

test("a climb can be stopped, and keeps what it has found", async ({ page }) => {
  await page.getByLabel("Make").selectOption("hardest");
  await button(page, "Generate").click();
  await expect(page.locator(".card")).toHaveCount(6);
  await button(page, "Stop").click();
  await expect(page.getByText("Stopped.")).toBeVisible();
  await expect(page.locator(".card")).toHaveCount(6);
});

test("a shape that cannot be made is explained", async ({ page }) => {
  await page.getByLabel("Like").selectOption("A new board");
  await page.getByRole("textbox", { name: "Size" }).fill("7 by 7");
  await button(page, "Generate").click();
  await expect(page.locator(".note.bad")).toContainText("expected rows and columns");
  await page.getByRole("textbox", { name: "Size" }).fill("7x7");
  await button(page, "Generate").click();
  await expect(page.locator(".note.bad")).toContainText(/red|played/);
});
