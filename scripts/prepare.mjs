import { generateClients } from "./generate.mjs";

// `npm ci` in a checkout stays quick. A tarball or a git install has to carry a build.
const { npm_command: command, INIT_CWD: startedIn } = process.env;
if (["ci", "install"].includes(command) && startedIn === process.cwd()) generateClients();
else await import("./build.mjs");
