import { variantsQuery } from "@/lib/contracts/explore";
import { variantsInWords } from "@/lib/render/words/variant-words";
import { getVariants } from "@/lib/reports/job/variants";
import { AsOfNote } from "../components/page-head";
import { ScopeForm, scopeOf } from "../components/scope-form";
import { SyntheticTag, IncompleteNote } from "../components/section";
import { VariantTables } from "../components/variant-tables";
import { pageOf } from "../shell/page-of";

export const metadata = { title: "Variants" };

export default pageOf(variantsQuery, async (context, query, view) => {
  const { labels, matrix, synthetic, complete } = await getVariants(context, query);
  const [first, ...others] = variantsInWords(labels);
  const choose = (name: "rows" | "columns") => (
    <label>
      Matrix {name}
      <select key={query[name]} name={name} defaultValue={query[name] ?? ""}>
        <option value="">{matrix ? `Any (${matrix[name]})` : "Any"}</option>
        {labels.map(({ label }) => (
          <option key={label}>{label}</option>
        ))}
      </select>
    </label>
  );
  return (
    <>
      <section className="stack">
        <h1>
          {first}
          <SyntheticTag synthetic={synthetic} />
        </h1>
        <AsOfNote asOf={query.asOf} current={view.href({ asOf: null })} />
        <IncompleteNote complete={complete} />
        {others.length > 0 && <p className="prose">{others.join(" ")}</p>}
        {labels.length === 0 ? (
          <p className="prose muted">
            Labels come from <code>flakeproof upload --label</code>, and from patterns over job and test names under{" "}
            <code>variants</code> in the config.
          </p>
        ) : (
          first &&
          !query.job && (
            <p className="prose muted">
              Jobs can differ in other ways too, so narrow this to one family of jobs before blaming the variant.
            </p>
          )
        )}
        <ScopeForm view={view} unset="Each job's last 30 days">
          {labels.length > 1 && (
            <>
              {choose("rows")}
              {choose("columns")}
            </>
          )}
        </ScopeForm>
      </section>
      <VariantTables labels={labels} matrix={matrix} scope={scopeOf(view)} />
    </>
  );
});
