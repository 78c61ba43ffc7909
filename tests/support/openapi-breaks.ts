/** What a client that was written for one OpenAPI document would miss in another. Additions are no break. */
export function findBreaks(released, today): string[] {
  const breaks = [];
  const resolve = (document, schema) =>
    schema?.$ref ? resolve(document, document.components.schemas[schema.$ref.split("/").at(-1)]) : schema;
  const choicesOf = (document, given) => {
    const schema = resolve(document, given);
    const listed = schema.anyOf ?? schema.oneOf;
    return (
      listed?.flatMap((one) => choicesOf(document, one)) ?? [schema.type].flat().map((type) => ({ ...schema, type }))
    );
  };

  /** A request must still be taken, and an answer must hold nothing that the client cannot read. */
  function compare(where, was, is, isAnswer) {
    if (!was) return;
    if (!is) return void breaks.push(`${where} is gone`);
    const [olds, news] = [choicesOf(released, was), choicesOf(today, is)];
    const [sent, taken] = isAnswer ? [news, olds] : [olds, news];
    for (const { type } of sent)
      if (!taken.some((one) => one.type === type || !one.type)) breaks.push(`${where} differs in the type ${type}`);
    for (const old of olds) {
      const now = news.find(({ type }) => type === old.type);
      if (!now) continue;
      for (const value of now.enum ? (old.enum ?? []) : [])
        if (!now.enum.includes(value)) breaks.push(`${where} lost the value ${value}`);
      const [promised, kept] = isAnswer ? [old.required, now.required] : [now.required, old.required];
      for (const key of promised ?? [])
        if (!kept?.includes(key)) breaks.push(`${where}.${key} is now ${isAnswer ? "optional" : "required"}`);
      for (const [key, field] of Object.entries(old.properties ?? {}))
        compare(`${where}.${key}`, field, now.properties?.[key], isAnswer);
      compare(`${where}[]`, old.items, now.items, isAnswer);
    }
  }

  function compareBodies(where, was, is, isAnswer) {
    for (const [type, { schema }] of Object.entries(was?.content ?? {}))
      compare(`${where} ${type}`, schema, is?.content?.[type]?.schema, isAnswer);
  }

  for (const [route, methods] of Object.entries(released.paths)) {
    for (const [method, was] of Object.entries(methods)) {
      const [where, is] = [`${route} ${method}`, today.paths[route]?.[method]];
      if (!is) {
        breaks.push(`${where} is gone`);
        continue;
      }
      const named = (operation, name) => operation.parameters?.find((one) => one.name === name);
      for (const { name, schema } of was.parameters ?? [])
        compare(`${where} ${name}`, schema, named(is, name)?.schema, false);
      for (const { name, required } of is.parameters ?? [])
        if (required && !named(was, name)?.required) breaks.push(`${where} ${name} is now required`);
      compareBodies(`${where} body`, was.requestBody, is.requestBody, false);
      for (const [status, answer] of Object.entries(was.responses))
        compareBodies(`${where} ${status}`, answer, is.responses[status], true);
    }
  }
  return breaks;
}
