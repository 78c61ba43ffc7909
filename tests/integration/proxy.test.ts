import { createServer, request as forward } from "node:http";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { sendUpload } from "@/ingest/upload/send-upload";
import { connectGitHub } from "@/lib/github/client";
import { march, syncFixture } from "../support/sync-fixture";

afterEach(() => void vi.unstubAllEnvs());

/** A forward proxy that notes what it is asked for, passes on plain HTTP to loopback, and refuses every tunnel. */
async function startProxy(variable, credentials = "") {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push({ target: request.url, signIn: request.headers["proxy-authorization"] });
    if (URL.parse(request.url)?.hostname !== "127.0.0.1") return void response.writeHead(403).end();
    const onward = forward(request.url, { method: request.method, headers: request.headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on("error", () => response.writeHead(403).end("{}")));
  });
  server.on("connect", (request, socket) => {
    asked.push({ target: request.url });
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  for (const name of Object.keys(process.env)) if (/^(https?|no)_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv(variable, `${credentials}127.0.0.1:${server.address().port}`);
  return asked;
}

test.each(["HTTP_PROXY", "http_proxy"])("a sync goes through %s, unless NO_PROXY names the host", async (variable) => {
  const { bucket, gcs, sync } = await syncFixture();
  bucket.addRun({ job: "ci-e2e", at: march(1) });
  const asked = await startProxy(variable, "http://me:secret@");
  expect(await sync()).toMatchObject({ errors: [], added: 1 });
  expect(asked.splice(0)).toMatchObject(gcs.requests.map(() => ({ signIn: `Basic ${btoa("me:secret")}` })));

  vi.stubEnv("NO_PROXY", "example.test,127.0.0.1");
  expect(await sync()).toMatchObject({ errors: [], unchanged: 1 });
  expect(asked).toEqual([]);
});

test("HTTPS is tunnelled through HTTPS_PROXY, and a refusal names the proxy but not its password", async () => {
  const { sync } = await syncFixture();
  vi.stubEnv("STORAGE_EMULATOR_HOST", "https://127.0.0.1:1");
  const asked = await startProxy("HTTPS_PROXY", "me:secret@");
  const { errors } = await sync({ url: "gs://ci/logs" });
  expect(asked[0]).toEqual({ target: "127.0.0.1:1" });
  expect(errors).toEqual([expect.stringMatching(/407.*Check the proxy 127.0.0.1:\d+ in HTTPS_PROXY/)]);
  expect(errors[0]).not.toContain("secret");
});

test("calls to GitHub and uploads go through the proxy too", async () => {
  const { gcs } = await syncFixture();
  const asked = await startProxy("HTTP_PROXY");
  vi.stubEnv("GITHUB_API_URL", gcs.url);
  vi.stubEnv("FLAKEPROOF_TOKEN", "token");
  await expect(connectGitHub({ patient: false }).request("GET /rate_limit")).rejects.toMatchObject({ status: 404 });
  await expect(sendUpload(gcs.url, { job: "e2e" }, [])).rejects.toThrow("HTTP 404");
  expect(asked.map(({ target }) => target)).toEqual([`${gcs.url}/rate_limit`, `${gcs.url}/api/v1/runs`]);
});

test("a proxy variable that is no address is refused, without being repeated", async () => {
  const { sync } = await syncFixture();
  vi.stubEnv("https_proxy", "ftp://me:secret@127.0.0.1:1");
  await expect(sync()).rejects.toThrow(/^HTTPS_PROXY is not a proxy's address\. Write it as [^@]*$/);
});
