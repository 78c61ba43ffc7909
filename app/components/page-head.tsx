import type { ReactNode } from "react";
import { AS_IT_STOOD } from "@/lib/render/words/shared-words";
import { SYNTHETIC_WARNING } from "@/lib/render/words/sync-words";
import { LinksAsOf } from "../shell/as-of";
import { Link } from "./link";
import { SyntheticTag } from "./section";
import { Time } from "./time";

interface Props {
  title: string;
  /** The page's answer, for the preview that a chat or an issue shows of a link to it. */
  answer: string;
  synthetic: boolean;
  /** The answer follows in large type, so the title steps back. */
  isQuiet?: boolean;
  action?: ReactNode;
  children?: ReactNode;
}

export function PageHead({ title, answer, synthetic, isQuiet, action, children }: Props) {
  const description = synthetic ? `${SYNTHETIC_WARNING} ${answer}` : answer;
  return (
    <div className={isQuiet ? "page-head quiet" : "page-head"}>
      <meta property="og:site_name" content="flakeproof" />
      <meta property="og:title" content={title} />
      <meta property="og:description" content={description} />
      <meta name="description" content={description} />
      <div className="stack tight">
        <h1>
          {title}
          <SyntheticTag synthetic={synthetic} />
        </h1>
        {children}
      </div>
      {action}
    </div>
  );
}

/** Says that a pasted link shows the past, and leads to the present. */
export const AsOfNote = ({ asOf, current }: { asOf: string | number | null | undefined; current: string }) =>
  asOf != null && (
    <p>
      <strong>
        {AS_IT_STOOD} <Time at={asOf} />.
      </strong>{" "}
      <LinksAsOf asOf={null}>
        <Link href={current}>Show it as it is now</Link>
      </LinksAsOf>
    </p>
  );
