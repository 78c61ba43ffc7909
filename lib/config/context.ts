import { configInForce } from "./load";
import type { Config } from "./schema";

/** All that a report depends on besides the database. One answer is made with one config and one time. */
export interface Context {
  config: Config;
  /** Why the config file is not in force, while `config` is its last good version. */
  configError?: string | null;
  now: number;
  /** Set while answers are being stored during a sync. It names the histories that were just stored for them. */
  derivation?: string;
}

/** Only what starts a piece of work calls this: a route, a page, a command or a background task. */
export const currentContext = (): Context => ({ ...configInForce(), now: Date.now() });
