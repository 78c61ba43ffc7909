import { MESSAGES } from "./messages";
import type { DemoJob, Fault, Incident, Spec, When } from "./model";

export const ANY = /./;
export const specs = (minutes: number, ...names: string[]): Spec[] => names.map((name) => ({ name, minutes }));
export const fault = (
  chance: number,
  message: keyof typeof MESSAGES,
  specs = ANY,
  more: When & Pick<Fault, "recovers"> = {},
): Fault => ({ chance, message: MESSAGES[message], specs, ...more });
export const passes = (pull: number, ...days: number[]) =>
  days.map((daysAgo): Incident => ({ daysAgo, kind: "pass", pull }));

export const PERIODIC = {
  type: "periodic",
  everyHours: 24,
  timeoutHours: 4,
  setUp: [{ minutes: 9 }],
} satisfies Partial<DemoJob>;
