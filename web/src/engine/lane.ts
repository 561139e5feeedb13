// The page's side of the engine. A static host cannot let a page share memory with its workers, so
// no flag can stop a search: its worker is ended, and the next request gets a new one.

import type { News, Operation, Operations, Reply } from "./protocol.ts";
import EngineWorker from "./worker.ts?worker&inline";

const MIB = 1 << 20;
/** A worker that holds more than this is not kept for the next request. */
const MAX_IDLE_BYTES = 200 * MIB;

let module: WebAssembly.Module;

export async function loadEngine(bytes: BufferSource) {
  module = await WebAssembly.compile(bytes);
}

/** An eighth of the device's memory, up to 1 GiB. A browser that does not tell is taken to have 4 GiB. */
function searchMemory() {
  const gibibytes = (navigator as { deviceMemory?: number }).deviceMemory ?? 4;
  return Math.round(Math.min(gibibytes, 8) * 128 * MIB);
}

interface Extras {
  file?: Uint8Array;
  onNews?: (news: News) => void;
}

/** One that was stopped has neither a value nor a failure. */
export interface Outcome<Value> {
  value?: Value;
  file?: Uint8Array<ArrayBuffer>;
  failure?: string;
}

interface Job extends Extras {
  text: string;
  op: object;
  settle: (outcome: Outcome<never>) => void;
}

/** Answers requests one after another. */
export class Lane {
  /** Hears of a bug that the engine has caught in itself. */
  static onWarning: (text: string) => void = console.warn;

  #worker?: Worker;
  /** The spec that the worker has. */
  #text?: string;
  /** The first is under way. */
  #jobs: Job[] = [];
  #holdsState: boolean;

  constructor({ holdsState = false } = {}) {
    this.#holdsState = holdsState;
  }

  call<Name extends Operation>(
    name: Name,
    text: string,
    parameters: Operations[Name][0],
    extras: Extras = {},
  ) {
    return new Promise<Outcome<Operations[Name][1]>>((settle) => {
      if (this.#jobs.push({ text, op: { [name]: parameters }, settle, ...extras }) === 1) this.#begin();
    });
  }

  /** Drops all that has been asked. */
  stop() {
    if (this.#jobs.length > 0) this.#retire();
    for (const job of this.#jobs.splice(0)) job.settle({});
    return this;
  }

  #begin() {
    const [job] = this.#jobs;
    if (!job) return;
    this.#worker ??= this.#spawn();
    const text = job.text === this.#text ? undefined : job.text;
    this.#text = job.text;
    this.#worker.postMessage([{ text, memory: searchMemory(), op: job.op }, job.file]);
  }

  #spawn() {
    const worker = new EngineWorker();
    worker.addEventListener("message", ({ data }: MessageEvent<Reply | { news: News }>) => {
      if (worker !== this.#worker) return;
      if (!("news" in data)) this.#finish(data);
      else if (data.news.warning) Lane.onWarning(data.news.warning);
      else this.#jobs[0]?.onNews?.(data.news);
    });
    worker.addEventListener("error", ({ message }) => {
      const failure = `the engine could not be started: ${message ?? "the browser refuses its worker"}`;
      if (worker === this.#worker) this.#finish({ failure, crashed: true, bytes: 0 });
    });
    worker.postMessage(module);
    return worker;
  }

  #finish({ result, file, failure, crashed, bytes }: Reply) {
    if (crashed || (bytes > MAX_IDLE_BYTES && !this.#holdsState)) this.#retire();
    this.#jobs.shift()?.settle({ value: result as never, file, failure });
    this.#begin();
  }

  #retire() {
    this.#worker?.terminate();
    this.#worker = this.#text = undefined;
  }
}
