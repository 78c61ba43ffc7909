import { expect, test } from "vitest";
import { rankRunErrors } from "@/lib/domain/run/likeliest-root";
import { pathInRepo } from "@/lib/domain/run/repo-path";

const error = (title, failedTests, more = {}) => ({
  id: title,
  title,
  failedTests,
  isOutside: false,
  isTolerated: false,
  ...more,
});
const COMMON = error("timed out", ["a", "b", "c"]);

test.each([
  ["a quota", error("exceeding approved standardDSv3Family Cores quota", ["d"]), "infrastructure"],
  ["a lease", error("failed to acquire lease", ["Run multi-stage test e2e"]), "infrastructure"],
  ["a failed set-up", error("no image", ["[SynchronizedBeforeSuite]"]), "set-up"],
  ["the error of most tests", error("no route", ["d", "e", "f", "g"]), "most-tests"],
])("%s leads a run's errors", (_, root, rootSign) => {
  expect(rankRunErrors([COMMON, root])).toMatchObject([
    { id: root.id, rootSign },
    { id: COMMON.id, rootSign: null },
  ]);
});

test.each([
  ["a quota that a retry got past", error("quota exceeded", [])],
  ["an error that the job passes with", error("quota exceeded", ["d", "e", "f", "g"], { isTolerated: true })],
  ["steps that failed because a test did", error("exit status 1", ["Overall", "Test", "TearDown", "[AfterSuite]"])],
  ["a test about quotas", error("ResourceQuota has no status", ["d", "e", "f"])],
])("%s does not lead, and no root is claimed", (_, other) => {
  const ranked = rankRunErrors(other.title.startsWith("Resource") ? [COMMON, other] : [other, COMMON]);
  expect(ranked[0]).toMatchObject({ id: COMMON.id, rootSign: null });
});

test.each([
  ["/home/prow/go/src/sigs.k8s.io/shop/test/e2e/a.go", "test/e2e/a.go"],
  ["/go/src/github.com/Acme/shop/shop/a.go", "shop/a.go"],
  ["/go/src/k8s.io/shop/_output/local/go/src/k8s.io/shop/test/a.go", "test/a.go"],
  ["github.com/acme/shop/v2/cart/a.go", "cart/a.go"],
  ["/home/runner/work/shop/shop/shop/db.py", "shop/db.py"],
  ["D:\\a\\shop\\shop\\src\\a.ts", "src/a.ts"],
  ["/builds/acme/shop/spec/a.rb", "spec/a.rb"],
  ["./tests/pool_test.cc", "tests/pool_test.cc"],
  ["test_api.py", "test_api.py"],
  ["refund_test.go", "ledger/refund_test.go"],
  ["/home/prow/go/pkg/mod/sigs.k8s.io/shop/test@v1.13.2/framework/a.go", null],
  ["sigs.k8s.io/shop/test@v1.13.2/framework/a.go", null],
  ["/home/runner/work/shop/shop/node_modules/x/a.js", null],
  ["/go/src/github.com/other/shop/a.go", null],
  ["/go/src/sigs.k8s.io/shop-api/a.go", null],
  ["k8s.io/client-go/rest/a.go", null],
  ["/src/shop/db.py", null],
  ["../shared/a.cc", null],
  ["runtime/panic.go", null],
  ["helpers.go", null],
  ["Stock.java", null],
])("%s is %s in acme/shop", (printed, path) => {
  expect(pathInRepo(printed, "acme/shop", "github.com/acme/shop/ledger")).toBe(path);
});
