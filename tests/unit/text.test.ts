import { expect, it } from "vitest";
import { clipFailureText, oneLine, plainText, shorten, webUrl } from "@/lib/base/text";

it("removes what a terminal would obey or a database refuse", () => {
  expect(plainText("\u001b[1;31ma\ufffd[0m\u0000\u0007\u009b\r\n\tb\ud800")).toBe("a\n\tb\ufffd");
});

it("joins lines and leaves other spaces alone", () => {
  expect(oneLine("a  b \r\n\n  c")).toBe("a  b c");
});

it("shortens between characters", () => {
  expect([shorten("abcd", 4), shorten("abcde", 4), shorten("ab🙂cd", 4)]).toEqual(["abcd", "abc…", "ab…"]);
});

it("clips failure text by bytes, between characters", () => {
  expect(clipFailureText("x".repeat(32_768))).toHaveLength(32_768);
  expect(clipFailureText("€".repeat(11_000))).toBe(`${"€".repeat(5461)}\n[… cut …]\n${"€".repeat(5461)}`);
});

it("lets only web addresses become links", () => {
  expect(webUrl("https://prow.example/a b")).toBe("https://prow.example/a%20b");
  for (const text of ["javascript:alert(1)", "data:text/html,x", "/view", "", null]) expect(webUrl(text)).toBeNull();
});
