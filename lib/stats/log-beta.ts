/** ln Γ(x) for x > 0. A small x is raised until Stirling's series is good to twelve digits. */
function logGamma(x: number): number {
  let divisor = 1;
  for (; x < 15; x++) divisor *= x;
  const square = x * x;
  const correction = (1 / 12 - (1 / 360 - (1 / 1260 - 1 / (1680 * square)) / square) / square) / x;
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + correction - Math.log(divisor);
}

/** ln B(a, b), for any a and b above 0.
 * @example logBeta(0.5, 0.5) // 1.1447, which is ln π */
export const logBeta = (a: number, b: number): number => logGamma(a) + logGamma(b) - logGamma(a + b);
