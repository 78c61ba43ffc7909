import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { groupBy } from "@/lib/base/collections";
import { joinAlike, joinedTitle, keysOfError } from "@/lib/domain/failure/alike/join";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { areOneAssertion } from "@/lib/judge/life/edits";

/** One sample for each error of these texts, oldest first. */
const samplesOf = (texts) =>
  [...groupBy(texts.entries(), ([, text]) => labelFailure(text, "a test").id).values()].flatMap(([[at, text]]) => {
    const { id, words, wording } = labelFailure(text, "a test");
    return words ? { id, at, words, ownTitle: wording } : [];
  });

/** For each text, the index of the first that shares its error. */
function filed(texts) {
  const roots = new Map(joinAlike(samplesOf(texts)).map(({ id, rootId }) => [id, rootId]));
  const ids = texts.map((text) => labelFailure(text, "a test").id).map((id) => roots.get(id) ?? id);
  return ids.map((id) => ids.indexOf(id));
}

const LEDGER = "ledger replica lags behind its primary";
const STUCK = "ledger migration is still pending on shard";

test.each([
  ["a caller", LEDGER, `nightly audit: ${LEDGER}`],
  ["two callers that fail", `audit failed: ${LEDGER}`, `could not close the books: ${LEDGER}`],
  ["a remark after a fault", STUCK, `${STUCK}, rerun the seeding step`],
  ["how a command ended", `${STUCK}: exit code: 255`, `${STUCK}: exit code: 1`],
  ["a value", "ledger snapshot upload stalled", "ledger snapshot upload stalled 34s"],
  ["a plural", "billing worker lost its leases", "billing worker lost its lease"],
  ["quotes and marks", "`cart.pay()` hit a detached button", "cart.pay() hit a detached button!"],
  ["ways to fail", "unable to mount the ledger volume", "couldn't mount ledger volume"],
  ["a name that only one has", "Ledger node crashed during replay", "Ledger node led-7 crashed during replay"],
  ["a masked name", "Ledger node blue-heron crashed during replay", "Ledger node led-7 crashed during replay"],
  ["a short draw", "runner pool-7aiu lost its lease", "runner pool-oake lost its lease"],
  ["a count of one", "1 thread leaked from the suite", "3 threads leaked from the suite"],
  [
    "readings at the end",
    "the till failed to print receipts, last state: {paper: 0, ink: 4}",
    "the till failed to print receipts",
  ],
  [
    "an outer step",
    "failed to prepare: the lease broker failed to lend a project: none left",
    "the lease broker failed to lend a project: none left",
  ],
  ["a temporary file", "cleanup left stale lock /tmp/a1/b2/wal", "cleanup left stale lock /tmp/c3/d4/index"],
])("errors that differ by %s are joined, whichever is older", (_, one, other) => {
  expect(labelFailure(one, "a test").id).not.toBe(labelFailure(other, "a test").id);
  expect([filed([one, other]), filed([other, one])]).toEqual([
    [0, 0],
    [0, 0],
  ]);
});

test.each([
  ["a deployment", 'deployment "@" is not ready after 5m0s', "cart-controller", "bank-controller"],
  ["a pod's owner", 'pod "@-x7k2p" was evicted under disk pressure', "cart-proxy", "bank-proxy"],
  ["a kind of resource", "stale finalizer blocks deletion of @", "secrets", "volumes"],
  ["an operation", "billing worker failed to @ the ledger snapshot", "upload", "restore"],
  ["a status", "ledger gateway rejected the batch with status code @", "429", "503"],
  ["an error's name", "ledger batch aborted with @ during replay", "EACCES", "ENOSPC"],
  ["an architecture", "no ledger image was built for tools-@", "amd64", "arm64"],
  ["a negation", "ledger replica @ serving stale balances", "is", "is not"],
  ["the cause after what failed", "failed to lease a billing sandbox: @", "quota is used up", "i/o timeout"],
  ["the details of a fault", "ledger plugin module not found: @", "taxes", "refunds"],
  ["a label", "@: readiness probe reports degraded storage", "frontend", "backend"],
  ["the subject of a stock phrase", "@: timed out waiting for the condition", "draining carts", "seeding banks"],
  [
    "the caller of a system's error",
    "@: dial tcp 10.0.0.1:80: connect: connection refused",
    "cart failed",
    "bank error",
  ],
  ["the subject between clauses", 'budget blown: container "@": resident memory above ceiling', "cart", "bank"],
  ["what comes before the same advice", "@. Rerun the seeding step locally", "migration failed", "checksum error"],
  ["a direction", "timed out waiting for ledger workers to scale @", "up", "down"],
  ["a small word", "failed to copy the ledger snapshot @ its bucket", "to", "from"],
  ["a word that is put in", "@customer can delete an archived invoice", "", "anonymous "],
  ["a name that a test gave", 'secret "@" not found in the billing vault', "e2e-keys", "bank-keys"],
  ["a deeper cause", "ledger replica is not healthy@", "", ": checksum drift"],
  ["a wait and a refusal", "ledger replica is not healthy: @", "context deadline exceeded", "permission denied"],
  ["a bare assertion's line", "cart_test.go:@: got 1, want 2", "4", "9"],
])("errors that differ in %s stay apart", (_, text, one, other) => {
  expect(filed([text.replace("@", one), text.replace("@", other)])).toEqual([0, 1]);
});

test("an error does not bridge two that are unlike", () => {
  const [bare, one, other] = [STUCK, `${STUCK}, schema lock held`, `${STUCK}, checksum drift`];
  expect([filed([bare, one, other]), filed([one, other, bare])]).toEqual([
    [0, 0, 2],
    [0, 1, 0],
  ]);
});

test.each([
  [[`nightly audit: ${LEDGER} by 40 rows`, `${LEDGER} by 40 rows`], `${LEDGER} by 40 rows`],
  [[`nightly audit: ${LEDGER} by 40 rows`, `${LEDGER} by 7 rows`], `${LEDGER} by N rows`],
  [[`${STUCK} after 5m0s, last seen: {"ready": 0, "up": 1}`, `${STUCK} after 5m0s`], `${STUCK} after 5m0s`],
  [[`failed to bill Hooli: ${LEDGER}`, `error in the nightly audit of every shard: ${LEDGER}`], LEDGER],
  [
    ["Ledger node blue-heron crashed during replay", "Ledger node led-7 crashed during replay"],
    "Ledger node <name> crashed during replay",
  ],
])("the title of %j is what they share", (texts, title) => expect(joinedTitle(samplesOf(texts))).toBe(title));

test.each([
  ["Expected 0 to equal 1", "Expected 2 to equal 1", true],
  ["Expected 0 to equal 1", "Expected 1 to equal 0", false],
  ["Expected Draft to equal Paid", "Expected 0 to equal 2", false],
  ["got 1, want 2", "got 1, want 3", false],
  ["expected [64] but found [31]", "expected [64] but found [9]", true],
  ["expected [64] but found [31]", "expected [3] but found [31]", false],
  ["assert 1 == 2", "assert 1 == 3", false],
  ["Expected … to equal …", "Expected 1 to equal 0", true],
  ["Expected 1811000417 to equal 1811000418", "Expected 1700000001 to equal 1700000002", true],
])("whether %j may have become %j by an edit is %s", (one, other, isOne) => {
  const at = (line, words) => ({ masked: `… (at a.go:${line})`, shared: `${words} (at a.go:${line})` });
  expect(areOneAssertion(at(4, one), at(9, other))).toBe(isOne);
});

describe("for any failures of a few causes, with any callers and remarks", () => {
  const CAUSES = [STUCK, 'billing queue "east" is not draining', 'billing queue "west" is not draining'];
  const failure = fc.record({
    lead: fc.constantFrom("", "nightly audit: ", "audit failed: ", "could not close the books: "),
    cause: fc.constantFrom(...CAUSES),
    tail: fc.constantFrom("", ", rerun the seeding step", ": exit code: 3", ": checksum drift"),
  });
  const failures = fc.array(failure, { minLength: 1, maxLength: 25 });
  const textOf = ({ lead, cause, tail }) => lead + cause + tail;
  const options = { seed: 26, numRuns: 60 };

  test("no error has two causes", () => {
    const property = fc.property(failures, (all) =>
      filed(all.map(textOf)).every((first, index) => all[first].cause === all[index].cause),
    );
    fc.assert(property, options);
  });

  test("a joined title has no word that one of its errors lacks", () => {
    const property = fc.property(failures, (all) => {
      for (const errors of groupBy(joinAlike(samplesOf(all.map(textOf))), ({ rootId }) => rootId).values())
        for (const word of joinedTitle(errors).match(/[a-z]{3,}/g))
          for (const { ownTitle, words } of errors) expect(`${ownTitle} ${words}`).toContain(word);
    });
    fc.assert(property, options);
  });

  test("joining them in two steps, in any order within each, gives what joining them at once does", () => {
    const property = fc.property(failures, fc.nat(25), (all, cut) => {
      const samples = samplesOf(all.map(textOf));
      const [first, later] = [joinAlike(samples.slice(0, cut).reverse()), samples.slice(cut).reverse()];
      const keys = new Set(later.flatMap(keysOfError));
      const roots = new Set(first.filter((error) => error.keys.some((key) => keys.has(key))).map(({ id }) => id));
      const older = first.filter(({ rootId, isCompared }) => isCompared && roots.has(rootId));
      expect([...first, ...joinAlike(later, older)]).toEqual(joinAlike(samples));
    });
    fc.assert(property, options);
  });
});
