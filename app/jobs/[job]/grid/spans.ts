/** The columns from `first` up to, and not including, `end`. */
export interface Span {
  first: number;
  end: number;
}

/** Divides `count` columns into spans. Neighbours share one if `kindOf` gives both the same kind, other than null. */
export function joinColumns(count: number, kindOf: (place: number) => string | null): Span[] {
  const spans: Span[] = [];
  let lastKind = null;
  for (let place = 0; place < count; place++) {
    const kind = kindOf(place);
    if (kind !== null && kind === lastKind) spans.at(-1)!.end++;
    else spans.push({ first: place, end: place + 1 });
    lastKind = kind;
  }
  return spans;
}
