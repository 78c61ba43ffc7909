import path from "node:path";
import next from "eslint-config-next/core-web-vitals";
import typescript from "typescript-eslint";

/** Imports point down this list. Folders on one line may import each other. */
const LAYERS = [
  ["cli"],
  ["server"],
  ["app"],
  ["ingest"],
  ["lib/render"],
  ["lib/reports", "lib/github"],
  ["lib/render/words"],
  ["lib/answers"],
  ["lib/history"],
  ["lib/db", "lib/generated"],
  ["lib/contracts", "lib/config", "lib/domain", "lib/judge"],
  ["lib/stats"],
  ["lib/base"],
];
const WRITE_ROUTES = ["runs", "changes", "changes/[id]", "webhook"].map((route) => `app/api/v1/${route}/route.ts`);

/** Data is stored and derived before any report reads it. */
const BELOW_REPORTS = /^ingest\/(store|derive)\//;

/** Each question has one function, and everything else takes its answer from lib/answers. */
const JUDGES = /^lib\/judge\/\w+\/judge-/;
const MAY_JUDGE = /^lib\/(judge|answers)\//;

const importsDown = {
  meta: { messages: { upwards: "{{from}} must not import {{to}}: see docs/architecture.md." } },
  create(context) {
    const file = path.relative(import.meta.dirname, context.filename).replaceAll(path.sep, "/");
    const layerOf = (name) =>
      LAYERS.findLastIndex((layer) => layer.some((folder) => `${name}/`.startsWith(`${folder}/`)));
    function check({ source, importKind }) {
      const name = source?.value;
      if (typeof name !== "string" || !/^(\.|@\/)/.test(name)) return;
      const target = name.startsWith("@/") ? name.slice(2) : path.posix.join(path.posix.dirname(file), name);
      const pointsUp = layerOf(target) >= 0 && layerOf(target) < layerOf(file);
      const skipsReports =
        file.startsWith("app/") && /^(ingest|lib\/db)\//.test(target) && !WRITE_ROUTES.includes(file);
      const needsReports = BELOW_REPORTS.test(file) && /^lib\/(reports|render)\//.test(target);
      const entersHistory = target.startsWith("lib/history/") && !file.startsWith("lib/history/");
      const derivesInRequest =
        /^(app|server|ingest\/(upload|store))\//.test(file) && target.startsWith("ingest/derive/");
      const writesSql = /^(app|server|lib\/(reports|render|answers))\//.test(file) && target === "lib/db/sql";
      const passesOverAnswers = JUDGES.test(target) && !MAY_JUDGE.test(file) && importKind !== "type";
      if (
        pointsUp ||
        skipsReports ||
        needsReports ||
        entersHistory ||
        derivesInRequest ||
        writesSql ||
        passesOverAnswers
      )
        context.report({ node: source, messageId: "upwards", data: { from: file, to: target } });
    }
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};

const config = [
  { ignores: [".next", "dist", "lib/generated", "next-env.d.ts", "test-results", ".flakeproof"] },
  ...next,
  ...typescript.configs.recommended,
  {
    files: ["{app,cli,ingest,lib,server}/**/*.{ts,tsx}"],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { flakeproof: { rules: { "imports-down": importsDown } } },
    rules: {
      "flakeproof/imports-down": "error",
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
    },
  },
  {
    // Only the shared primitives know the site's base, and what a static site has a file for.
    files: ["app/**/*.{ts,tsx}"],
    ignores: [
      "app/components/{link,query-form}.tsx",
      "app/shell/{navigation.ts,redirect.ts,search-box.tsx,sync-status.tsx}",
    ],
    rules: {
      "no-restricted-syntax": [
        "error",
        ...[
          "JSXOpeningElement[name.name='a'] > JSXAttribute[name.name='href']:not([value.value=/^#/], [value.expression.quasis.0.value.raw=/^#/])",
          "JSXOpeningElement[name.name='form']",
          "ImportDeclaration[source.value=/^next.(link|form)$/]",
          "ImportSpecifier[imported.name=/^(useRouter|usePathname|redirect)$/]",
        ].map((selector) => ({
          selector,
          message: "Use Link, PlainLink, Outside, QueryForm, useOpen, usePagePath or redirectTo: see CONTRIBUTING.md.",
        })),
      ],
    },
  },
  {
    files: ["lib/{reports,render,answers,history,judge,domain,stats}/**/*.ts"],
    rules: {
      "no-restricted-syntax": [
        "error",
        ...[
          "ImportSpecifier[imported.name=/^(loadConfig|configInForce|currentContext)$/]",
          "MemberExpression[object.name='Date'][property.name='now']",
          "NewExpression[callee.name='Date'][arguments.length=0]",
        ].map((selector) => ({ selector, message: "Take the config and the time from the caller's Context." })),
        {
          selector: "ImportSpecifier[imported.name=/^(database|writeTransaction)$/]",
          message: "Queries belong in lib/db, and writes in ingest.",
        },
      ],
    },
  },
];

export default config;
