// To and from the user's disk.

import { h } from "../dom.ts";

/** Has the browser save a file that is named after a title. */
export function saveFile(title: string, ending: string, contents: BlobPart, type: string) {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["untitled"];
  const href = URL.createObjectURL(new Blob([contents], { type }));
  h("a", { href, download: `${words.join("-").slice(0, 80)}.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A hidden input, whose `click` asks for a file. */
export function filePicker(take: (file: File) => void) {
  const input = h("input", { type: "file", hidden: true });
  input.addEventListener("change", () => {
    if (input.files?.[0]) take(input.files[0]);
    input.value = "";
  });
  return input;
}
