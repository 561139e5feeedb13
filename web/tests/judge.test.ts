import { builtIn, button, command, expect, open, pickFile, read, tab, test } from "./support.ts";

test("pasted input gets the judge's output, up to a mistake", async ({ page }) => {
  await open(page, builtIn("guards"));
  await tab(page, "Judge");
  const [input, output] = [
    page.getByRole("textbox", { name: "Input" }),
    page.getByRole("region", { name: "Output" }),
  ];
  await input.fill("2\n3\nS.T\n...\n...\n3\nS.T\n.?.\n...\n");
  await button(page, "Solve").click();
  await expect(page.locator(".output.error")).toContainText("input:8:2");
  await expect(output).toHaveText("Case 1: 2");

  await pickFile(page, "Open a file", Buffer.from(read("tests/gallery/guards.in")));
  await expect(page.getByText(/^Done: 300 cases/)).toBeVisible();
  expect(await output.textContent()).toBe(read("tests/gallery/guards.out"));
});

test("a level file reads the same in UTF-16 with CRLF", async ({ page }) => {
  const file = "; Première\n#####\n#@$.#\n#####\n\n; Second\n######\n#@$ .#\n######\n";
  await open(page, builtIn("sokoban"));
  await tab(page, "Judge");
  await page.getByRole("combobox", { name: "Read", exact: true }).selectOption("levels");
  await pickFile(page, "Open a file", Buffer.from(`\ufeff${file.replaceAll("\n", "\r\n")}`, "utf16le"));
  await expect(page.getByText(/^Done: 2 levels/)).toBeVisible();
  const output = (await page.getByRole("region", { name: "Output" }).textContent()) ?? "";
  expect(output).toContain("Première: 1 move");
  expect(command(["sokoban", "--levels", "-"], file)).toContain(output);
});
