import { Link } from "../components/link";
import { Tabs } from "../components/section";
import "./choices.css";

const MOST_TABS = 5;

interface Props {
  label: string;
  /** The name of the choice that narrows nothing, if there is one. */
  all?: string;
  names: readonly string[];
  chosen: string | undefined;
  /** With fewer names than this there is nothing to choose. */
  least?: number;
  hrefOf(name: string | null): string;
}

/** A few choices as tabs, and the rest in a menu of links, which needs no server. */
export function Choices({ label, all, names, chosen, least = 2, hrefOf }: Props) {
  if (names.length < least && !(all && chosen)) return null;
  const isChosen = (name: string) => name.toLowerCase() === chosen?.toLowerCase();
  const isLong = names.length > MOST_TABS || names.join("").length > 70;
  const first = names.filter((name, index) => !isLong || isChosen(name) || (index < 3 && !name.includes("/")));
  const rest = names.filter((name) => !first.includes(name));
  const tabs = first.map((name) => ({ name, href: hrefOf(name), current: isChosen(name) }));
  return (
    <div className="choices">
      <Tabs label={label} tabs={all ? [{ name: all, href: hrefOf(null), current: !chosen }, ...tabs] : tabs} />
      {rest.length > 0 && (
        // The key closes the menu once a choice is made.
        <details key={chosen}>
          <summary>{first.length > 0 ? `${rest.length} more` : `Choose from ${rest.length}`}</summary>
          <ul aria-label={label}>
            {rest.map((name) => (
              <li key={name}>
                <Link href={hrefOf(name)}>{name}</Link>
              </li>
            ))}
          </ul>
        </details>
      )}
    </div>
  );
}
