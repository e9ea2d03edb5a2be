// Paths and project names come from any system, so both slashes separate, whichever this one uses.

/** A path with forward slashes, and none at its end. */
const plainPath = (path: string): string => path.replaceAll("\\", "/").replace(/(?<=[^/])\/+$/, "")

/** Whether a path starts at a root, on Unix or on Windows. */
export const isRooted = (path: string): boolean => /^(?:[a-z]:)?[/\\]/i.test(path)

/** The last name in a path. */
export const lastName = (path: string): string => plainPath(path).split("/").at(-1) ?? ""

/** Whether `end` is the path, or its last names: `tax.ts` and `src/tax.ts` end `/shop/src/tax.ts`, and `x.ts` does not. */
export const endsWithNames = (path: string, end: string): boolean =>
  plainPath(path) === plainPath(end) || plainPath(path).endsWith(`/${plainPath(end)}`)

/** Whether a path is this folder, or lies below it. */
export const isInFolder = (path: string, folder: string): boolean =>
  `${plainPath(path)}/`.startsWith(plainPath(folder).replace(/\/?$/, "/"))

const slugOf = (path: string): string => `${path}/`.replace(/[^a-z\d]+/gi, "-").replace(/^-/, "")

/** `isInFolder` for a place that an app may have recorded only as a slug, with hyphens for its slashes and dots. */
export const liesIn = (place: string, folder: string): boolean =>
  isRooted(place) ? isInFolder(place, folder) : slugOf(place).toLowerCase().startsWith(slugOf(folder).toLowerCase())
