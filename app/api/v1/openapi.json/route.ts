import { openApiDocument } from "@/lib/contracts/openapi";
import manifest from "@/package.json";

export const GET = () => Response.json(openApiDocument(manifest.version));
