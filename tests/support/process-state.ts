import { randomUUID } from "node:crypto";

const cleanUps = { test: [], file: [] };

/** Has work done when the present "test" or "file" ends, the latest first. It can be called from anywhere. */
export const atEndOf = (scope, work) => void cleanUps[scope].push(work);

export async function cleanUp(scope) {
  for (const work of cleanUps[scope].splice(0).reverse()) await work();
}

/** Names the pace of requests to GitHub. Like a new process, each test and each command starts with a new one. */
export const pace = { id: randomUUID(), renew: () => void (pace.id = randomUUID()) };

export function replaceEnvironment(variables) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(variables)) if (value !== undefined) process.env[name] = value;
}
