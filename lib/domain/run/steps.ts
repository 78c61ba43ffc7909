/** Runners that report each step of a job, such as bringing a cluster up, as a test. */
export const STEP_RUNNER = /^(?:kubetest2?|e2e\.go|e2e\.py)\b/;
export const TEST_STEP = /^(?:kubetest2?[. ])?(?:Overall|(?:(?:Node|Run|Skew|Upgrade|Kubemark|e2e)[ _-]?)?Tests?)$/i;
export const CI_OPERATOR_STEP = /^(?:step graph[. ]|operator[. ])?Run (?:multi-stage test|template) /;

/** Whether it is a step that only runs other things, and so fails whenever they do. A class's own `test` is not one. */
export const isWrapper = ({ name, classname }: { name: string; classname: string }): boolean =>
  CI_OPERATOR_STEP.test(name) ||
  (TEST_STEP.test(name) && (STEP_RUNNER.test(classname) || STEP_RUNNER.test(name) || name === "Overall"));
