import { loadConfig, type Config } from ".";

/** All that a report depends on besides the database. One answer is made with one config and one time. */
export interface Context {
  config: Config;
  now: number;
}

/** Only what starts a piece of work calls this: a route, a page, a command or a background task. */
export const currentContext = (): Context => ({ config: loadConfig(), now: Date.now() });
