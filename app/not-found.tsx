"use client";

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { isStatic } from "@/lib/contracts/site/site";
import { Link } from "./components/link";
import { fetchReport } from "./shell/api-client";
import { usePagePath } from "./shell/navigation";

export default function NotFound() {
  return (
    <section className="stack prose">
      <h1>Not found</h1>
      {isStatic() ? <Forwarding /> : <Reason />}
      <p>
        Search above, or see <Link href="/jobs">every stored job</Link>.
      </p>
    </section>
  );
}

/** Next gives this page no reason. The API route at the same path knows it, and what might have been meant. */
function Reason() {
  const path = usePagePath();
  const { error } = useQuery({
    queryKey: ["not-found", path],
    queryFn: ({ signal }) => fetchReport(path + location.search, signal),
    enabled: /^\/(jobs|changes|errors|tests|pattern|pulls|branches)\b/.test(path),
    retry: false,
  });
  return <p>{error?.message ?? "There is nothing at this address."}</p>;
}

/** A static host gives this page for every unknown address, so it does a server's redirects. */
function Forwarding() {
  const { data: meant, isPending } = useQuery({
    queryKey: ["meant"],
    queryFn: async () => (await import("./shell/forward")).findMeant(location),
    retry: false,
  });
  useEffect(() => {
    if (meant) location.replace(meant);
  }, [meant]);
  return isPending || meant ? (
    <p>Looking for it elsewhere…</p>
  ) : (
    <p>This site has no such page. It may be newer than the site, or too old to be published.</p>
  );
}
