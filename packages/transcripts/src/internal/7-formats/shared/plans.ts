const genericWords = /^(?:(?:implementation |proposed )?plan|context|summary|overview|goal|problem)(?:$|\s*[:–—-]\s*)/i

/** The heading that a plan opens with, as a title: "Split the table" for "# Plan: Split the table". */
export const headingOf = (plan: string): string | undefined => {
  const heading = /^\s*#{1,3} +(.{1,200})/.exec(plan)?.[1] ?? ""
  return heading.trim().replace(genericWords, "") || undefined
}
