import { currentContext } from "@/lib/config/context";
import { currentSite } from "@/lib/contracts/site/site";
import { getHealth } from "@/lib/reports/board/health";
import { PublishedStatus } from "./published-status";
import { SyncStatus } from "./sync-status";

export async function SiteStatus() {
  // Without the database the frame still shows, and the page inside says what is wrong.
  const health = await getHealth(currentContext()).catch(() => undefined);
  const { publishing } = currentSite();
  if (!publishing) return <SyncStatus initial={health} />;
  const { at, newestRunAt, staleHours } = publishing;
  return <PublishedStatus health={health} publishedAt={at} newestRunAt={newestRunAt} staleHours={staleHours} />;
}
