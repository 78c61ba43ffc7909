const NUMBER = String.raw`(?:\d+|N)`;
const PATH = String.raw`(?:[A-Z]:)?[^\s:()]+`;
const COMPILER_LINES = [
  // Go's compiler and `go vet` give a column, which a test's own log lines never do. A module that could not
  // be fetched is reported at its import in the same form.
  String.raw`(?:vet: )?${PATH}\.go:${NUMBER}:${NUMBER}: (?!\S+@\S+: |.*(?:reading|Get|read|fetch:) "?https?://)\S`,
  // gotestsum reports that a package did not build without the compiler's own line.
  String.raw`Package \S+ does not compile$`,
  // GCC, Clang, javac, Swift, mypy and Pyright.
  String.raw`${PATH}\.(?:[ch](?:c|h|pp|xx)?|mm?|cu|java|swift|scala|pyi?):${NUMBER}(?::${NUMBER})?(?::| -) (?:fatal )?error: `,
  // TypeScript, C# and MSVC.
  String.raw`${PATH}(?:\(${NUMBER}(?:,${NUMBER})?\) ?:|:${NUMBER}:${NUMBER} -) error [A-Z]{1,3}\d+: `,
  // Maven, Kotlin and Rust.
  String.raw`(?:\[ERROR\] )?${PATH}\.java:\[${NUMBER},${NUMBER}\] `,
  String.raw`e: \S+\.kts?(?::${NUMBER}:${NUMBER}|: \(${NUMBER}, ${NUMBER}\):) `,
  String.raw`error\[E\d+\]: `,
  String.raw`${PATH}\.rs:${NUMBER}:${NUMBER}: error(?:\[E\d+\])?: `,
];
const COMPILER_LINE = new RegExp(`^(?:${COMPILER_LINES.join("|")})`);

/** Whether an error's title, or a line of a log, is an error from a compiler, a type checker or `go vet`.
 * @example isCompilerError("pkg/scale.go:12:3: undefined: replicas") // true */
export const isCompilerError = (title: string): boolean => COMPILER_LINE.test(title);
