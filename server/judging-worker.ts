import "@/lib/answers/lives";
import "@/lib/answers/onsets";
import "@/lib/answers/outages";
import "@/lib/answers/regressions";
import "@/lib/answers/standings";
import "@/lib/answers/verdicts";
import { answerCall, type Call } from "@/lib/answers/off-thread";
import { currentContext } from "@/lib/config/context";

export default function judge(call: Call): Promise<unknown> {
  return answerCall(currentContext(), call);
}
