"use client";

import { useQuery } from "@tanstack/react-query";
import { usePathname } from "next/navigation";
import { Link } from "./components/link";
import { fetchReport } from "./shell/api-client";

export default function NotFound() {
  const pathname = usePathname();
  // Next gives this page no reason. The API route at the same path knows it, and what might have been meant.
  const { error } = useQuery({
    queryKey: ["not-found", pathname],
    queryFn: ({ signal }) => fetchReport(pathname + location.search, signal),
    enabled: /^\/(jobs|changes|errors|tests|pattern|pulls)\b/.test(pathname),
    retry: false,
  });
  return (
    <section className="stack prose">
      <h1>Not found</h1>
      <p>{error?.message ?? "There is nothing at this address."}</p>
      <p>
        Search above, or see <Link href="/jobs">every stored job</Link>.
      </p>
    </section>
  );
}
