import type { View } from "@/app/shell/view";
import type { Config } from "@/lib/config";
import { isStatic } from "@/lib/contracts/site/site";
import { Choices } from "./choices";

/** A static site has a file for each view, so one of a single job or owner offers no more filters to multiply it by. */
export const isFixedView = ({ fields }: View): boolean => isStatic() && Boolean(fields.job || fields.owner);

/** Narrows a page to one of the config's groups of jobs. */
export function GroupChoices({ config, view }: { config: Config; view: View }) {
  if (isFixedView(view)) return null;
  return (
    <Choices
      label="Groups"
      all="All jobs"
      names={config.groups.map(({ name }) => name)}
      chosen={view.fields.group}
      least={1}
      hrefOf={(group) => view.href({ group })}
    />
  );
}

export const BlockingTag = ({ blocking }: { blocking: boolean }) =>
  blocking && <strong className="small blocking-tag">Blocking</strong>;
