// On the global object, because the server's bundles each hold their own copy of this module.
const shared = globalThis as { flakeproofPolls?: boolean };

export const setPolling = (polls: boolean): void => void (shared.flakeproofPolls = polls);

/** Whether this server syncs its sources by itself. */
export const isPolling = (): boolean => shared.flakeproofPolls ?? false;
