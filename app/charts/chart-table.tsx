"use client";

import { useState, type ReactNode } from "react";

/** A chart's figures for those who cannot see it. They are worked out only once it is opened. */
export function ChartTable({ children }: { children(): ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="chart-table" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="small">As a table</summary>
      <div className="stack">{isOpen && children()}</div>
    </details>
  );
}
