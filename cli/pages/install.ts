import { toIso } from "@/lib/base/time";
import { PACKAGE_FILE } from "./own-package";

/** How the workflow installs flakeproof. The job can write to the repository, so every way takes the same dependencies
 * on each run, and runs none of their install scripts. */
export interface Install {
  env: Record<string, string>;
  lines: string[];
}

const HOME = '"$RUNNER_TEMP/flakeproof"';
const QUIETLY = "--ignore-scripts --no-audit --no-fund";
const ONTO_PATH = [
  'mkdir "$RUNNER_TEMP/bin"',
  "chmod +x dist/cli.js",
  'ln -s "$PWD/dist/cli.js" "$RUNNER_TEMP/bin/flakeproof"',
  'echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"',
];

/** `spec` is what `--install` was given. */
export function planInstall(spec: string | undefined, now: number): Install {
  if (spec === undefined) {
    // npm ignores the lock inside a tarball that it installs, so the tarball is unpacked and installed in place.
    const lines = [
      `mkdir ${HOME}`,
      `tar -xzf "$PACKAGE" -C ${HOME} --strip-components 1`,
      `cd ${HOME}`,
      "cp dist/lock.json package-lock.json",
      `npm ci --omit=dev --legacy-peer-deps ${QUIETLY}`,
    ];
    return { env: { PACKAGE: `./${PACKAGE_FILE}` }, lines: [...lines, ...ONTO_PATH] };
  }
  const inGit = spec.replace(/^(?:github:)?(\w[\w.-]*\/[\w.-]+(?<!\.tgz|\.gz))(?=#|$)/, "git+https://github.com/$1");
  const [, repository, commit = "HEAD"] = /^(?:git\+|(?=git:))([^#]+)(?:#(.+))?$/.exec(inGit) ?? [];
  if (repository) {
    const lines = [
      `git clone --quiet -- "$REPOSITORY" ${HOME}`,
      `cd ${HOME}`,
      'git checkout --quiet "$COMMIT" --',
      `npm ci ${QUIETLY}`,
      "npm run build",
    ];
    return { env: { REPOSITORY: repository, COMMIT: commit }, lines: [...lines, ...ONTO_PATH] };
  }
  return {
    // From version 12, npm installs from an address only where that is allowed.
    env: { PACKAGE: spec, npm_config_allow_remote: "all" },
    lines: [
      `npm install --prefix ${HOME} --before ${toIso(now)} ${QUIETLY} -- "$PACKAGE"`,
      'echo "$RUNNER_TEMP/flakeproof/node_modules/.bin" >> "$GITHUB_PATH"',
    ],
  };
}
