import { Link } from "@/app/components/link";
import { Facts, Section } from "@/app/components/section";
import { Table } from "@/app/components/table";
import { formatCount, formatDate, formatInterval, formatPart, plural } from "@/lib/base/format";
import { errorPath } from "@/lib/contracts/links";
import type { Readiness as Report } from "@/lib/reports/rates/readiness";

export function Readiness({ job, readiness }: { job: string; readiness: Report | null }) {
  if (!readiness) return null;
  const { headline, reason, firstAttempts, count, retests, cured, errors, from, to, knowsRevisions } = readiness;
  const curedHead = knowsRevisions ? "Passed on a retest" : "Passed later";
  return (
    <Section
      id="required"
      title={readiness.isRequired ? "Is this job fit to stay required?" : "Can this job become required?"}
    >
      <p className="answer">
        <strong>{headline}</strong>: {reason}
      </p>
      <Facts
        facts={{
          Counted: `${plural(count, "PR")} from ${formatDate(from)} to ${formatDate(to)}${readiness.isLonger ? ", over which its rate was steady" : ""}`,
          "Likely rate": formatInterval(firstAttempts.interval!),
          "Retests per PR": `${(retests / count).toFixed(2)}, or ${formatCount(retests)} in all`,
          [curedHead]: firstAttempts.failed > 0 && formatPart(cured, firstAttempts.failed, "failed first attempt"),
        }}
      />
      {errors.length > 0 && (
        <Table
          label="What failed the first attempts"
          rows={errors}
          columns={[
            {
              head: "What failed them",
              kind: "wide",
              cell: ({ id, title }) => <Link href={errorPath(id, { job })}>{title}</Link>,
            },
            { head: "Attempts", kind: "number", cell: ({ failed }) => formatCount(failed) },
            { head: "PRs", kind: "number wide-only", cell: ({ pulls }) => formatCount(pulls) },
            { head: curedHead, kind: "number wide-only", cell: ({ cured }) => formatCount(cured) },
          ]}
        />
      )}
      <p className="small muted">
        {knowsRevisions
          ? "A first attempt is the job's first result on a revision of a PR. One that passed on a retest was the job's fault; the others may be the PRs' own."
          : "Some of its runs name no revision, so any run that follows a failure on its PR counts as a retest, though it may have tested a new push."}
      </p>
    </Section>
  );
}
