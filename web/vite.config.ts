import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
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

/**
 * `virtual:engine` is the address of the engine, which is packed with Brotli. Many hosts would send
 * it with weaker compression, or with none. Its name has no ending that a host might act on.
 */
function engine(): Plugin {
  const name = "virtual:engine";
  return {
    name,
    resolveId: (id) => (id === name ? `\0${name}` : undefined),
    load(id) {
      if (id !== `\0${name}`) return undefined;
      const module = readFileSync(join(here, "../target/wasm/wasm32-unknown-unknown/studio/engine.wasm"));
      const source = brotliCompressSync(module, { params: { [constants.BROTLI_PARAM_LGWIN]: 24 } });
      const file = this.emitFile({ type: "asset", name: "engine.bin", source });
      return `export default import.meta.ROLLUP_FILE_URL_${file}`;
    },
  };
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
  plugins: [engine(), virtual("virtual:manual", manualExamples), virtual("virtual:player", player)],
  build: { chunkSizeWarningLimit: 600, rolldownOptions: { checks: { pluginTimings: false } } },
});
