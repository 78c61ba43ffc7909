import fs from "node:fs";
import path from "node:path";
import { z } from "zod";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";

/** Lists the files that were published. No other file is ever replaced or deleted. */
const MANIFEST = ".flakeproof-files.json";
const WORK = /^\.flakeproof-work-(\d+)$/;

/** A path from the site's root that cannot leave it. */
const manifestSchema = z.array(z.string().regex(/^(\/(?!\.\.?(\/|$))[^/\\]+)+$/));

/** The folder that a site is published to. A new site is written aside, and moved in only once it is whole. */
export class SiteFolder {
  /** Where the new site's files are written. */
  readonly draft: string;
  private readonly root: string;
  private readonly work: string;
  private readonly owned: Set<string>;
  /** The outermost folder that had to be made, which goes again if nothing is published. */
  private readonly made: string | undefined;

  constructor(folder: string) {
    this.root = path.resolve(folder);
    // It is inside the folder, since a rename cannot cross file systems.
    this.work = path.join(this.root, `.flakeproof-work-${process.pid}`);
    this.draft = path.join(this.work, "new");
    try {
      this.made = fs.mkdirSync(this.root, { recursive: true });
      this.owned = new Set(this.readManifest());
      this.clearAbandonedWork();
      fs.mkdirSync(this.draft, { recursive: true });
    } catch (cause) {
      if (isProblem(cause)) throw cause;
      throw new Problem("bad-input", `${this.root} is not a folder that can be written: ${messageOf(cause)}`, {
        cause,
      });
    }
  }

  isFree(file: string): boolean {
    return this.obstacleTo(file) === null;
  }

  /** Throws if publishing this file would replace, or pass through, something that was not published here. */
  checkFree(file: string): void {
    const obstacle = this.obstacleTo(file);
    if (!obstacle) return;
    throw new Problem(
      "conflict",
      `${this.root}${obstacle} is in the way, and flakeproof did not write it. Move it, or publish to another folder.`,
    );
  }

  /** Puts the draft's files in the place of the last site's. If a step fails, every step before it is undone. */
  replaceWith(files: readonly string[]): void {
    for (const file of files) this.checkFree(file);
    const kept = new Set(files);
    const stale = [...this.owned].filter((file) => !kept.has(file) && this.isFree(file));
    const undo: (() => void)[] = [];
    const move = (from: string, to: string) => {
      fs.mkdirSync(path.dirname(to), { recursive: true });
      fs.renameSync(from, to);
      undo.push(() => fs.renameSync(to, from));
    };
    const setAside = (file: string) => {
      if (fs.existsSync(this.root + file)) move(this.root + file, path.join(this.work, String(undo.length)));
    };
    // If the process is killed halfway, the next one still knows the files of both sites as its own.
    this.writeManifest([...this.owned, ...files]);
    try {
      // Pages go in last, so that what they load is already there.
      for (const file of files.toSorted((a, b) => Number(a.endsWith(".html")) - Number(b.endsWith(".html")))) {
        setAside(file);
        move(this.draft + file, this.root + file);
      }
      stale.forEach(setAside);
    } catch (cause) {
      for (const step of undo.reverse()) step();
      this.writeManifest([...this.owned]);
      throw new Problem("conflict", `The new site could not be moved into ${this.root}: ${messageOf(cause)}`, {
        cause,
      });
    }
    this.writeManifest(files);
    for (const file of stale) removeIfEmpty(path.dirname(this.root + file), this.root);
  }

  close(): void {
    fs.rmSync(this.work, { recursive: true, force: true });
    if (this.made) removeIfEmpty(this.root, path.dirname(this.made));
  }

  /** A link in a folder's place counts, since it could lead out of the site. */
  private obstacleTo(file: string): string | null {
    let part = "";
    for (const name of file.split("/").slice(1)) {
      part += `/${name}`;
      const stats = fs.lstatSync(this.root + part, { throwIfNoEntry: false });
      if (!stats) return null;
      if (part === file ? !stats.isFile() || !this.owned.has(file) : !stats.isDirectory()) return part;
    }
    return null;
  }

  private readManifest(): string[] {
    const file = path.join(this.root, MANIFEST);
    if (!fs.existsSync(file)) return [];
    try {
      return manifestSchema.parse(JSON.parse(fs.readFileSync(file, "utf8")));
    } catch (cause) {
      const message = `${file} is damaged, so it is not known which files may be replaced. Publish to an empty folder.`;
      throw new Problem("broken-file", message, { cause });
    }
  }

  private writeManifest(files: readonly string[]): void {
    const next = path.join(this.work, MANIFEST);
    fs.writeFileSync(next, JSON.stringify([...new Set(files)].sort(), null, 1));
    fs.renameSync(next, path.join(this.root, MANIFEST));
  }

  private clearAbandonedWork(): void {
    for (const name of fs.readdirSync(this.root)) {
      const pid = Number(WORK.exec(name)?.[1]);
      if (!pid) continue;
      if (pid !== process.pid && isRunning(pid))
        throw new Problem(
          "conflict",
          `Process ${pid} is publishing to ${this.root}. Wait for it, or if it is not, delete ${name} there.`,
        );
      fs.rmSync(path.join(this.root, name), { recursive: true });
    }
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCodeOf(error) === "EPERM";
  }
}

/** Removes a folder and then those around it, as far as `stop`, while they are empty. */
function removeIfEmpty(folder: string, stop: string): void {
  for (; folder !== stop && fs.existsSync(folder) && fs.readdirSync(folder).length === 0; folder = path.dirname(folder))
    fs.rmdirSync(folder);
}
