import { z } from "zod";
import { pageOf } from "../shell/page-of";
import { Calculator } from "./calculator";

export const metadata = { title: "Calculator" };

const typedCounts = z.object({ before: z.string().optional(), after: z.string().optional() });

export default pageOf(typedCounts, ({ config }, typed) => <Calculator target={config.target} fields={typed} />);
