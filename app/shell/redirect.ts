import { redirect } from "next/navigation";
import { currentSite } from "@/lib/contracts/site/site";

export function redirectTo(path: string): never {
  redirect(currentSite().base + path);
}
