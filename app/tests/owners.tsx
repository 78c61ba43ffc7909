import { isFixedView } from "@/app/board/group-choices";
import { Link } from "@/app/components/link";
import { Table } from "@/app/components/table";
import type { View } from "@/app/shell/view";
import { formatCount } from "@/lib/base/format";
import type { Tests } from "@/lib/contracts/tests";

const FIRST = 8;

/** The failing tests, added up by who owns them. */
export function Owners({ owners, view }: Pick<Tests, "owners"> & { view: View }) {
  if (owners.length === 0 || isFixedView(view)) return null;
  const first = owners.slice(0, FIRST).map(({ owner }) => owner);
  return (
    <details>
      <summary className="small">
        By owner: {first.join(", ")}
        {owners.length > FIRST && ` and ${formatCount(owners.length - FIRST)} more`}
      </summary>
      <Table
        label="Owners"
        rows={owners}
        compact
        columns={[
          {
            head: "Owner",
            kind: "wide",
            cell: ({ owner }) => <Link href={view.href({ owner, kind: null })}>{owner}</Link>,
          },
          { head: "Failing tests", kind: "number", cell: ({ tests }) => formatCount(tests) },
          { head: "Failed or flaky", kind: "number", cell: ({ failures }) => formatCount(failures) },
          { head: "Failed runs", kind: "number", cell: ({ failedRuns }) => formatCount(failedRuns) },
        ]}
      />
    </details>
  );
}
