export const KIB = 1024;
export const MIB = 1024 * KIB;

export const LIMITS = {
  junitBytes: 256 * MIB,
  junitDepth: 100,
  attributesPerElement: 1000,
  casesPerRun: 1_000_000,
  prowJsonBytes: 8 * MIB,
  buildLogBytes: 256 * MIB,
  /** Of an artifact on GitHub, and of the XML in it. */
  artifactBytes: 256 * MIB,
  artifactFiles: 100_000,
  /** Of one answer from GitHub's or GitLab's API, such as a test report. */
  apiAnswerBytes: 64 * MIB,
  uploadBytes: 64 * MIB,
  declarationBytes: 64 * KIB,
  /** GitHub sends nothing larger. */
  webhookBytes: 25 * MIB,
  /** Of all the webhook posts and declarations that a server is still receiving. */
  bufferedBodyBytes: 64 * MIB,
  /** Of all the uploads that a server is receiving or storing. */
  bufferedUploadBytes: 200 * MIB,
  /** Kettle itself drops larger rows. */
  importRowBytes: 100 * MIB,
  /** Of one API answer about a run. Its other tests follow under a cursor. */
  testsPerAnswer: 100_000,
  textPerAnswer: 16 * MIB,
  /** Kept at each end of a failure's text. */
  failureTextEnd: 16 * KIB,
  /** In characters. A stored failure's text fits twice. */
  searchLength: 64 * KIB,
  /** Of a request's address and headers. A search for a whole text puts it there, at three bytes for each of its own. */
  requestHeadBytes: 256 * KIB,
  testNameLength: 4 * KIB,
  /** Matching a glob takes linear time, but reading a deeply nested one does not. */
  globLength: 8 * KIB,
} as const;

/** The largest value of an integer column. */
export const MAX_INT = 2 ** 31 - 1;

export const mebibytes = (bytes: number): string => `${bytes / MIB} MiB`;
