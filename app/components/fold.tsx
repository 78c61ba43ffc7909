"use client";

import { useState, type ReactNode } from "react";

interface Props {
  id?: string;
  title: string;
  /** The address asks for what is inside. The fold opens for that, and only the reader shuts it again. */
  isAskedFor?: boolean;
  children: ReactNode;
}

/** A card that shows only its heading until it is opened. */
export function Fold({ id, title, isAskedFor = false, children }: Props) {
  const [isOpen, setOpen] = useState(isAskedFor);
  const [wasAskedFor, setAskedFor] = useState(isAskedFor);
  if (isAskedFor !== wasAskedFor) {
    setAskedFor(isAskedFor);
    if (isAskedFor) setOpen(true);
  }
  return (
    <details className="card fold" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <h2>{title}</h2>
      </summary>
      <div id={id} className="stack">
        {children}
      </div>
    </details>
  );
}
