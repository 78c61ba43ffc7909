import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../support/database";
import { startGcs } from "../support/gcs-stand-in";
import { prowBucket } from "../support/prow-bucket";

// The sync tests prove little if the stand-in is more forgiving than GCS.
async function serve(options) {
  const root = temporaryFolder();
  const bucket = prowBucket(root, "b");
  for (const name of ["foo/bar", "foo/baz", "foo/foobar", "foobar"]) bucket.write(name, name);
  const gcs = await startGcs({ root, ...options });
  onTestFinished(gcs.close);
  const get = (path, init) => fetch(`${gcs.url}/storage/v1/b/b/o${path}`, init);
  return { bucket, get, list: async (query) => (await get(`?${new URLSearchParams(query)}`)).json() };
}

test.each([
  ["foo*bar", ["foobar"]],
  ["foo**bar", ["foo/bar", "foo/foobar", "foobar"]],
  ["**/foobar", ["foo/foobar", "foobar"]],
  ["*/ba[!a-y]", ["foo/baz"]],
  ["**/{foobar,baz}", ["foo/baz", "foo/foobar", "foobar"]],
])("the glob %s matches as in Google's own tests", async (matchGlob, names) => {
  const { list } = await serve();
  expect((await list({ matchGlob })).items.map(({ name }) => name)).toEqual(names);
});

test("listings have the traps of GCS", async () => {
  const { list } = await serve({ pageSize: 2 });
  expect(await list({ prefix: "none" })).toEqual({ kind: "storage#objects" });
  expect(await list({ prefix: "foo", delimiter: "/", fields: "items(name,size),prefixes" })).toEqual({
    items: [{ name: "foobar", size: "6" }],
    prefixes: ["foo/"],
  });
  expect(await list({ startOffset: "foo/baz" })).toMatchObject({
    items: [{ name: "foo/baz" }, { name: "foo/foobar" }],
    nextPageToken: expect.any(String),
  });
  expect(await list({ fields: "items(name)" })).not.toHaveProperty("nextPageToken");
  expect(await list({ delimiter: "/", matchGlob: "**baz" })).toEqual({ kind: "storage#objects" });
  expect(await list({ matchGlob: "{foo/bar,foobar}" })).toMatchObject({ error: { code: 400 } });
});

test("downloads have the traps of GCS", async () => {
  const { bucket, get } = await serve({ isGzipEncoded: (name) => name === "zipped" });
  expect(await (await get("/none?alt=media")).text()).toBe("No such object: b/none");
  expect((await get("/foobar?alt=media&generation=1")).status).toBe(404);

  await (await get("/foo%2Fbar?alt=media")).text();
  bucket.write("foo/bar", "replaced");
  expect(await (await get("/foo%2Fbar?alt=media")).text()).toBe("foo/bar");

  bucket.write("zipped", gzipSync("text"));
  const unzipped = await get("/zipped?alt=media", { headers: { "accept-encoding": "identity" } });
  expect([await unzipped.text(), unzipped.headers.get("content-length")]).toEqual(["text", null]);
  expect((await get("/zipped?alt=media")).headers.get("content-encoding")).toBe("gzip");
});
