/** Folders of downloaded, built or installed code, which a repository does not hold. */
const NOT_COMMITTED =
  /(?:^|\/)(?:pkg\/mod|node_modules|(?:site|dist)-packages|gems|\.cargo|\.venv|_deps|external|bazel-[\w-]+|\.\.)\/|@v\d/;
/** Go prints its standard library's files like this when it trims paths. */
const GO_LIBRARY = /^(?:runtime|testing|reflect|sync|net|os)\/.*(?<!_test)\.go$/;
const FORGES = ["github.com", "gitlab.com", "bitbucket.org"];

/** Where in `repo` lies a file that a test runner printed, or `null` if nothing shows that it lies there. A relative
 * path is taken to start at the repository's root.
 * @example pathInRepo("/home/prow/go/src/sigs.k8s.io/kind/pkg/a.go", "kubernetes-sigs/kind", "") // "pkg/a.go" */
export function pathInRepo(printed: string, repo: string, classname: string): string | null {
  const file = printed.replaceAll("\\", "/").replace(/^(?:\.\/)+/, "");
  // Go prints only a test file's name, and its converters put the package's import path in the classname.
  const path = /^[^/]+_test\.go$/.test(file) ? `${classname}/${file}` : file;
  if (NOT_COMMITTED.test(path)) return null;
  const parts = path.split("/");
  const root = parts.findLastIndex((_, index) => isRoot(parts, index, repo));
  const isAbsolute = /^(?:\w:|~)?\//.test(path);
  if (root >= 0) {
    const inside = parts.slice(root + 1).join("/");
    // An import path may end in a major version, which is seldom a folder.
    return (isAbsolute ? inside : inside.replace(/^v\d+\//, "")) || null;
  }
  const isFromRoot =
    !isAbsolute && path === file && (parts.length > 1 ? !/\w\./.test(parts[0]!) : path.endsWith(".py"));
  return isFromRoot && !GO_LIBRARY.test(path) ? path : null;
}

/** Whether this folder is the checkout: `org/name`, a Go vanity path, or GitHub Actions' `work/name/name`. */
function isRoot(parts: readonly string[], index: number, repo: string): boolean {
  const [org, name] = repo.toLowerCase().split("/").slice(-2);
  const [outer, parent, folder] = [2, 1, 0].map((back) => parts[index - back]?.toLowerCase());
  if (folder !== name || parent === undefined) return false;
  const isVanityHost = /^[\w.-]+\.[a-z]{2,}$/.test(parent) && !FORGES.includes(parent) && (outer ?? "src") === "src";
  if (parent === name && ["work", "_work", "__w", "a"].includes(outer ?? "")) return true;
  // Where the org and the repository share a name, a folder inside may have it too.
  return (parent === org && outer !== org) || isVanityHost;
}
