/** A tag is pushed once, so by its own name a failed one would stay red however many releases followed. */
const TAGS = "tags";
/** Alone, or after a package's name. A bot's branch has the version of what it updates behind a plain dash. */
const VERSION = /^(?:[\w.-]+(?:\/|@|-(?=v)))?v?\d+\.\d+\.\d/;

/** The branch under which a ref's runs are filed. Only one that is named like a version is looked up. */
export async function branchOfRef(ref: string | null, findBranch: (name: string) => Promise<unknown>) {
  return ref !== null && VERSION.test(ref) && !(await findBranch(ref)) ? TAGS : ref;
}
