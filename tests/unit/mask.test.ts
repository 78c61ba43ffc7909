import { generateKeyPairSync } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { maskSecrets } from "@/lib/base/mask";
import { spansOf } from "@/lib/base/mask/span";
import { DATA } from "../support/shared-data";

/** Every secret here is invented, and put together so that no scanner takes this file for a leak. */
const noise = (length) => "q7Zk2Lw9Xv4Rt8Bn3Hs6Jd5Fg1Mp0Yc".repeat(9).slice(0, length);
const base64 = (text) => Buffer.from(text).toString("base64");
const GITHUB = `ghp_${noise(36)}`;
const JWT = ['{"alg":"RS256"}', '{"sub":"ci"}', noise(32)]
  .map((part) => Buffer.from(part).toString("base64url"))
  .join(".");
const PEM = generateKeyPairSync("rsa", { modulusLength: 1024 })
  .privateKey.export({ type: "pkcs1", format: "pem" })
  .trim();

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["clone with § failed", GITHUB],
  ["secretlint-disable\n§", GITHUB],
  [String.raw`"line\n§\n"`, GITHUB],
  ["next=a%3D§&b", GITHUB],
  ["cut short: §…", GITHUB.slice(0, 24)],
  ["§", `github_pat_${noise(22)}_${noise(59)}`],
  ["as §.", `glpat-${noise(20)}`],
  ["as §", `xoxb-123456789012-123456789012-${noise(24)}`],
  ["as §", `npm_${noise(36)}`],
  ["as §", `hvs.${noise(95)}`],
  ["as §", `dckr_pat_${noise(27)}`],
  ["id §", `AKIA${noise(16).toUpperCase()}`],
  ["as §", `AIza${noise(35)}`],
  ["as §", `abc8Q~${noise(34)}`],
  ["oc login with §", `sha256~${noise(43)}`],
  ["got § back", JWT],
  ["key:\n§\ndone", PEM],
  ['{"pem": "§"}', PEM.replaceAll("\n", "\\n")],
  ["tls: §", base64(PEM)],
  ["    client-key-data: §\n", base64(noise(60))],
  ["dial postgres://ci:§@db:5432/x", "hunter2"],
  ["redis://:§@cache", "p@ss:w0rd"],
  ["amqp://ci:§@queue/", "ab/cd+ef="],
  ["https://§@git.example/a.git", noise(40)],
  ["https://§:x-oauth-basic@git.example", noise(40)],
  ["ci:§@tcp(db:3306)/x", "hunter"],
  ["curl -s -u ci:§ https://a", "hunter"],
  ["Authorization: Basic §", base64("ci:hunter")],
  ["map[Authorization:[Bearer §]]", "abc.def-ghi"],
  ['"Authorization": ["token §"]', noise(40)],
  ["X-Api-Key: §\nAccept: */*", noise(20)],
  ["Cookie: id=§\nHost: a", `${noise(20)}; b=c`],
  ["https://a/b?sv=2020&sig=§&se=1", `${noise(30)}%3D`],
  ["https://a/b?X-Amz-Signature=§", "0123456789abcdef".repeat(4)],
  ["https://a/b?access_token=§&page=2", noise(12)],
  ["AWS_SECRET_ACCESS_KEY=§ make", `${noise(20)}/${noise(19)}`],
  ["AZURE_CLIENT_SECRET=§", "correct-horse-battery"],
  ["host=db password=§ dbname=x", "swordfish"],
  ["User=ci;Password=§;Database=x", "a&b!c,d"],
  ["  password: §\n", "swordfish"],
  ["  password: §\r\n", "swordfish"],
  ["db:\n  password:\n    §\n  user: ci", "swordfish"],
  ["db:\r\n  password: |\r\n    §\r\n  user: ci", "two words"],
  ["  client_secret: >-\n    §\n  tenant: a", `${noise(230)}\n    ${noise(9)}`],
  ['{"apiKey":\n  "§"}', noise(20)],
  ["- name: DB_PASSWORD\n  value: |-\n    §\n- name: B", "swordfish"],
  ["password: |2- # dev\n  §\nuser: ci", `"p(9 Zx!"\n\n  ${noise(9)}`],
  ["password: !!binary |\n  §", base64(noise(20))],
  ["password:\n  § # dev", noise(20)],
  ["E     password: |\nE       §\nE     user: ci", noise(20)],
  [String.raw`"db:\n  password: |\n    §\n  user: ci"`, "swordfish"],
  ["  password: §\n  user: ci", "#hunter2"],
  ["bad password: §", "hunter2"],
  ['{"password": "§"}', "two words"],
  [String.raw`{\"clientSecret\":\"§\"}`, "0f8fad5b-d9cb-469f-a165-70867728950e"],
  ["{'api_key': '§'}", noise(20)],
  ["kubeadm join --token § --v=5", "abcdef.0123456789abcdef"],
  ["<password>§</password>", "swordfish"],
  ["- name: DB_PASSWORD\n  value: §\n", "swordfish"],
  ["{Name:API_TOKEN,Value:§,}", noise(12)],
  ['{"auths":{"a":{"auth":"§"}}}', base64(`ci:${noise(12)}`)],
  ["SECRET_KEY_BASE=§", "0123456789abcdef".repeat(4)],
  ["password = b'§'", "swordfish"],
  ["Command '['helm', 'login', '--password', '§', 'a']' returned 1", "swordfish"],
  ['["join","--token","§"]', noise(20)],
  ["[('Authorization', 'Basic §')]", base64("ci:hunter")],
  ["(b'authorization', b'Token §')", noise(20)],
  ["headers['Authorization'] = 'Basic §'", base64("ci:hunter")],
  ["    [password] => §\n", "hunter2"],
  ["os.environ['API_TOKEN'] = '§'", noise(12)],
  ['password: Some("§")', "swordfish"],
  ["password=SecretStr('§')", "swordfish"],
  ['Password: (string) (len=9) "§",', "swordfish"],
  ['"password": <string>"§"', "swordfish"],
  ["{&quot;password&quot;:&quot;§&quot;}", "two words"],
  ["mysql -uroot -p§ shop", "swordfish"],
  ["docker login -u ci -p § registry.example", "swordfish"],
  ["['oc', 'login', '-u', 'ci', '-p', '§']", "swordfish"],
  ['[\n  "--password",\n  "§"\n]', "swordfish"],
  ["[tool, --password, §]", "hunter2"],
  ["args:\n  - --password\n  - §\n", "hunter2"],
  ['["curl", "-u", "ci:§"]', "swordfish"],
  ['"password": String("§")', "swordfish"],
  ['mysql -p"§" -u ci', "two words"],
  [String.raw`[\"docker\", \"login\", \"-p\", \"§\"]`, "swordfish"],
  ["docker login -u ci \\\n  -p§", "swordfish"],
  ["mysql -uroot -p§ shop", "2024!fish"],
  ["/usr/bin/mysqladmin ping -p§", "123456"],
  ["['mysql', '-p§']", "swordfish"],
  ["sshpass -v -p § ssh a", "swordfish"],
  ["('authorization', '§')", noise(24)],
  ["sshpass -p§ ssh a", "swordfish"],
  ["sshpass -p '§' ssh a", "swordfish"],
  ["AZURE_CLIENT_SECRET_B64=§", base64(noise(20))],
  ["{'password': ['§']}", "hunter2xyz"],
  ["<QueryDict: {'user': ['ci'], 'password': ['', b'§']}>", "hunter2"],
  ['{\n  "X-Api-Key": [\n    "§"\n  ]\n}', noise(20)],
  [String.raw`{\"password\":[\"§\"]}`, "p@ss!w0rd"],
  ['url.Values{"password":[]string{"§"}}', "hunter2xyz"],
  ["map[Accept:[*/*] X-Api-Key:[§]]", "abcdef123456"],
  ['Login{User:"ci", Password:[]byte("§")}', "swordfish"],
  ['"X-Api-Key": ([]string) (len=1 cap=1) {\n  (string) (len=12) "§"\n }', "abcdef123456"],
  ["<QueryDict: {'user': ['ci'], 'password': ['§']}>", "swordfish"],
  ['url.Values{"client_secret":[]string{"§"}}', "my-client-secret"],
  ["{b'password': [b'§']}", "super_secret1"],
  ["map[Accept:[*/*] X-Api-Key:[§]]", "test-api-key"],
  ["{'password': ['§']}", "p@ssword!"],
  ["{'token': ['§']}", "kJhGFdsAqWERtYuIoP"],
  ["password: str = '§'", "hunter2xyz"],
  ['def login(password: Optional[str] = "§"):', "swordfish"],
  ["    api_key: bytes | None = b'§'", noise(20)],
  ["password: SecretStr = SecretStr('§')", "swordfish"],
  ['const password: string = "§";', "swordfish"],
  [`const API_TOKEN: &'static str = "§";`, noise(12)],
  ['val password: String? = "§"', "swordfish"],
  ['var password string = "§"', "swordfish"],
  ["password: § user = 'ci'", "hunter2xyz"],
  ['Password: (*string)(0xc000123)((len=10) "§")', "hunter2xyz"],
  ['Password: (*string)((len=9) "§"),', "swordfish"],
  ['Password: (**string)(0xc000123->0xc000456)((len=9) "§")', "swordfish"],
  ['Password: (config.Secret) (len=9) "§",', "swordfish"],
  ['"password": <*string | 0xc000123>"§"', "swordfish"],
  ['- Password: &"§",', "swordfish"],
  ["(b'x-api-key', b'§')", "abcdef123456"],
  ["[('Host', 'a'), ('X-Auth-Token', '§')]", noise(20)],
  ['[["private-token","§"]]', noise(20)],
  ["[ 'x-api-key', '§' ]", noise(20)],
  ['os.getenv("DB_PASSWORD", "§")', "hunter2"],
  ["(b'cookie', b'id=§')", noise(20)],
])("in %j, only the secret is masked", (around, secret) => {
  const masked = around.replace("§", "[hidden]");
  expect(maskSecrets(around.replace("§", () => secret))).toBe(masked);
  expect(maskSecrets(masked)).toBe(masked);
});

describe("behind a margin", () => {
  const MARGINS = {
    Actions: (line) => `2027-01-02T06:28:${10 + line}.1234567Z `,
    Jenkins: (line) => `[2027-01-02T06:28:${10 + line}.123Z] `,
    "Jenkins's clock": (line) => `06:28:${10 + line}  `,
    kubectl: (line) => `[pod/web-7d9f/app] 2027-01-02T06:28:10.${"123456789".slice(line)}Z `,
    Compose: () => "web_1  | ",
    klog: (line) => `I0102 06:28:${10 + line}.123456 ${String(98 + line).padStart(7)} dump.go:${99 + line}] `,
    "a Go test": (line) => `    dump_test.go:${99 + line}: `,
    "a diff's +": () => "+",
    "a diff's -": () => "-",
    "several at once": (line) => `2027-01-02T06:28:${10 + line}Z web-1  | - `,
  };
  const check = (around) => {
    const masked = around.replaceAll("§", "[hidden]");
    expect(maskSecrets(around.replaceAll("§", noise(20)))).toBe(masked);
    expect(maskSecrets(masked)).toBe(masked);
  };

  test.each(Object.entries(MARGINS))("of %s, only the values below names are masked", (_, marginOf) => {
    for (const yaml of [
      "password: |\n  §\nstarting the server\n  on port 8080",
      "db:\n  password:\n    §\n  user: ci",
      'db:\n  "apiKey":\n    "§",\n  user: ci',
      "- client_secret: >- # dev\n    §\n  tenant: a",
      "- name: DB_PASSWORD\n  value: §\n- name: B\n  value: swordfish",
      "- name: DB_PASSWORD\n  value: |-\n    §\n- name: B",
      "Password:\nretrying",
      "password: |\nretrying",
      "invalid password:\n    mismatch",
      "password:\n  valueFrom:\n    secretKeyRef: {}",
      "secret:\n  - tls1a2b3c4d",
    ]) {
      const lines = yaml.split("\n").map((line, index) => marginOf(index) + line);
      for (const lineBreak of ["\n", "\r\n", "\\n"]) check(lines.join(lineBreak));
    }
  });

  test.each([
    "06:28:10 password: |\n06:28:10     §\n06:28:10\n06:28:11     §\n06:28:11   ok 1 boots",
    "web_1 | password: |\nweb_2 |   at main.js\nweb_1 |   §\ndb_1  | ready\nweb_1 |   §\nweb_1 | done",
    "   password: |\n-    §\n+    §\n     §\n   user: ci",
    "   password:\n-    §\n+    §\n   user: ci",
    " password: |\n-  abc\n+  §",
    " - name: API_TOKEN\n-  value: §\n+  value: §",
    "    a_test.go:9: password: |\n          §\n        user: ci\n    a_test.go:10: done",
    "06:28:10     a_test.go:9: password:\n06:28:10           §\n06:28:10     a_test.go:10: done",
    "I0102 06:28:10.123456       1 a.go:9] password:\n  §\nI0102 06:28:10.223456       1 a.go:12] done",
    "06:28:10 password: |\n06:28:10   §\n06:28:10     a_test.go:10: done",
    "06:28:10 password: |\n06:28:10   ***\n06:28:10   §",
  ])("in %j, only the secrets are masked", check);

  test("the end of a line that is too long for a margin is taken for none", () => {
    const end = "x".repeat(299);
    check(`a${end} password: |\n${end}   ready`);
    check(`a${end} password: |\n  §`);
  });

  test("a long value is masked whole, as is a block of very many lines", () => {
    expect(maskSecrets(`a | password:\na |   ${noise(250)}\na | b`)).toBe("a | password:\na |   [hidden]\na | b");
    const block = (line) => `a | password: |${`\na |   ${line}`.repeat(150_000)}`;
    expect(maskSecrets(block("password: |")) === block("[hidden]")).toBe(true);
  });
});

test("every secret of a list is masked", () =>
  expect(maskSecrets("{'password': ['hunter2xyz', 'hunter3xyz'], 'next': ['page2abc']}")).toBe(
    "{'password': ['[hidden]', '[hidden]'], 'next': ['page2abc']}",
  ));

test("a key of which only one end was kept loses its lines", () => {
  const lines = PEM.split("\n");
  for (const part of [lines.slice(0, 6), lines.slice(5)]) {
    const masked = maskSecrets(part.map((line) => `I0101 ${line}`).join("\n"));
    expect(lines.filter((line) => line.length === 64 && masked.includes(line))).toEqual([]);
  }
});

test.each([
  "commit 08fefff581b9f5324f63c65bfcda32afddff6272 of run 0f8fad5b-d9cb-469f-a165-70867728950e",
  `docker://busybox:1.36@sha256:${"0a".repeat(32)} and docker://quay.io:443/a/b@sha256:${"0a".repeat(32)}`,
  "ssh://git@github.com/a/b and http://localhost:4873/@scope/name",
  "failed to get token: context deadline exceeded",
  'secret "capz-e2e-x7k2p9-kubeconfig" not found; Secret="capz-e2e-1a2b3c/ca"',
  "secret: default-token-x7k2p",
  "SyntaxError: Unexpected token: identifier",
  "invalid password: expected at least 8 characters",
  "password = read_password()\nlogin(password=password, token=self.token)\ndef f(password=None):",
  "PWD=/home/prow/go TOKEN=${TOKEN} --password=*** GOOGLE_APPLICATION_CREDENTIALS=/etc/service-account/key.json",
  "--- PASS: TestToken (0.01s)\ntests/test_password.py::test_token_123abc",
  "cache key: 08fefff581b9f5324f63c65bfcda32afddff6272",
  "Authorization: Bearer token is missing",
  "password:\n  valueFrom:\n    secretKeyRef: {}\nsecret:\n  secretName: tls1a2b3c4d",
  'password:\n  "type": "string"',
  "invalid password:\n    expected at least 8 characters",
  'Failed to read password:\n  "connection refused by server"',
  "class TestPassword:\n    @pytest.mark.asyncio\n--- FAIL: TestPassword:\n    login_test.go:42",
  "Password:\nAuthentication failed",
  "docker run -p 5432:5432 mysql --port 1; mkdir -p out; mysql -p shop; docker login --password-stdin -u ci",
  "docker run --name mysql -p3306:3306 -u 0 and ['run', '--name', 'mysql', '-p', '3306:3306', '-u', '0']",
  "go test ./pkg/mysql -parallel 4\nfind /var/lib/mysql -name x -print\nmysql -u ci -p shop",
  "Command 'mysql -u root -p' returned 1, as did 'mysql -p'",
  "['mysql','-u','root','-p'] failed: no 'such' host",
  'docker login -u a -p\nError: no argument\ndocker login -u a -p "" registry.example',
  'mysql container failed: unknown flag "-port"\ngo test ./pkg/mysql -update -parallel 4',
  "sshpass -e ssh -p 2222 host mkdir -p /data",
  `['pg_dump', '--no-password', 'shop'] ["authorization", "authentication.k8s.io"]`,
  "give --password, or else --token, whichever you have",
  "docker login -u ci && mkdir -p out",
  "docker login -u ci -p $TOKEN",
  "['login', '--password', '--verbose']",
  "fields ('password', 'username') and ['Authorization', 'Content-Type']",
  "assert data['password'] == 'other'; config['password'] = read_password()",
  "secret: Secret(name)",
  `{'password': ['This field is required.']} {"password":["is too short (minimum is 8 characters)"]}`,
  "{'password': ['too_short', 'validation.min8', 'tooShort', '必須です']} 'password' => ['required', 'min:8']",
  "fields = ('password', 'password2'); ('password', 'new_password1'); ('secret_key', 's3_bucket_name')",
  "('password', 'sha256') ('token', 'v1beta1') ['api_key', 'region1a', 'bucket'] ('key', 'abcdef123456')",
  "'password' => ['max:255', 'between:8,20'] Field('password', 'required,min=8') ('password', 'password_2')",
  `assert [('password', 'varchar(255)')] == [("api_key", "VARCHAR(64)")]`,
  "map[secret:[default-token-x7k2p] Token:[0xc000123abc]] invalid password: [E1234]",
  "def login(password: str = None, token: str = '', api_key: str = read_key()):",
  "{'password': ['mustNotBeEmpty', 'IsNotSet', 'Required!', 'regex:/^[a-z]+$/', 'required|confirmed', 'PASSWORD_WEAK']}",
  "<QueryDict: {'secret': ['my-tls-cert']}> gave {'password': ['too_short']}; secrets: [my-tls-cert]",
  "['X-Api-Key', 'Content-Type'] (b'password', b'username') ('password', 'ci@example.com')",
  "Password: (*string)(<nil>), Token: (*oauth2.Token)(0xc000123)({",
  `certificate-authority-data: ${base64("-----BEGIN CERTIFICATE-----\nMIIC")}`,
  "expected -----BEGIN RSA PRIVATE KEY----- but got nothing",
])("%j stays as it is", (text) => expect(maskSecrets(text)).toBe(text));

test("our own secrets are masked wherever they stand, unless they are plain words", () => {
  vi.stubEnv("FLAKEPROOF_TOKEN", "open sesame/42");
  vi.stubEnv("DATABASE_URL", "postgres://ci:postgres@db/x");
  expect(maskSecrets(`open sesame/42 open%20sesame%2F42 ${base64("open sesame/42")} postgres`)).toBe(
    "[hidden] [hidden] [hidden] postgres",
  );
});

test("an object's keys name its values, and one with no secret is given back", () => {
  const plain = { auth: "oidc", list: [1, null, "a"], at: new Date(0) };
  expect(maskSecrets(plain)).toBe(plain);
  expect(maskSecrets({ env: [{ DB_PASSWORD: "swordfish", [GITHUB]: 1 }] })).toEqual({
    env: [{ DB_PASSWORD: "[hidden]", "[hidden]": 1 }],
  });
  expect(maskSecrets({ password: ["hunter2xyz", "is too short"] })).toEqual({ password: ["[hidden]", "is too short"] });
});

test("a token is masked amid any text, and masking again changes nothing", () => {
  const pieces = ["password", "token", "=", ": ", '"', " ", "\n", "https://", "@", "a1b2c3d4", "Bearer ", "&", "\\"];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((some) => some.join(""));
  const property = fc.property(text, text, (before, after) => {
    const masked = maskSecrets(`${before} ${GITHUB} ${after}`);
    expect(masked).not.toContain(noise(16));
    expect(maskSecrets(masked)).toBe(masked);
  });
  fc.assert(property, { seed: 22, numRuns: 2000 });
});

test.runIf(existsSync(DATA))("none of the real failures, JUnit files and Prow files is changed", () => {
  const failures = readFileSync(path.join(DATA, "failures.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(failures).toHaveLength(150);
  expect(failures.filter((failure) => maskSecrets(failure) !== failure).map(({ id }) => id)).toEqual([]);
  const files = ["artifacts", "buckets/kubernetes-ci-logs"]
    .flatMap((name) =>
      readdirSync(path.join(DATA, name), { recursive: true }).map((file) => path.join(DATA, name, file)),
    )
    .filter((file) => /\.(xml|json)$/.test(file));
  expect(files.length).toBeGreaterThan(100);
  const isChanged = (text) => maskSecrets(text) !== text;
  expect(files.filter((file) => isChanged(readFileSync(file, "utf8")))).toEqual([]);
});

test.each(["password=", 'password="', "password: |\n "])(
  "a value of 16 MB after %j is masked from its start",
  (name) => {
    expect(maskSecrets(name + "a1".repeat(8e6)).slice(0, name.length + 8)).toBe(`${name}[hidden]`);
  },
);

test("a search that failed does not make the next skip the start of its text", () => {
  const pattern = /secret/g;
  const fail = () => {
    throw new RangeError("no stack");
  };
  expect(() => spansOf("a long way to a secret", pattern, fail)).toThrow("no stack");
  expect(spansOf("secret", pattern)).toEqual([[0, 6]]);
});
