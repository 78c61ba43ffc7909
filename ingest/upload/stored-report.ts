import { deflateRawSync, inflateRawSync } from "node:zlib";
import { maskSecrets } from "@/lib/base/mask";
import type { Upload } from "@/lib/contracts/upload";
import type { Report } from "../parse/junit";
import type { RunMask } from "../store/mask-runs";

/** How one upload to a build ended. */
export interface Ending extends Pick<Upload, "result" | "shard" | "attempt"> {
  /** The keys of its other parts. */
  files: string[];
  hasFailedTest: boolean;
  /** Why it failed, where none of its own tests says so. */
  failureText: string | null;
}

/** An uploaded file as it was parsed, or else how its upload ended. */
export type Part = Report & { ending?: Ending };

/** A part is kept, so that a later shard can be merged with it. */
export const packReport = (report: Part) => new Uint8Array(deflateRawSync(JSON.stringify(report)));

export const unpackReport = (packed: Uint8Array) => JSON.parse(inflateRawSync(packed).toString()) as Part;

export async function maskReport({ cases, ...rest }: Part, mask: RunMask): Promise<Part> {
  return { ...maskSecrets(rest), cases: await mask.ofTests(cases) };
}

/** A build's parts by their hashes, as its JUnit files, a log and its endings, in an order that is not that of their arrival. */
export function sortParts(parts: ReadonlyMap<string, Part>): { reports: Report[]; log?: string; endings: Ending[] } {
  const all = [...parts].sort(([a, first], [b, second]) => (first.path + a < second.path + b ? -1 : 1));
  const reports = all.map(([, report]) => report);
  return {
    reports: reports.filter(({ log, ending }) => log === undefined && !ending),
    log: reports.find(({ log }) => log)?.log,
    endings: reports.flatMap(({ ending }) => ending ?? []),
  };
}
