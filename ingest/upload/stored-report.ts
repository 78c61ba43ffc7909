import { deflateRawSync, inflateRawSync } from "node:zlib";
import { maskSecrets } from "@/lib/base/mask";
import type { Report } from "../parse/junit";
import type { RunMask } from "../store/mask-runs";

/** An uploaded file is kept as it was parsed, so that a later shard can be merged with it. */
export const packReport = (report: Report) => new Uint8Array(deflateRawSync(JSON.stringify(report)));

export const unpackReport = (packed: Uint8Array) => JSON.parse(inflateRawSync(packed).toString()) as Report;

export async function maskReport({ cases, ...rest }: Report, mask: RunMask): Promise<Report> {
  return { ...maskSecrets(rest), cases: await mask.ofTests(cases) };
}

/** A build's parts by their hashes, as its JUnit files and its logs, in an order that is not that of their arrival. */
export function sortParts(parts: ReadonlyMap<string, Report>): { reports: Report[]; log?: string } {
  const all = [...parts].sort(([a, first], [b, second]) => (first.path + a < second.path + b ? -1 : 1));
  const reports = all.map(([, report]) => report);
  return { reports: reports.filter(({ log }) => log === undefined), log: reports.find(({ log }) => log)?.log };
}
