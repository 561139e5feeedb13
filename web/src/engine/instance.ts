// One instance of the engine, and the host that `web/engine/src/host.rs` asks for. It runs in a
// worker, and in the tests under Node.

import type { News, Reply, Request } from "./protocol.ts";

const TOO_DEEP =
  "the rules nest too deep for a browser, as when a reaction keeps setting off another. The command line can go deeper";

interface Exports {
  memory: WebAssembly.Memory;
  __indirect_function_table: WebAssembly.Table;
  call(requestBytes: number, fileBytes: number): void;
}

export type Engine = (request: Request, file?: Uint8Array, onNews?: (news: News) => void) => Reply;

export function instantiate(module: WebAssembly.Module): Engine {
  let input: [request: Uint8Array, file: Uint8Array];
  let output: Omit<Reply, "bytes"> & { panic?: string };
  let listener: ((news: News) => void) | undefined;
  /** By their number, rows of places in the table that are free again. */
  const free = new Map<number, number[]>();

  // An address past 2 GiB arrives as a negative number.
  const bytes = (start: number, length: number) => new Uint8Array(memory.buffer, start >>> 0, length >>> 0);
  const host = {
    milliseconds: () => performance.now(),
    read(request: number, file: number) {
      bytes(request, input[0].length).set(input[0]);
      bytes(file, input[1].length).set(input[1]);
    },
    write_message(start: number, length: number) {
      const message = JSON.parse(new TextDecoder().decode(bytes(start, length)));
      if ("event" in message) listener?.(message.event);
      else Object.assign(output, message);
    },
    write_file(start: number, length: number) {
      output.file = bytes(start, length).slice();
    },
    link(start: number, length: number, entries: number) {
      const first = free.get(entries)?.pop() ?? table.grow(entries);
      try {
        const rules = new WebAssembly.Module(bytes(start, length));
        void new WebAssembly.Instance(rules, { engine: { memory, table, first } });
        return first;
      } catch (error) {
        // A browser has limits of its own on a module's size. The rules are then interpreted.
        console.warn(error);
        host.unlink(first, entries);
        return 0;
      }
    },
    unlink(first: number, entries: number) {
      for (let place = first; place < first + entries; place++) table.set(place, null);
      free.set(entries, [...(free.get(entries) ?? []), first]);
    },
  };
  const exports = new WebAssembly.Instance(module, { host }).exports as unknown as Exports;
  const { memory, __indirect_function_table: table } = exports;

  return (request, file = new Uint8Array(), onNews) => {
    const json = JSON.stringify(request, (_, value) =>
      typeof value === "string" ? value.toWellFormed() : value,
    );
    [input, output, listener] = [[new TextEncoder().encode(json), file], {}, onNews];
    try {
      exports.call(input[0].length, file.length);
    } catch (error) {
      output = { failure: explain(error, output.panic), crashed: true };
    }
    return { ...output, bytes: memory.buffer.byteLength };
  };
}

/** Rust traps without a word only where it gets no more memory. */
function explain(error: unknown, panic: string | undefined) {
  const text = String(error);
  if (panic) return `puzzle-run has a bug, so please report this spec: ${panic}`;
  if (/call stack|recursion/i.test(text)) return TOO_DEEP;
  return /unreachable/i.test(text)
    ? "undecided: the browser has no more memory"
    : `the engine has failed: ${text}`;
}
