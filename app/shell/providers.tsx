"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { PublishedPath } from "./navigation";

export function Providers({ publishedPath, children }: { publishedPath: string | null; children: ReactNode }) {
  const [client] = useState(
    () => new QueryClient({ defaultOptions: { queries: { retry: 1, networkMode: "always" } } }),
  );
  return (
    <QueryClientProvider client={client}>
      <PublishedPath value={publishedPath}>{children}</PublishedPath>
    </QueryClientProvider>
  );
}
