// Links that hold a whole spec. They are a stored format, which docs/studio.md describes.

const VERSION = "1";
/** The most that a link or a file may hold. */
export const MAX_SPEC_BYTES = 1 << 20;
export const TOO_LARGE = `more than ${MAX_SPEC_BYTES >> 20} MiB, which is the studio's limit for a spec`;

const DAMAGED = "The link is damaged. It may have been cut short: ask for it again, and copy all of it.";

type Bytes = Uint8Array<ArrayBuffer>;

export function isGameLink(hash: string) {
  return hash.startsWith("#play=");
}

export async function makeLink(mode: "edit" | "play", text: string) {
  const bytes = new TextEncoder().encode(text);
  if (bytes.length > MAX_SPEC_BYTES) throw new Error(`No link can be made: this is ${TOO_LARGE}.`);
  return new URL(`#${mode}=${VERSION}.${await pack(bytes)}`, location.href).href;
}

/** The spec in an address's fragment, if it has one. It throws a message for the user. */
export async function readLink(hash: string) {
  if (hash.length < 2) return undefined;
  const [, version, packed] = /^#(?:edit|play)=(\d{1,9})\.(.*)$/s.exec(hash) ?? [];
  if (packed === undefined) throw new Error(DAMAGED);
  if (version !== VERSION) {
    throw new Error(
      `The link is of version ${version}, and this studio reads version ${VERSION}. It may need a newer studio.`,
    );
  }
  let bytes;
  try {
    bytes = await unpack(packed, MAX_SPEC_BYTES);
    if (bytes) return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error(DAMAGED, { cause });
  }
  throw new Error(`The link unpacks to ${TOO_LARGE}.`);
}

/** The zlib format, whose checksum tells damage, in base64url. */
export async function pack(bytes: Bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new CompressionStream("deflate"));
  const packed = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** It gives nothing as soon as there are more than `most` bytes. */
export async function unpack(packed: string, most = Infinity) {
  const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  // What one piece unpacks to comes all at once, and may be a thousand times as large.
  const PIECE = 4096;
  let [fed, size] = [0, 0];
  const pieces = new ReadableStream<BufferSource>({
    pull(controller) {
      if (fed >= binary.length) return controller.close();
      controller.enqueue(Uint8Array.from(binary.slice(fed, (fed += PIECE)), (each) => each.charCodeAt(0)));
    },
  });
  const reader = pieces.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: Bytes[] = [];
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    size += read.value.length;
    if (size > most) return void (await reader.cancel());
    chunks.push(read.value);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}
