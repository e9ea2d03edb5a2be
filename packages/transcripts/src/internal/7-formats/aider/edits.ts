// An edit is this app's tool call. The model writes it into its reply, in one of several formats.

const fence = "(?:`{3,}\\w*|</?source>) *"
const searchOpening = `(?:${fence}\\n(?:[^\\n\`]+\\n)?)?<{5,9} SEARCH *$`
const replaceClosing = `^>{5,9} REPLACE *$(?:\\n${fence}$)?\\s*`
const patchOpening = `(?:${fence}\\n)?\\*{3} Begin Patch *$`
const patchClosing = `^\\*{3} End Patch *$(?:\\n${fence}$)?\\s*`
/** A SEARCH/REPLACE block or a patch, with its fences. It may not have ended yet. */
const markedEdit = new RegExp(
  `^${searchOpening}.*?(?:${replaceClosing}|(?![^]))|^${patchOpening}.*?(?:${patchClosing}|(?![^]))`,
  "gms",
)

/** The app takes longer fences, or tags, for files that hold fences. */
const codeBlock =
  /^(?:(`{3,})[^\n`]*|<(source|code|pre|codeblock|sourcecode)>\w*)\n.*?(?:^(?:\1|<\/\2>)(?<=[`>]) *$\s*|(?![^]))/gms

const fileNameOf = (path: string): string => path.split(/[/\\]/).at(-1) ?? ""

/** The file that a block is for: a diff names it, and a whole file has its name on the line above. */
const fileOf = (block: string, reply: string, start: number): string => {
  const inDiff = /^.*\n--- .*\n\+\+\+ (.*)/.exec(block)?.[1]
  const lineAbove = reply.slice(reply.lastIndexOf("\n", start - 2) + 1, start)
  return fileNameOf((inDiff ?? lineAbove).replace(/[*`#:]/g, "").trim())
}

/**
 * The stretches of a reply that are edits. A whole file or a diff looks like any example, so it counts only if the app
 * says that it edited that file. Where no block names one, the app took the first.
 */
export const editsIn = (reply: string, editedFiles: ReadonlyArray<string>): ReadonlyArray<RegExpExecArray> => {
  const marked = Array.from(reply.matchAll(markedEdit))
  if (marked.length > 0 || editedFiles.length === 0) return marked
  const names = new Set(editedFiles.map(fileNameOf))
  const blocks = Array.from(reply.matchAll(codeBlock))
  const named = blocks.filter((block) => names.has(fileOf(block[0], reply, block.index)))
  return named.length > 0 ? named : blocks.slice(0, 1)
}
