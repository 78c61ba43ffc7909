import { setTimeout as sleep } from "node:timers/promises";
import { fieldsOf, parseInput } from "@/lib/contracts/common";
import { uploadSchema, type Upload } from "@/lib/contracts/upload";
import { LIMITS, MIB } from "@/lib/base/limits";
import { Problem } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { shorten } from "@/lib/base/text";
import { MINUTE, SECOND } from "@/lib/base/time";
import { uploadTooLarge, type UploadedFile } from "./store-upload";

/** The fields and the boundaries between files come on top of the files themselves. */
const MAX_BODY = LIMITS.uploadBytes + MIB;
/** A client that has stopped sending must not keep its room from the others. */
const SILENCE = 30 * SECOND;
const LONGEST_WAIT = MINUTE;
/** Each with an example. */
const FILE_FIELDS: Record<string, string> = { file: "junit.xml", log: "build.log" };

// On the global object, because the server's bundles each hold their own copy of this module.
const room = ((globalThis as { flakeproofUploads?: { taken: number } }).flakeproofUploads ??= { taken: 0 });

interface UploadForm {
  upload: Upload;
  files: UploadedFile[];
}

/** Reads an upload once there is room for it in memory, and keeps that room until `store` is done. Until then the
 * bytes stay with the client. */
export async function receiveUpload<T>(request: Request, store: (form: UploadForm) => Promise<T>): Promise<T> {
  const size = Number(request.headers.get("content-length")) || MAX_BODY;
  if (size > MAX_BODY) throw uploadTooLarge();
  for (const deadline = Date.now() + LONGEST_WAIT; room.taken + size > LIMITS.bufferedUploadBytes; await sleep(50)) {
    if (Date.now() > deadline || request.signal.aborted)
      throw new Problem("busy", "The server is busy with other uploads. Nothing was stored. Try again shortly.");
  }
  room.taken += size;
  try {
    return await store(await readForm(request));
  } finally {
    room.taken -= size;
  }
}

/** Stops as soon as the body is known to be over the limit. */
async function readFormData({ headers, body }: Request): Promise<FormData> {
  let size = 0;
  let refusal: Problem | undefined;
  let silence: NodeJS.Timeout | undefined;
  const capped = new TransformStream<Uint8Array, Uint8Array>({
    start(output) {
      const stalled = new Problem("bad-input", "The upload stopped arriving, so nothing was stored. Send it again.");
      silence = setTimeout(() => output.error((refusal = stalled)), SILENCE);
    },
    transform(chunk, output) {
      silence?.refresh();
      if ((size += chunk.length) > MAX_BODY) output.error((refusal = uploadTooLarge()));
      else output.enqueue(chunk);
    },
  });
  try {
    return await new Response(body?.pipeThrough(capped), { headers }).formData();
  } catch (cause) {
    const advice = "The body is not a whole multipart/form-data form. With curl, give each field and file with -F.";
    throw refusal ?? new Problem("bad-input", advice, { cause });
  } finally {
    clearTimeout(silence);
  }
}

async function readForm(request: Request): Promise<UploadForm> {
  const form = await readFormData(request);
  const entries = [...form];
  const [asText] = entries.find(([key, value]) => Object.hasOwn(FILE_FIELDS, key) && typeof value === "string") ?? [];
  if (asText) {
    throw new Problem(
      "bad-input",
      `${asText} was sent as text, so nothing was stored. With curl, write -F ${asText}=@${FILE_FIELDS[asText]}.`,
    );
  }
  const known = [...Object.keys(uploadSchema.shape), ...Object.keys(FILE_FIELDS)];
  const [unknown] = entries.find(([key, value]) => typeof value === "string" && !known.includes(key)) ?? [];
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, known) || ` The fields are ${known.join(", ")}.`;
    throw new Problem("bad-input", `"${shorten(unknown, 40)}" is not a field, so nothing was stored.${hint}`);
  }
  const attached = entries.flatMap(([key, file]) => (typeof file === "string" ? [] : { file, isLog: key === "log" }));
  if (attached.reduce((sum, { file }) => sum + file.size, 0) > LIMITS.uploadBytes) throw uploadTooLarge();
  return {
    upload: parseInput(uploadSchema, fieldsOf(uploadSchema, entries)),
    files: await Promise.all(
      attached.map(async ({ file, isLog }) => ({
        name: file.name,
        isLog,
        content: new Uint8Array(await file.arrayBuffer()),
      })),
    ),
  };
}
