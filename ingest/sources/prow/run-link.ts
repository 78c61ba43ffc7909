import { deckRunUrl, KNOWN_DECKS } from "@/lib/domain/run/prow-path";
import { isBucketUrl, type Bucket } from "../bucket";

const DECK_OF_LINK = /^(.*?)\/view\/(?:gc?s|s3)\//;

/** A run's page on Deck. A recorded link names the bucket that the run was written to, which may have moved since, so
 * only its Deck is kept. A directory's name is too weak a sign of a move. */
export function linkToRun(
  bucket: Bucket,
  path: string,
  deck: string | undefined,
  recorded: string | null,
): string | null {
  const on = (base: string | undefined) =>
    base && bucket.name ? deckRunUrl(base, bucket.name, path, bucket.storage) : null;
  const recordedDeck = isBucketUrl(bucket.url) ? DECK_OF_LINK.exec(recorded ?? "")?.[1] : undefined;
  const hasMoved = recordedDeck !== undefined && !recorded?.includes(`/${bucket.name}/`);
  return on(deck) ?? (hasMoved ? on(recordedDeck) : recorded) ?? on(KNOWN_DECKS.get(bucket.name ?? ""));
}
