/** Every colour, by its role. Pages get them as CSS variables, and a pasted chart carries them with it. */
const PALETTE = {
  "bg-page": { light: "#f6f7f9", dark: "#0f1217" },
  bg: { light: "#ffffff", dark: "#171b22" },
  "bg-inset": { light: "#f1f3f6", dark: "#20252e" },
  "bg-notice": { light: "#fdf1db", dark: "#352c12" },
  fg: { light: "#161a22", dark: "#e7eaf0" },
  "fg-muted": { light: "#5d667a", dark: "#9ca5b5" },
  rule: { light: "#e4e7ec", dark: "#2a303b" },
  edge: { light: "#8a92a3", dark: "#6b7485" },
  accent: { light: "#1f56d6", dark: "#84b0ff" },
  "status-passed": { light: "#17784b", dark: "#55c496" },
  "status-failed": { light: "#c9321f", dark: "#ff7e70" },
  "status-flaky": { light: "#8f5a00", dark: "#e3b24e" },
  "status-neutral": { light: "#5d667a", dark: "#9ca5b5" },
  "run-passed": { light: "#9bd7b7", dark: "#2f7757" },
};

export type Colour = keyof typeof PALETTE;
type Theme = "light" | "dark";

const variablesOf = (theme: Theme) =>
  `:root{${Object.entries(PALETTE)
    .map(([role, values]) => `--${role}:${values[theme]}`)
    .join(";")}}`;

/** Without a theme, the reader's is followed. */
export const paletteAsCss = (theme?: Theme): string =>
  theme ? variablesOf(theme) : `${variablesOf("light")}@media(prefers-color-scheme:dark){${variablesOf("dark")}}`;

/** The light value stands in where an image viewer reads no style sheet. */
export const paint = (colour: Colour): string => `var(--${colour},${PALETTE[colour].light})`;
