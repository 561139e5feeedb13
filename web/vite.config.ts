import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Plugin, build, defineConfig } from "vite";

const here = import.meta.dirname;

/** A module whose default export is worked out as the site is built. */
function virtual(name: string, make: () => unknown): Plugin {
  return {
    name,
    resolveId: (id) => (id === name ? `\0${name}` : undefined),
    load: async (id) => (id === `\0${name}` ? `export default ${JSON.stringify(await make())}` : undefined),
  };
}

/** Each `puzzle` block of the manual, with its page and the heading above it. */
function manualExamples() {
  const folder = join(here, "../docs");
  const pages = readdirSync(folder).filter((file) => file.endsWith(".md"));
  const tutorialFirst = (a: string, b: string) => Number(b === "tutorial.md") - Number(a === "tutorial.md");
  return pages.sort(tutorialFirst).flatMap((file) => {
    const parts = readFileSync(join(folder, file), "utf8").matchAll(/^#+ ([^\n]*)|^```(\w*)\n(.*?)^```/gms);
    const headings: string[] = [];
    return [...parts].flatMap(([, heading, language, text]) => {
      if (heading) headings.push(heading.replaceAll("`", ""));
      return language === "puzzle" ? [{ page: headings[0], heading: headings.at(-1), text }] : [];
    });
  });
}

/** The script of a downloaded game, with all that it imports. */
async function player() {
  const lib = { entry: join(here, "src/game/standalone.ts"), name: "game", formats: ["iife" as const] };
  const built = await build({ configFile: false, logLevel: "warn", build: { lib, write: false } });
  const [bundle] = [built].flat();
  if (!bundle || !("output" in bundle)) throw new Error("the game's script was not built");
  return bundle.output[0].code;
}

export default defineConfig({
  base: "./",
  resolve: { alias: { "@engine": join(here, "../target/wasm/wasm32-unknown-unknown/studio") } },
  plugins: [virtual("virtual:manual", manualExamples), virtual("virtual:player", player)],
  build: { chunkSizeWarningLimit: 600 },
});
