import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { SiteFolder } from "@/server/publish/site-folder";
import { SiteSize } from "@/server/publish/site-size";
import { temporaryFolder } from "../support/database";
import { contentsOf, writeFiles } from "../support/folders";

function publish(root, files, names = Object.keys(files)) {
  const folder = new SiteFolder(root);
  try {
    writeFiles(folder.draft, files);
    folder.replaceWith(names.map((name) => `/${name}`));
  } finally {
    folder.close();
  }
}

test("a new site replaces the last one's files, and no others", () => {
  const root = temporaryFolder();
  publish(root, { "index.html": "old", "jobs/a/index.html": "a", "jobs/b/index.html": "b" });
  writeFiles(root, { CNAME: "mine", "jobs/a/notes.txt": "mine" });
  publish(root, { "index.html": "new" });
  expect(contentsOf(root)).toEqual({
    ".flakeproof-files.json": expect.any(String),
    CNAME: "mine",
    "index.html": "new",
    "jobs/a/notes.txt": "mine",
  });
  expect(fs.readdirSync(path.join(root, "jobs"))).toEqual(["a"]);
});

test.each([
  ["a file", (root) => writeFiles(root, { "jobs/index.html": "mine" })],
  ["a file in a folder's place", (root) => writeFiles(root, { jobs: "mine" })],
  ["a link to another folder", (root) => fs.symlinkSync(temporaryFolder(), path.join(root, "jobs"))],
])("%s in the way stops it, and nothing changes", (_, obstruct) => {
  const root = temporaryFolder();
  publish(root, { "index.html": "old" });
  obstruct(root);
  const before = contentsOf(root);
  expect(() => publish(root, { "index.html": "new", "jobs/index.html": "new" })).toThrow(/jobs.* is in the way/);
  expect(contentsOf(root)).toEqual(before);
});

test("a move that fails halfway is undone", () => {
  const root = temporaryFolder();
  publish(root, { "a.html": "old", "b.html": "old" });
  const before = contentsOf(root);
  expect(() => publish(root, { "a.html": "new" }, ["a.html", "b.html"])).toThrow("could not be moved");
  expect(contentsOf(root)).toEqual(before);
});

test("a list of files that points outside the folder deletes nothing", () => {
  const parent = temporaryFolder();
  writeFiles(parent, { "keep.txt": "mine", "site/.flakeproof-files.json": '["/../keep.txt"]' });
  expect(() => publish(path.join(parent, "site"), {})).toThrow("is damaged");
  expect(contentsOf(parent)["keep.txt"]).toBe("mine");
});

test("a killed run's work is cleared, and a live one's is waited for", () => {
  const root = temporaryFolder();
  writeFiles(root, { ".flakeproof-work-99999999/new/a": "" });
  publish(root, {});
  expect(fs.readdirSync(root)).toEqual([".flakeproof-files.json"]);
  writeFiles(root, { [`.flakeproof-work-${process.ppid}/new/a`]: "" });
  expect(() => publish(root, {})).toThrow(`Process ${process.ppid} is publishing`);
});

test("past Pages' 1 GB, it says what to narrow, the largest part first", () => {
  const size = new SiteSize(1000);
  size.add("/pulls/a/b/1/index.html", 300e6);
  size.add("/jobs/a/runs/1/index.html", 700e6);
  expect(() => size.add("/index.html", 1)).toThrow(/over 1 GB.*\n.*700.0 MB.*lower --runs\n.*300.0 MB.*lower --pulls/);
});
