import { createHash } from "node:crypto"
import { lstatSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"

/** The hash of every file below a folder, by its path. */
export const fingerprint = (folder: string) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((path) => lstatSync(join(folder, path)).isFile())
      .map((path) => [
        path,
        createHash("sha1")
          .update(readFileSync(join(folder, path)))
          .digest("hex"),
      ]),
  )
