import { endsWithNames, isInFolder, isRooted } from "../text/paths.ts"

/**
 * Whether any of the memory's `exclusions` keeps a session out. A rule that is an absolute path covers that folder and
 * all below it. Any other covers each project that has that name or ends in it, in any letter case.
 */
export const isExcluded = (
  rules: ReadonlyArray<string>,
  { project, cwd }: { readonly project?: string | undefined; readonly cwd?: string | undefined },
): boolean =>
  rules.some((rule) =>
    isRooted(rule)
      ? [cwd, project].some((place) => place !== undefined && isInFolder(place, rule))
      : project !== undefined && endsWithNames(project.toLowerCase(), rule.toLowerCase()),
  )
