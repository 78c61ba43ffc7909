"use client";

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { isStatic } from "@/lib/contracts/site/site";
import { Link } from "./components/link";

/** For an address that no page has. A page whose subject is not stored gives its own reason. */
export default function NotFound() {
  return (
    <section className="stack prose">
      <h1>Not found</h1>
      {isStatic() ? <Forwarding /> : <p>There is nothing at this address.</p>}
      <p>
        Search above, or see <Link href="/jobs">every stored job</Link>.
      </p>
    </section>
  );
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
