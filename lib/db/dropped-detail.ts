/** The hash of the empty CaseList that marks a run whose tests were dropped, as against one that ran none. */
export const DROPPED_LIST = "dropped";
