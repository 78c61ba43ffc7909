import { expect, test } from "vitest";
import { labelFailure } from "@/lib/domain/failure/failure-label";

const idOf = (text, name = "a test") => labelFailure(text, name).id;
const idsOf = (text, parts) => parts.map((part, at) => idOf(text.replace("@", part), `test ${at}`));

const SENDING = "System.Net.Http.HttpRequestException : An error occurred while sending the request.";
const TIMED_OUT = "---- System.Net.SocketException : The operation timed out";

test.each([
  [`${SENDING}@${TIMED_OUT}`, "\n", " ", "\\n"],
  ["Shop.TillException : The drawer is jammed.@at Shop.Till.Open(Int32 a) in /a/Till.cs:line 3", "\n", " "],
  ["shop.TillException: The drawer is jammed@at shop.Till.open(Till.java:3)", "\n\t", " "],
  ["shop.ShopException: no sale@Caused by: shop.TillException: the paper drawer is jammed", "\n", " "],
  ["Error: the drawer is jammed@at Till.open (/a/till.js:3:4)", "\n    ", " "],
])("a trace is read alike with and without its line breaks: %j", (text, ...breaks) => {
  expect(new Set(idsOf(text, breaks)).size).toBe(1);
});

test("an exception that says only what was being done takes in how that ended", () => {
  expect(labelFailure(`${SENDING}\n${TIMED_OUT}`, "a test").title).toMatch(/sending the request: .*timed out$/);
});
