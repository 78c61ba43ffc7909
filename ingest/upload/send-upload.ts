import pRetry from "p-retry";
import { problemSchema } from "@/lib/contracts/common";
import { uploadReceiptSchema, type UploadFields, type UploadReceipt } from "@/lib/contracts/upload";
import { outboundFetch } from "@/lib/base/outbound";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { webUrl } from "@/lib/base/text";
import { MINUTE } from "@/lib/base/time";
import { publicNames } from "./public-names";
import type { UploadedFile } from "./store-upload";

const RETRY_STATUSES = [408, 429, 502, 503, 504];

/** Posts a run to another flakeproof. Uploading twice is harmless, so a lost answer is simply tried again. */
export async function sendUpload(
  server: string,
  fields: UploadFields,
  files: readonly UploadedFile[],
): Promise<UploadReceipt> {
  const base = webUrl(server)?.replace(/\/+$/, "");
  const token = process.env.FLAKEPROOF_TOKEN?.trim();
  if (!base) throw new Problem("bad-input", "--server is not a web address: start it with https:// or http://.");
  if (!token) throw new Problem("bad-config", "Set FLAKEPROOF_TOKEN to the token that the server was started with.");
  // fetch would refuse it too, but with the token in its message.
  if (/[^ -~]/.test(token)) throw new Problem("bad-config", "FLAKEPROOF_TOKEN must be one line of plain ASCII.");

  async function post(): Promise<UploadReceipt> {
    const request = {
      method: "POST",
      body: formOf(fields, files),
      headers: { authorization: `Bearer ${token}` },
      signal: AbortSignal.timeout(5 * MINUTE),
    };
    const response = await outboundFetch(`${base}/api/v1/runs`, request).catch((cause: unknown) => {
      if (isProblem(cause)) throw cause;
      throw new Problem(
        "source-unavailable",
        `No answer from ${new URL(base!).host} (${systemCodeOf(cause) ?? messageOf(cause)}). Upload it again later.`,
        { cause },
      );
    });
    const answer: unknown = await response.json().catch(() => null);
    const receipt = uploadReceiptSchema.safeParse(answer).data;
    if (response.ok && receipt) return receipt;
    const why = problemSchema.safeParse(answer).data?.detail ?? "Check that --server is a flakeproof server.";
    throw new Problem(
      RETRY_STATUSES.includes(response.status) ? "source-unavailable" : "source-refused",
      `The server answered HTTP ${response.status}. ${why}`,
    );
  }
  return pRetry(post, {
    retries: 3,
    minTimeout: 300,
    randomize: true,
    shouldRetry: ({ error }) => isProblem(error, "source-unavailable"),
  });
}

function formOf(fields: UploadFields, files: readonly UploadedFile[]): FormData {
  const form = new FormData();
  for (const [key, values] of Object.entries(fields))
    for (const value of [values ?? []].flat()) form.append(key, value);
  const names = publicNames(files.flatMap(({ name, isLog }) => (isLog ? [] : name)));
  files.forEach(({ content, isLog }, at) =>
    form.append(isLog ? "log" : "file", new Blob([content as Uint8Array<ArrayBuffer>]), isLog ? "log" : names[at]),
  );
  return form;
}
