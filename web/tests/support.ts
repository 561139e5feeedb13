import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { deflateSync } from "node:zlib";
import { type Locator, type Page, test as base, expect } from "@playwright/test";

export { expect };

export const ROOT = join(import.meta.dirname, "../..");

export function read(path: string) {
  return readFileSync(resolve(ROOT, path), "utf8");
}

/** The names, less the ending, of the files in a folder that have it. */
export function namesIn(folder: string, ending: string) {
  const files = readdirSync(resolve(ROOT, folder)).filter((file) => file.endsWith(ending));
  return files.map((file) => file.slice(0, -ending.length));
}

export function builtIn(name: string) {
  return read(`examples/${name}.puzzle`);
}

/** What the command line prints. */
export function command(args: string[], input: string | Buffer = "") {
  const binary = process.env.PUZZLE_RUN ?? join(ROOT, "target/debug/puzzle-run");
  const { stdout, error } = spawnSync(binary, args, { input, encoding: "utf8" });
  if (error) throw error;
  return stdout;
}

export function records(args: string[], input?: string) {
  const lines = command([...args, "--json"], input)
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** A link as docs/studio.md describes it, made with none of the studio's code. */
export function link(mode: "edit" | "play", text: string | Buffer) {
  return `#${mode}=1.${deflateSync(text).toString("base64url")}`;
}

/** Every test also fails if a page throws, breaks its policy, or asks anything of another origin. */
export const test = base.extend({
  context: async ({ context, baseURL }, use) => {
    const wrongs: string[] = [];
    context.on("weberror", (error) => wrongs.push(String(error.error().stack)));
    context.on(
      "console",
      (message) => ["error", "warning"].includes(message.type()) && wrongs.push(message.text()),
    );
    context.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(baseURL ?? "") && !/^(blob|data|file):/.test(url)) wrongs.push(url);
    });
    await use(context);
    expect(wrongs).toEqual([]);
  },
});

export function button(within: Page | Locator, name: string | RegExp) {
  return within.getByRole("button", { name, exact: true });
}

export function levels(page: Page) {
  return page.getByRole("toolbar", { name: "Levels" }).getByRole("button");
}

export function board(within: Page | Locator) {
  return within.locator(".board > svg:visible");
}

/** Waits until the board shows these rows of glyphs. */
export function expectBoard(within: Page | Locator, ...rows: string[]) {
  return expect(board(within)).toHaveAttribute("aria-label", rows.join("\n"));
}

export function notice(page: Page) {
  return page.locator(".notice:visible");
}

/** Opens the studio, on a spec or on what it opens by itself. */
export async function open(page: Page, text?: string) {
  await page.goto(text === undefined ? "./" : `./${link("edit", text)}`);
  await expect(board(page)).toBeVisible();
}

export function tab(page: Page, name: string) {
  return page.getByRole("tab", { name }).click();
}

export async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

export async function write(page: Page, text: string) {
  await page.getByRole("textbox", { name: "Spec" }).focus();
  await press(page, "Control+a");
  await page.keyboard.insertText(text);
}

export async function download(page: Page, name: string) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

/** The whole spec, as Save gives it. */
export async function saved(page: Page) {
  return (await download(page, "Save")).bytes.toString();
}

export async function pickFile(page: Page, name: string, buffer: Buffer) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, name).click()]);
  await chooser.setFiles({ name: "file.txt", mimeType: "text/plain", buffer });
}

/** The middle of a square on the screen, on a board with this many rows and columns. */
export async function cell(page: Page, [rows, cols]: [number, number], row: number, col: number) {
  await expect(board(page)).toBeVisible();
  const size = { rows, cols, row, col };
  return page.evaluate((at) => {
    const picture = [...document.querySelectorAll<SVGSVGElement>(".board > svg")].find((each) =>
      each.checkVisibility(),
    );
    const [box, margin] = [picture!.getBoundingClientRect(), 8 / picture!.viewBox.baseVal.width];
    const side = (box.width * (1 - 2 * margin)) / at.cols;
    const along = (start: number, nth: number) => start + box.width * margin + (nth + 0.5) * side;
    return [along(box.left, at.col), along(box.top, at.row)] as [number, number];
  }, size);
}

export async function drag(page: Page, from: [number, number], to: [number, number]) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to);
  await page.mouse.up();
}

/** A small spec, to which a picture is added. */
export function maze(rows: string[], { title = "Maze", header = "level" } = {}) {
  return `puzzle "${title}"
tile floor '.'
tile wall  '#' solid
tile exit  'E'
piece hero 'S'
move walk(d in orthogonal) as "{d.letter}" { step hero d }
win when hero on exit
${header} """
${rows.map((row) => `    ${row}\n`).join("")}    """
`;
}

/** Its search never ends, and takes ever more memory. */
export const ENDLESS = `var n in 0..4000000000000000000 = 0
move double { n = (2 * n + 12345) % 1000000000000000003 }
move triple { n = (3 * n + 1) % 1000000000000000003 }
win when n < 0
level "Endless"
`;
