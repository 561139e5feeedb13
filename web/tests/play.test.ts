import type { Locator } from "@playwright/test";
import {
  board,
  builtIn,
  button,
  cell,
  drag,
  expect,
  expectBoard,
  levels,
  link,
  maze,
  namesIn,
  notice,
  open,
  press,
  records,
  test,
  write,
} from "./support.ts";

test("keys play, undo and restart, and the notice tells a win and a dead end", async ({ page }) => {
  await open(page);
  await press(page, "ArrowDown");
  await expect(board(page).locator("animateTransform").first()).toBeAttached();
  await press(page, "u", "ArrowLeft");
  await expect(notice(page)).toContainText("Lost.");
  await press(page, "u", ...Array.from({ length: 8 }, () => "ArrowUp"));
  await expect(notice(page)).toContainText("This level can no longer be won.");
  await press(page, "r", "h");
  await expect(notice(page)).toContainText("Hint: R, with 3 moves to go.");
  await press(page, "Enter", "ArrowDown", "ArrowLeft");
  await expect(notice(page)).toContainText("Won: 3 moves. That is the best there is.");
  await press(page, "Enter");
  await expect(levels(page).nth(1)).toHaveAttribute("aria-current", "true");
});

test("the moves so far are played again when the rules change", async ({ page }) => {
  const spec = maze(["S...#E"]);
  await open(page, spec);
  await press(page, "ArrowRight");
  await expectBoard(page, ".S..#E");
  await write(page, spec.replace("step hero", "slide hero"));
  await expectBoard(page, "...S#E");
});

test("a mouse drags a piece as far as it should go, and taps where one should jump", async ({ page }) => {
  await open(page, `use rush-hour\nlevel """\n....B.\nAA..B.\n......\n......\n"""\n`);
  await levels(page).last().click();
  await expectBoard(page, "....B.", "AA..B.", "......", "......");
  await drag(page, await cell(page, [4, 6], 0, 4), await cell(page, [4, 6], 2, 4));
  await expectBoard(page, "......", "AA....", "....B.", "....B.");

  await open(page, builtIn("peg-solitaire"));
  await expectBoard(page, "oo.o");
  for (const col of [2, 3, 1]) await page.mouse.click(...(await cell(page, [1, 4], 0, col)));
  await expect(notice(page)).toContainText("Won: 2 moves");
});

test("moves that take no cell are found by what they change", async ({ page }) => {
  await open(page, builtIn("water-sort"));
  await drag(page, await cell(page, [2, 3], 0, 1), await cell(page, [2, 3], 1, 2));
  await expect(page.locator(".length")).toHaveText("1 move");
  await expect(page.locator(".values").first()).toContainText("tube3.held [1]");
});

test("glyphs can be shown where looks use only colour", async ({ page }) => {
  await open(page, builtIn("pocket-cube"));
  await page.getByLabel("Glyphs").check();
  const spelt = (await board(page).getAttribute("aria-label"))?.replaceAll("\n", "");
  await expect(board(page).locator(".glyphs")).toHaveText(spelt ?? "");
});

test("the studio is worked by keyboard alone", async ({ page }) => {
  await open(page);
  const tabTo = async (key: string, target: Locator) => {
    for (let presses = 0; presses < 30; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await press(page, key);
    }
    throw new Error("the focus never comes there");
  };
  await tabTo("Shift+Tab", levels(page).first());
  await press(page, "End", "Enter");
  await expect(levels(page).last()).toHaveAttribute("aria-current", "true");
  await tabTo("Shift+Tab", page.getByRole("tab", { name: "Play" }));
  await press(page, "ArrowRight", "Enter");
  await expect(page.getByRole("toolbar", { name: "Palette" })).toBeVisible();
  await tabTo("Shift+Tab", page.getByRole("textbox", { name: "Spec" }));
  await tabTo("Shift+Tab", button(page, "Share"));
  await press(page, "Enter");
  await expect(page.getByRole("dialog", { name: "Share" })).toBeVisible();
  await press(page, "Escape");
  await expect(button(page, "Share")).toBeFocused();
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });

  test("a swipe, a tap and the pad each play a move", async ({ page, context }) => {
    await open(page, maze(["S..", "##.", "##E"]));
    const [[x, y], session] = [await cell(page, [3, 3], 2, 0), await context.newCDPSession(page)];
    await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
    await session.send("Input.dispatchTouchEvent", {
      type: "touchMove",
      touchPoints: [{ x: x + 90, y: y + 9 }],
    });
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expectBoard(page, ".S.", "##.", "##E");
    await page.touchscreen.tap(...(await cell(page, [3, 3], 0, 2)));
    await expectBoard(page, "..S", "##.", "##E");
    await button(page, "Move down").tap();
    await expectBoard(page, "...", "##S", "##E");
  });

  test("no screen is wider than the phone", async ({ page }) => {
    await open(page);
    for (const each of await page.getByRole("tab").all()) {
      await each.tap();
      const overflows = await page
        .locator("body, .stage")
        .evaluateAll((all) => all.map((it) => it.scrollWidth > it.clientWidth));
      expect(overflows).toEqual([false, false]);
    }
  });
});

test("hexagons, layers and a puzzle with no board are played by keys", async ({ page }) => {
  const won = async (spec: string, first: string, ...keys: string[]) => {
    await open(page, spec);
    await expect(board(page)).toHaveAttribute("aria-label", new RegExp(first));
    await press(page, ...keys);
    await expect(notice(page)).toContainText("That is the best there is.");
  };
  await won(
    `board hex\n${maze([" S .", ". . E"]).replace(/orthogonal.*"/, "directions)")}tile gap ' ' solid\n`,
    "S",
    "d",
    "ArrowRight",
  );
  await won(`board layers\n${maze(["S#|.E"]).replace("orthogonal", "directions")}`, "S#", "1", "ArrowRight");
  await won(
    "var n in 0..9 = 0\nmove one { n += 1 }\nmove two { n += 2 }\nwin when n > 1\nlevel",
    "n = 0",
    "2",
  );
});

test("every built-in has the command line's costs and paths, and can be played to a win", async ({
  page,
}) => {
  test.setTimeout(900_000);
  await open(page);
  for (const name of namesIn("examples", ".puzzle")) {
    const expected = records([name]);
    await page.evaluate((hash) => (location.hash = hash), link("edit", builtIn(name)));
    await expect(levels(page).locator("b"), name).toHaveText(expected.map(({ level }) => level ?? /^Level/));
    await expect(page.locator(".levels small.busy"), name).toHaveCount(0);
    const found = await levels(page)
      .locator("small")
      .evaluateAll((all) => all.map((it) => [it.textContent, it.getAttribute("title")]));
    expected.forEach(({ status, cost, moves, path }, level) => {
      const [words, tooltip] = found[level] ?? [];
      if (status !== "solved") return expect(words, name).toMatch(/no solution|answered/);
      expect(words?.replaceAll(",", ""), name).toMatch(
        new RegExp(` ${cost === moves ? "" : `cost ${cost} in `}${moves} moves?$`),
      );
      return expect([path.join(""), path.join(" "), path.filter(Boolean).join(" ")], name).toContain(tooltip);
    });

    const [easiest] = expected.filter(({ moves }) => moves > 0).toSorted((a, b) => a.moves - b.moves);
    if (!easiest) continue;
    await levels(page).nth(expected.indexOf(easiest)).click();
    for (let left = easiest.moves; left > 0; left--) {
      await press(page, "h");
      await page.locator(".notice", { hasText: new RegExp(`\\b${left} moves? to go`) }).waitFor();
      await press(page, "Enter");
    }
    await expect(notice(page), name).toContainText("Won");
  }
});
