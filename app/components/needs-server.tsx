import type { ReactNode } from "react";
import { isStatic } from "@/lib/contracts/site/site";

/** Leaves its content out of a static site. Links and forms see to themselves, so this is for the words around them. */
export const NeedsServer = ({ children }: { children: ReactNode }) => (isStatic() ? null : children);
