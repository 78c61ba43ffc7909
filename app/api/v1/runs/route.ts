import { errorResponse } from "@/app/api/problem";
import { requireToken } from "@/app/api/write-guard";
import { receiveUpload } from "@/ingest/upload/read-form";
import { storeUpload } from "@/ingest/upload/store-upload";
import { loadConfig } from "@/lib/config";
import { uploadReceiptSchema } from "@/lib/contracts/upload";

export async function POST(request: Request): Promise<Response> {
  try {
    requireToken(request);
    const stored = await receiveUpload(request, ({ upload, files }) => storeUpload(upload, files, loadConfig()));
    const receipt = uploadReceiptSchema.parse(stored);
    return Response.json(receipt, { status: receipt.status === "added" ? 201 : 200 });
  } catch (error) {
    return errorResponse(error);
  }
}
