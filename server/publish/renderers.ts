import { fork } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import { Problem } from "@/lib/base/problem";
import type { Site } from "@/lib/contracts/site/site";

export interface RendererSetup {
  site: Site;
  /** The folder that Next runs from. */
  build: string;
  /** The folder that files are written to. */
  folder: string;
}

/** A file of the site, and the server's address for its content. */
export interface Wanted {
  file: string;
  address: string;
}

export interface Rendered {
  status: number;
  /** It is there if the file was written. */
  bytes?: number;
  fault?: string;
  /** What the page links to, less what this renderer has reported before. */
  links: Wanted[];
}

export interface Renderer {
  /** Takes one file at a time. */
  render(wanted: Wanted): Promise<Rendered>;
  stop(): Promise<void>;
}

export function startRenderer(setup: RendererSetup): Renderer {
  const child = fork(path.join(PACKAGE_ROOT, "dist/renderer.js"), { stdio: ["ignore", "ignore", "inherit", "ipc"] });
  const ended = new AbortController();
  const exited = once(child, "exit").then(() => ended.abort());
  async function ask(message: object) {
    // If it cannot be sent, the process has ended, which is reported below.
    child.send(message, () => {});
    const [answer] = await once(child, "message", { signal: ended.signal }).catch((cause: unknown) => {
      const how = child.signalCode ?? `exit code ${child.exitCode}`;
      throw new Problem("conflict", `A process that renders pages ended early (${how}).`, { cause });
    });
    return answer as Rendered;
  }
  let ready: Promise<unknown> | undefined;
  return {
    async render(wanted) {
      await (ready ??= ask(setup));
      return ask(wanted);
    },
    async stop() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}
