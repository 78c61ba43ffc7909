import type { Dispatcher } from "undici";

const MAX_REDIRECTS = 5;

let dispatcher: Promise<Dispatcher> | undefined;

/** The connections for calls to outside services. Loaded on first use, since most commands make no call. */
export const outboundDispatcher = (): Promise<Dispatcher> =>
  (dispatcher ??= import("undici").then(({ Agent, interceptors }) =>
    new Agent().compose(interceptors.redirect({ maxRedirections: MAX_REDIRECTS })),
  ));
