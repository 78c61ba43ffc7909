export const PLACE = "In [It] at: /go/src/acme/test/e2e/scale.go:88 @ 06/08/26 17:02:26.599";

/** A Go error as Ginkgo and Gomega report it. */
export const goError = (text: string, description = "Unexpected error:") =>
  `[FAILED] ${description}\n    <*errors.withStack | 0xc000d36bb8>: \n    ${text}\n    {\n        stack: [0x1a2b3c],\n    }\noccurred\n${PLACE}`;
