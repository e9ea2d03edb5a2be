const endOf = (project: string, names: number): string => project.split(/[/\\]/).slice(-names).join("/")

/** Names each project by as few of its last names as tell it from the others: `blog`, `acme/api`, `globex/api`. */
export const projectLabels = (projects: ReadonlyArray<string | undefined>): ReadonlyMap<string | undefined, string> => {
  const all = [...new Set(projects)].filter((project) => project !== undefined)
  const labelOf = (project: string, names: number): string => {
    const end = endOf(project, names)
    if (end === endOf(project, names + 1)) return project
    const isShared = all.some((other) => other !== project && endOf(other, names) === end)
    return isShared ? labelOf(project, names + 1) : end
  }
  return new Map(all.map((project) => [project, labelOf(project, 1)]))
}
