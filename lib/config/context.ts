import { configInForce } from "./load";
import type { Config } from "./schema";

/** All that a report depends on besides the database. One answer is made with one config and one time. */
export interface Context {
  config: Config;
  /** Why the config file is not in force, while `config` is its last good version. */
  configError?: string | null;
  now: number;
  /** The moment that a page or a read route was asked to show. Its runs are running or lost as they were then. */
  asOf?: number;
  /** During a sync, a large project's histories may be those that were last stored. Only a server's readers allow that,
   * since only a server stores them again while the sync lasts. */
  mayLag?: boolean;
  /** Set while those interim answers are being stored. It names the histories that were just stored for them. */
  derivation?: string;
}

/** Only what starts a piece of work calls this: a route, a page, a command or a background task. */
export const currentContext = (): Context => ({ ...configInForce(), now: Date.now() });

/** For a request to a page or to a read route. */
export const readersContext = (): Context => ({ ...currentContext(), mayLag: true });

/** The same, once its query is known. */
export const atMomentOf = (context: Context, { asOf }: Record<string, unknown>): Context =>
  typeof asOf === "number" ? { ...context, asOf } : context;

/** For an answer that people act on, and that has no way to say that it lags. */
export const withoutLag = (context: Context): Context => ({ ...context, mayLag: false });
