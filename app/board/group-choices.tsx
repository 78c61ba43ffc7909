import type { View } from "@/app/shell/page-of";
import type { Config } from "@/lib/config";
import { Choices } from "./choices";

/** Narrows a page to one of the config's groups of jobs. */
export function GroupChoices({ config, view }: { config: Config; view: View }) {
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
