import { existsSync } from "node:fs"
import { resolve } from "node:path"

/** A folder is remembered by its absolute path, so that it is found from anywhere. Any other name stays as it is. */
export const fullName = (name: string): string => (name.startsWith(".") || existsSync(name) ? resolve(name) : name)
