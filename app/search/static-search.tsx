"use client";

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { currentSite, SEARCH_INDEX_FILE } from "@/lib/contracts/site/site";
import { addressOf } from "@/lib/contracts/site/target";
import { fetchFromSite } from "../shell/api-client";
import { useStaticQuery } from "../shell/navigation";
import { Matches } from "./matches";

const NOTHING = { page: null, pulls: [], changes: [], jobs: [], errors: [], tests: [], runs: [] };

async function search(q: string) {
  const [{ searchIndex }, response] = await Promise.all([
    import("./search-index"),
    fetchFromSite(addressOf(SEARCH_INDEX_FILE)),
  ]);
  return searchIndex(await response.json(), currentSite().catalog!, q);
}

export function StaticSearch() {
  const q = useStaticQuery()?.get("q")?.trim() ?? "";
  const { data: found, error } = useQuery({ queryKey: ["search", q], queryFn: () => search(q), enabled: q !== "" });
  const onlyPage = found?.page && addressOf(found.page);
  useEffect(() => {
    if (onlyPage) location.replace(onlyPage);
  }, [onlyPage]);
  if (error) return <p role="alert">The search failed. {error.message}</p>;
  if (q && (!found || onlyPage)) return <h1>Searching…</h1>;
  return <Matches {...(found ?? NOTHING)} q={q} />;
}
