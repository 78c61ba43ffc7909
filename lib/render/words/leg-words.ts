import type { Labels } from "@/lib/domain/run/run";

/** Empty for a job with no matrix. */
export const legInWords = ({ labels }: { labels: Labels }): string =>
  Object.entries(labels)
    .map((label) => label.join("="))
    .join(", ");

export const withLeg = (job: string, labels: Labels): string =>
  legInWords({ labels }) ? `${job} (${legInWords({ labels })})` : job;
