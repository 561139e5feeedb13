import type { Page } from "@playwright/test";
import {
  builtIn,
  button,
  download,
  expect,
  link,
  maze,
  open,
  pickFile,
  saved,
  test,
  write,
} from "./support.ts";

const [MINE, OTHER] = [maze(["S.E"], { title: "Mine" }), maze(["S..E"], { title: "Other" })];

async function expectOwnSpecs(page: Page, titles: string[]) {
  await button(page, "Gallery").click();
  const names = page.locator(".own b");
  await expect.poll(async () => (await names.allTextContents()).toSorted()).toEqual(titles);
}

test("work survives a reload and a closed tab, even with a mistake in it", async ({ page, context }) => {
  await open(page);
  await write(page, `${MINE}win when`);
  await page.reload();
  expect(await saved(page)).toBe(`${MINE}win when`);
  await write(page, MINE);
  await page.close();
  const later = await context.newPage();
  await open(later);
  expect(await saved(later)).toBe(MINE);
});

test("two tabs on one spec each keep their own version", async ({ page, context }) => {
  await open(page);
  await write(page, MINE);
  const second = await context.newPage();
  await open(second);
  await write(second, OTHER);
  await expect(page.getByRole("alert")).toContainText("Another tab has changed this spec");
  for (const [each, text] of [
    [page, MINE],
    [second, OTHER],
  ] as const) {
    await each.reload();
    expect(await saved(each)).toBe(text);
  }
  await expectOwnSpecs(second, ["Mine", "Other"]);
});

test("opening a link or an example replaces nothing", async ({ page }) => {
  await open(page);
  await write(page, MINE);
  await page.goto(`./${link("edit", builtIn("kami"))}`);
  await expect(page).toHaveTitle(/^Kami/i);
  await write(page, OTHER);
  await expect(page).toHaveURL(/folder\/$/);
  await page.reload();
  expect(await saved(page)).toBe(OTHER);
  await button(page, "Gallery").click();
  await page.locator("[data-name=sokoban]").click();
  await expectOwnSpecs(page, ["Mine", "Other"]);
  await page.getByRole("button", { name: /^Mine/ }).click();
  expect(await saved(page)).toBe(MINE);
});

test("the page says when storage is full, and keeps the work meanwhile", async ({ page }) => {
  await open(page);
  await page.evaluate(() => {
    for (let size = 1 << 22; size > 0; size >>= 1) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        // A smaller one may still fit.
      }
    }
  });
  await write(page, MINE);
  await expect(page.getByRole("alert")).toContainText("storage is full");
  expect((await download(page, "Save to a file")).bytes.toString()).toBe(MINE);
  await page.evaluate(() => localStorage.clear());
  await write(page, OTHER);
  await expect(page.getByRole("alert")).toBeEmpty();
});

test("the page says when storage is blocked, and still works", async ({ page }) => {
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("denied", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get });
  });
  await open(page);
  await expect(page.getByRole("alert")).toContainText("storage is blocked");
  await write(page, MINE);
  await page.goto(`./${link("edit", OTHER)}`);
  await expect(page).toHaveTitle(/^Other/);
  await expectOwnSpecs(page, ["Mine"]);
});

test("a spec is opened from a file as people save it, and a file that is none is refused", async ({
  page,
}) => {
  const spec = maze(["S.E"], { title: "Café" });
  const crlf = spec.replaceAll("\n", "\r\n");
  await open(page);
  for (const bytes of [
    Buffer.from(`\ufeff${crlf}`),
    Buffer.from(`\ufeff${crlf}`, "utf16le"),
    Buffer.from(crlf, "latin1"),
  ]) {
    await write(page, MINE);
    await expect(page).toHaveTitle(/^Mine/);
    await pickFile(page, "Open", bytes);
    await expect(page).toHaveTitle(/^Café/);
    expect(await download(page, "Save")).toEqual({ name: "café.puzzle", bytes: Buffer.from(spec) });
  }
  await pickFile(page, "Open", Buffer.alloc(2 << 20, "a"));
  await expect(page.getByRole("alert")).toContainText("more than 1 MiB");
  expect(await saved(page)).toBe(spec);
});
