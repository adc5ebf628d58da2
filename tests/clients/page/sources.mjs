// The files that a browser loads for the table page.
import { readFileSync, readdirSync } from "node:fs";

const below = (folder) => readdirSync(`${process.env.ROOT}/${folder}`, { recursive: true }).map((name) => `${folder}/${name}`);
const sdk = below("examples/browser").filter((path) => /^examples\/browser\/rollbook[\w-]*\.mjs$/.test(path));

/** Their texts by path, for one extension. */
export const sources = (extension) =>
  new Map([...below("app/page"), ...sdk, "examples/verify.mjs"]
    .filter((path) => path.endsWith(extension))
    .map((path) => [path, readFileSync(`${process.env.ROOT}/${path}`, "utf8")]));
