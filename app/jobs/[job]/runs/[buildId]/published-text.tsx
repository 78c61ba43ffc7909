"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Preformatted } from "@/app/components/section";
import { fetchReport } from "@/app/shell/api-client";
import type { RunTest } from "@/lib/contracts/runs";

/** A static site has one page for a run, so the text of a further test is read from the run's JSON file. */
export function PublishedText({ runPath, id, suite }: Pick<RunTest, "id" | "suite"> & { runPath: string }) {
  const [isOpen, setOpen] = useState(false);
  const { data, error } = useQuery({
    queryKey: ["run", runPath],
    queryFn: ({ signal }) => fetchReport<"/jobs/{job}/runs/{buildId}">(runPath, signal),
    enabled: isOpen,
    retry: false,
  });
  const message = data?.tests.find((test) => test.id === id && test.suite === suite && test.message)?.message;
  const otherwise = error?.message ?? (data ? "The site holds no text for it." : "Loading…");
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="small">Show its text</summary>
      {message ? <Preformatted>{message}</Preformatted> : isOpen && <p className="small muted">{otherwise}</p>}
    </details>
  );
}
