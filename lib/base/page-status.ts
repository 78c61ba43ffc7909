import { AsyncLocalStorage } from "node:async_hooks";

// On the global object, because the server's bundles each hold their own copy of this module.
const shared = globalThis as { flakeproofResponse?: AsyncLocalStorage<{ statusCode: number; destroyed?: boolean }> };

/** The response to the request that is being answered. Next gives a page no way to set its status but notFound(), which
 * drops the reason and sends HTML that is empty until its scripts have run. */
export const currentResponse = (shared.flakeproofResponse ??= new AsyncLocalStorage());
