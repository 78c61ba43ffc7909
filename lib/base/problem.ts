export type ProblemCode =
  | "bad-input"
  | "bad-config"
  | "not-found"
  | "unauthorized"
  | "writing-off"
  | "conflict"
  | "over-limit"
  | "broken-file"
  | "source-refused"
  | "source-unavailable"
  | "database"
  | "busy";

/** A failure that the user can act on. Its message says where, what, and what to do next. */
export class Problem extends Error {
  override readonly name = "Problem";

  constructor(
    readonly code: ProblemCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Goes by name, because the server's bundles each hold their own copy of the class. */
export function isProblem(error: unknown, ...codes: ProblemCode[]): error is Problem {
  if (!(error instanceof Error) || error.name !== "Problem") return false;
  return codes.length === 0 || codes.includes((error as Problem).code);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` of an error or of what caused it, such as ECONNRESET beneath "fetch failed". */
export function systemCodeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return systemCodeOf(error.cause) ?? ("code" in error && typeof error.code === "string" ? error.code : undefined);
}

/** To follow an error about a source, GitHub or the database. */
export const ASK_DOCTOR = '"flakeproof doctor" tries each service, and says what to mend.';
