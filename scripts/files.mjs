import fs from "node:fs";
import path from "node:path";

/** Every file at or below a place, or none if it is absent. */
export function filesIn(location) {
  if (!fs.existsSync(location)) return [];
  if (!fs.statSync(location).isDirectory()) return [location];
  return fs.readdirSync(location).flatMap((name) => filesIn(path.join(location, name)));
}

export const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
