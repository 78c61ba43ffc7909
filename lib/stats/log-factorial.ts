/** From here on, the first term that Stirling's series leaves out is below a double's precision. */
const SERIES_FROM = 32;

const SMALL = [0];
for (let n = 1, factorial = 1; n < SERIES_FROM; n++) SMALL.push(Math.log((factorial *= n)));

/** ln(n!) for a whole n, by Stirling's series where n! itself would lose digits or overflow.
 * @example logFactorial(10) // 15.104, which is ln(3,628,800) */
export function logFactorial(n: number): number {
  if (n < SERIES_FROM) return SMALL[n]!;
  const square = n * n;
  const correction = (1 / 12 - (1 / 360 - (1 / 1260 - 1 / (1680 * square)) / square) / square) / n;
  return n * Math.log(n) - n + Math.log(2 * Math.PI * n) / 2 + correction;
}
