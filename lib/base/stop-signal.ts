/** Resolves on SIGTERM or Ctrl-C. Repeats are ignored, because npm passes on a signal that the terminal sent too. */
export const stopSignal = (): Promise<void> =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => resolve());
  });
