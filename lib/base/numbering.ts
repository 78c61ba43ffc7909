/** Numbers the distinct values that it is given, in their order of arrival. */
export class Numbering<Value> {
  readonly values: Value[] = [];
  private readonly numbers = new Map<unknown, number>();

  numberOf(key: unknown, create: () => Value): number {
    if (!this.numbers.has(key)) this.numbers.set(key, this.values.push(create()) - 1);
    return this.numbers.get(key)!;
  }

  find(key: unknown): number | undefined {
    return this.numbers.get(key);
  }
}
