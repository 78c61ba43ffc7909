/** Tells when requests have waited for `patience` with no answer to any of them, and when one comes again. */
export function watchSilence(patience: number, onSilence: (since: Date | null) => void) {
  let timer: NodeJS.Timeout | undefined;
  let [waiting, isSilent] = [0, false];

  function restart(): void {
    clearTimeout(timer);
    if (waiting === 0 || isSilent) return;
    const since = new Date();
    timer = setTimeout(() => {
      isSilent = true;
      onSilence(since);
    }, patience);
  }

  return {
    /** A request that ends unanswered is usually tried again, so it does not end a silence. */
    async during<T>(request: () => Promise<T>): Promise<T> {
      if (++waiting === 1) restart();
      try {
        return await request();
      } finally {
        if (--waiting === 0) restart();
      }
    },
    heard(): void {
      if (isSilent) onSilence(null);
      isSilent = false;
      restart();
    },
  };
}
