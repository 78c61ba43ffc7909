/** A shorter list takes less memory as a plain array. */
const LEAST_PACKED = 24;
/** Every list starts at a multiple of this, as the widest kind needs. */
const ALIGNMENT = Float64Array.BYTES_PER_ELEMENT;
const KINDS = [Uint8Array, Int16Array, Int32Array, Float64Array];

/** Stands in the JSON for a list that follows it, or for one that is all of one value. */
interface Packed {
  $: [kind: number, offset: number, length: number] | [value: number, length: number];
}

/** Most jobs have several columns that never vary. By their one value, the longest list that those are views of. */
const constants = new Map<number, Int16Array>();

function constantList(value: number, length: number): Int16Array {
  if ((constants.get(value)?.length ?? 0) < length) constants.set(value, new Int16Array(2 * length).fill(value));
  return constants.get(value)!.subarray(0, length);
}

const aligned = (bytes: number) => Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;

function narrowest(values: readonly number[]) {
  if (values.every((value) => value === (value << 16) >> 16)) return Int16Array.from(values);
  return values.every((value) => value === (value | 0)) ? Int32Array.from(values) : Float64Array.from(values);
}

const isWorthPacking = (value: unknown): value is number[] =>
  Array.isArray(value) &&
  value.every((item) => typeof item === "number") &&
  // A loop slows down once it has met more than four kinds of array, so none is a plain one of large numbers.
  (value.length >= LEAST_PACKED || value.some((item: number) => item !== (item << 2) >> 2));

/** Plain data as the length of its JSON, that JSON, and then its bytes and its long lists of numbers. */
export function pack(data: unknown): Uint8Array {
  const lists: { list: ArrayBufferView; offset: number }[] = [];
  let end = 0;
  const json = JSON.stringify(data, (_, value: unknown) => {
    const list = isWorthPacking(value) ? narrowest(value) : value instanceof Uint8Array ? value : null;
    if (!list) return value;
    if (list instanceof Int16Array && Math.abs(list[0]!) <= 1 && list.every((item) => item === list[0]))
      return { $: [list[0]!, list.length] } satisfies Packed;
    const offset = end;
    lists.push({ list, offset });
    end += aligned(list.byteLength);
    return { $: [KINDS.findIndex((kind) => list instanceof kind), offset, list.length] } satisfies Packed;
  });
  const start = aligned(ALIGNMENT + Buffer.byteLength(json));
  const bytes = Buffer.alloc(start + end);
  bytes.writeUInt32LE(bytes.write(json, ALIGNMENT));
  for (const { list, offset } of lists)
    bytes.set(new Uint8Array(list.buffer, list.byteOffset, list.byteLength), start + offset);
  return bytes;
}

/** What `pack` was given. Its lists are views of the buffer, so they lie outside the heap, and threads can share them. */
export function unpack<Data>(buffer: ArrayBufferLike): Data {
  const bytes = Buffer.from(buffer);
  const jsonEnd = ALIGNMENT + bytes.readUInt32LE();
  function revive(value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.some((item) => typeof item === "object") ? value.map(revive) : value;
    const fields = value as Record<string, unknown> & Partial<Packed>;
    // A label may have this name, but its value is text.
    if (Array.isArray(fields.$)) {
      if (fields.$.length === 2) return constantList(...fields.$);
      const [kind, offset, length] = fields.$;
      return new KINDS[kind]!(buffer as ArrayBuffer, aligned(jsonEnd) + offset, length);
    }
    for (const [name, field] of Object.entries(fields)) if (typeof field === "object") fields[name] = revive(field);
    return fields;
  }
  return revive(JSON.parse(bytes.toString("utf8", ALIGNMENT, jsonEnd))) as Data;
}
