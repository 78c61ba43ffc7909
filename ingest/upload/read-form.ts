import { fieldsOf, parseInput } from "@/lib/contracts/common";
import { uploadSchema, type Upload } from "@/lib/contracts/upload";
import { LIMITS, MIB } from "@/lib/base/limits";
import { Problem } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { shorten } from "@/lib/base/text";
import { uploadTooLarge, type UploadedFile } from "./store-upload";

/** The fields and the boundaries between files come on top of the files themselves. */
const MAX_BODY = LIMITS.uploadBytes + MIB;

/** Reads a multipart upload, and stops as soon as it is known to be over the limit. */
export async function readUploadForm({ headers, body }: Request): Promise<{ upload: Upload; files: UploadedFile[] }> {
  if (Number(headers.get("content-length")) > MAX_BODY) throw uploadTooLarge();
  let size = 0;
  const capped = body?.pipeThrough(
    new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, output) =>
        (size += chunk.length) > MAX_BODY ? output.error(uploadTooLarge()) : output.enqueue(chunk),
    }),
  );
  const form = await new Response(capped, { headers }).formData().catch((cause: unknown) => {
    throw size > MAX_BODY
      ? uploadTooLarge()
      : new Problem(
          "bad-input",
          "The body is not a whole multipart/form-data form. With curl, give each field and file with -F.",
          { cause },
        );
  });
  const entries = [...form];
  if (entries.some(([key, value]) => key === "file" && typeof value === "string")) {
    throw new Problem(
      "bad-input",
      "file was sent as text, so nothing was stored. With curl, write -F file=@junit.xml.",
    );
  }
  const known = [...Object.keys(uploadSchema.shape), "file"];
  const [unknown] = entries.find(([key, value]) => typeof value === "string" && !known.includes(key)) ?? [];
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, known) || ` The fields are ${known.join(", ")}.`;
    throw new Problem("bad-input", `"${shorten(unknown, 40)}" is not a field, so nothing was stored.${hint}`);
  }
  const attached = entries.flatMap(([, value]) => (typeof value === "string" ? [] : value));
  if (attached.reduce((sum, file) => sum + file.size, 0) > LIMITS.uploadBytes) throw uploadTooLarge();
  return {
    upload: parseInput(uploadSchema, fieldsOf(uploadSchema, entries)),
    files: await Promise.all(
      attached.map(async (file) => ({ name: file.name, content: new Uint8Array(await file.arrayBuffer()) })),
    ),
  };
}
