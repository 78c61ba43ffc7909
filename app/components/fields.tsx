import type { ComponentProps } from "react";
import type { View } from "../shell/view";

type Props = { view: View; name: string; label: string } & ComponentProps<"input">;

/** An input that shows what the URL holds, also after Back. */
export function Field({ view, name, label, defaultValue, ...input }: Props) {
  const value = view.fields[name] ?? defaultValue ?? "";
  return (
    <label>
      {label}
      <input key={String(value)} name={name} defaultValue={value} {...input} />
    </label>
  );
}

/** A date picker cannot hold a time of day, so a link that has one gets a text field. */
export function DateField(props: Props) {
  return <Field {...props} type={/^(\d{4}-\d\d-\d\d)?$/.test(props.view.fields[props.name] ?? "") ? "date" : "text"} />;
}

export function RangeFields({ view }: { view: View }) {
  return (
    <>
      <DateField view={view} name="from" label="From" />
      <DateField view={view} name="to" label="To" />
    </>
  );
}

export const KeptField = ({ view, name }: { view: View; name: string }) =>
  view.fields[name] && <input type="hidden" name={name} value={view.fields[name]} />;
