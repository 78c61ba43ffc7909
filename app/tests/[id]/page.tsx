import { EVIDENCE_WORDS, KINDS } from "@/app/components/cost-tables";
import { Link } from "@/app/components/link";
import { Mark } from "@/app/components/marks";
import { scopeOf } from "@/app/components/scope-form";
import { IncompleteNote, Section, SyntheticTag } from "@/app/components/section";
import { HitTable, SpreadDetail } from "@/app/components/spread";
import { Time } from "@/app/components/time";
import { pageOf } from "@/app/shell/page-of";
import { shortPage } from "@/app/shell/paging";
import { subjectRunsQuery } from "@/lib/contracts/errors";
import { costInWords, seenInWords } from "@/lib/render/words/cost-words";
import { formatCount, plural } from "@/lib/base/format";
import { errorPath, runPath, testPath } from "@/lib/contracts/links";
import { getTest, listTestRuns } from "@/lib/reports/failure/tests";
import { Stopped } from "./stopped";

export const metadata = { title: "Test" };

export default pageOf(subjectRunsQuery.extend(shortPage(25)), async (context, query, view) => {
  const test = await getTest(context, query);
  const {
    id,
    name,
    classname,
    otherNames,
    kind,
    evidence,
    brokenSince,
    passed,
    failed,
    flaky,
    firstSeen,
    lastSeen,
    errors,
  } = test;
  const hasStopped = test.stopped.length > 0;
  const hasNoPass = !hasStopped && passed === 0 && test.jobRuns > failed + flaky;
  return (
    <>
      <section className="stack">
        <h1>
          {name || "(no name)"}
          <SyntheticTag synthetic={test.synthetic} />
        </h1>
        <IncompleteNote complete={test.complete} />
        {(classname || otherNames.length > 0) && (
          <p className="small muted">
            {classname && `Its suite or class is ${classname}. `}
            {otherNames.length > 0 && `Also named ${otherNames.slice(0, 5).join("; ")}.`}
          </p>
        )}
        {hasStopped && <Stopped stopped={test.stopped} />}
        {hasStopped && firstSeen && lastSeen ? (
          <p className="muted">
            It failed in {formatCount(failed)} of the {plural(passed + failed + flaky, "run")} that had it
            {flaky > 0 && ` and was flaky in ${formatCount(flaky)}`}, {seenInWords(firstSeen, lastSeen)}.{" "}
            {costInWords(test)}
            {brokenSince && ` It is broken in ${brokenSince.job}.`}
          </p>
        ) : kind && firstSeen && lastSeen ? (
          <>
            <p className="answer">
              <strong className="status">
                <Mark name={KINDS[kind].mark} />
                {KINDS[kind].word}
              </strong>
              : it failed in {formatCount(failed)} of{" "}
              {plural(hasNoPass ? test.jobRuns : passed + failed + flaky, "run")}
              {flaky > 0 && ` and was flaky in ${formatCount(flaky)}`}, {seenInWords(firstSeen, lastSeen)}.{" "}
              {costInWords(test)}
            </p>
            <p className="muted">
              {brokenSince ? (
                <>
                  It has failed every time since{" "}
                  <Link href={runPath(brokenSince.job, brokenSince.buildId)}>
                    <Time at={brokenSince.at} />
                  </Link>{" "}
                  in {brokenSince.job}.
                </>
              ) : hasNoPass ? (
                "No pass of it is recorded, so it is held against all its jobs' runs. It may be reported only when it fails."
              ) : evidence ? (
                `${EVIDENCE_WORDS[evidence]}.`
              ) : (
                KINDS[kind].meaning
              )}
            </p>
          </>
        ) : (
          <p className={hasStopped ? "muted" : "answer"}>
            {passed > 0 ? `It never failed in ${plural(passed, "run")}.` : "It did not run."}
          </p>
        )}
      </section>
      <SpreadDetail spread={test} runs={await listTestRuns(context, query)} path={testPath(id)} view={view}>
        <Section title="With which errors">
          <HitTable
            noun="Error"
            rows={errors.map((error) => ({ ...error, href: errorPath(error.id, scopeOf(view)) }))}
          />
        </Section>
      </SpreadDetail>
    </>
  );
});
