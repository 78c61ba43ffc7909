import { MAX_PAGE, pageQuery, wholeNumber } from "@/lib/contracts/common";

/** A list on a page is shorter by default than one from the API. */
export const shortPage = (rows: number) => ({ ...pageQuery, limit: wholeNumber(1, MAX_PAGE).default(rows) });
