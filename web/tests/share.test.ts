import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import {
  ROOT,
  board,
  builtIn,
  button,
  command,
  download,
  expect,
  expectBoard,
  link,
  maze,
  notice,
  open,
  press,
  saved,
  tab,
  test,
} from "./support.ts";

/** Links that people hold must open for ever. */
const VERSION_1 =
  "1.eJwljcENwjAQBP-uYmUeBx93kQpSQYQPYnH4IsckKFEKoAqeKHWkIUpAxK_VjDTa7jFNwrDbK28rvu_Pak0OwriIagI5Kjg2IgAdCL1K8EXyM2SAKjJd4DOj5aSgmsxdhz25HT1ChKbc6lVjIyc0PezsnXDOnBaLGX3mrqQeixlDxNhyLEbjfmKEBxZYaw0A1K7a988_hkA-eg";

const MARKUP = "</script></title><img src=x onerror=alert(1)>";
const HOSTILE = `// ${MARKUP}
puzzle "${MARKUP}"
tile floor '&'
tile exit '>'
piece hero '<'
move go as "${MARKUP}" { step hero right }
win when hero on exit
look hero { "<b>" }
level "${MARKUP}" """
    <&>
    """
`;

test("a link of version 1 opens", async ({ page }) => {
  await page.goto(`./#edit=${VERSION_1}`);
  await expectBoard(page, "S.E");
  expect(await saved(page)).toBe(maze(["S.E"], { title: "Été 🧩" }));
});

test("links open the same spec elsewhere, in the editor or as just the game", async ({ page, browser }) => {
  const spec = maze(["S.E"], { title: "Ünïcode 🧩" });
  await open(page, spec);
  await button(page, "Share").click();
  const friend = await browser.newPage();
  const follow = async (name: string) => {
    const input = page.getByRole("textbox", { name });
    await expect(input).toHaveValue(/\/some\/folder\/#/);
    await friend.goto(await input.inputValue());
  };
  await follow("Link to the editor");
  expect(await saved(friend)).toBe(spec);
  await follow("Link to just the game");
  await expect(friend).toHaveTitle("Ünïcode 🧩");
  await expect(friend.getByRole("textbox")).toHaveCount(0);
  await expectBoard(friend, "S.E");
  await press(friend, "ArrowRight", "ArrowRight");
  await expect(notice(friend)).toContainText("Won: 2 moves");
  await friend.getByRole("link", { name: "Open in the studio" }).click();
  expect(await saved(friend)).toBe(spec);
  await friend.close();
});

test("a downloaded game is played to a win, offline and from a file", async ({ page, context }) => {
  await open(page);
  await button(page, "Share").click();
  const { name, bytes } = await download(page, "Download game");
  expect(name).toBe("marble-escape.html");
  writeFileSync(test.info().outputPath(name), bytes);
  await context.setOffline(true);
  await page.goto(pathToFileURL(test.info().outputPath(name)).href);
  await expect(board(page)).toBeVisible();
  await press(page, "h");
  await expect(notice(page)).toContainText("Hint: R");
  await press(page, "ArrowRight", "ArrowDown", "ArrowLeft");
  await expect(notice(page)).toContainText("Won: 3 moves. That is the best there is.");
});

test("animations are those of `replay`", async ({ page }) => {
  const [svg, gif] = [test.info().outputPath("a.svg"), test.info().outputPath("a.gif")];
  command(["replay", "marble-escape", "--svg", svg, "--gif", gif]);
  await open(page);
  await expect(page.locator(".verdict")).toContainText("3 moves");
  await button(page, "Share").click();
  expect((await download(page, "Save SVG")).bytes.toString()).toBe(readFileSync(svg, "utf8"));
  // Pixels at an edge may be rounded otherwise, so it is the size and the frames that are compared.
  const outline = (bytes: Buffer) => [
    bytes.toString("latin1", 0, 10),
    bytes.toString("latin1").split("\x00\x21\xf9\x04").length,
  ];
  expect(outline((await download(page, "Save GIF")).bytes)).toEqual(outline(readFileSync(gif)));
});

test("a stranger's text stays text, in the studio and in a downloaded game", async ({ page }) => {
  const check = async () => {
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(MARKUP);
    await expect(board(page).locator("text", { hasText: "<b>" })).toBeAttached();
    await button(page, MARKUP).last().click();
    await expectBoard(page, "&<>");
  };
  await open(page, HOSTILE);
  await check();
  await tab(page, "Understand");
  await expect(page.getByText(`After ${MARKUP}`)).toBeVisible();
  await expect(page.locator("[onerror]")).toHaveCount(0);
  await button(page, "Share").click();
  const { bytes } = await download(page, "Download game");
  expect(bytes.includes("alert(1)")).toBe(false);
  writeFileSync(test.info().outputPath("game.html"), bytes);
  await page.goto(pathToFileURL(test.info().outputPath("game.html")).href);
  await check();
  await expect(page.locator("[onerror]")).toHaveCount(0);
});

test("a link that is damaged, huge or of a later version gets a clear message", async ({ page }) => {
  for (const mode of ["edit", "play"] as const) {
    const sound = link(mode, builtIn("sokoban"));
    const wrongs: [string, RegExp][] = [
      [sound.slice(0, -3), /is damaged/],
      [sound.slice(0, 99) + (sound[99] === "A" ? "B" : "A") + sound.slice(100), /is damaged/],
      [`${sound}%%`, /is damaged/],
      [`#${mode}=`, /is damaged/],
      [link(mode, Buffer.from([0xff, 0xfe, 0x80])), /is damaged/],
      [link(mode, Buffer.alloc(200 << 20)), /unpacks to more than 1 MiB/],
      [sound.replace("=1.", "=2."), /version 2/],
    ];
    for (const [hash, message] of wrongs) {
      await page.goto("about:blank");
      await page.goto(`./${hash}`);
      await expect(page.getByRole("alert")).toContainText(message);
    }
  }
  await page.goto(`./${link("play", "tile")}`);
  await expect(page.getByRole("alert")).toContainText("Its spec has a mistake");
});

test("the site is at most 2 MB compressed", () => {
  const files = readdirSync(join(ROOT, "web/dist"), { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  const sizes = files.map(({ parentPath, name }) => gzipSync(readFileSync(join(parentPath, name))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(2_000_000);
});
