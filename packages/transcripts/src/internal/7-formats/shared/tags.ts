// These search with `indexOf`: a lazy regular expression takes quadratic time on tags that never close.

/** The text without the elements that it opens with, as long as they have one of these tags. */
export const afterWrappers = (text: string, tags: ReadonlyArray<string>): string => {
  const tag = /^<([\w-]+)[\s>]/.exec(text)?.[1]
  // The last closing tag, since a command's output may hold one too.
  const end = tag !== undefined && tags.includes(tag) ? text.lastIndexOf(`</${tag}>`) : -1
  return end < 0 ? text : afterWrappers(text.slice(text.indexOf(">", end) + 1).trimStart(), tags)
}

/** What stands between the first `<tag>` and the last `</tag>`. */
export const inside = (text: string, tag: string): string | undefined => {
  const start = text.indexOf(`<${tag}>`)
  const end = text.lastIndexOf(`</${tag}>`)
  return start < 0 || end < start ? undefined : text.slice(start + tag.length + 2, end)
}

/** Whether a place in Markdown comes after an odd number of code fences. */
export const isInCodeBlock = (text: string, place: number): boolean =>
  text.slice(0, place).split("```").length % 2 === 0

/** The text without its `<tag>…</tag>` spans. One in Markdown code is being talked about, and stays. */
export const cutSpans = (text: string, tag: string): string => {
  const open = `<${tag}>`
  const close = `</${tag}>`
  if (!text.includes(close)) return text
  const lastFence = text.lastIndexOf("```")
  let kept = ""
  let from = 0
  let isFenceOpen = false
  for (let start = text.indexOf(open); start >= 0; start = text.indexOf(open, from)) {
    const before = text.slice(from, start)
    // Counted as it goes, and only in what is kept: a span may have an unclosed fence of its own.
    const fencesBefore = before.split("```").length - 1
    if (fencesBefore % 2 === 1) isFenceOpen = !isFenceOpen
    const isFenced = isFenceOpen && lastFence > start
    const isInInlineCode = before.endsWith("`") && !before.endsWith("``")
    if (isFenced || isInInlineCode) {
      kept += before + open
      from = start + open.length
      continue
    }
    const end = text.indexOf(close, start)
    if (end < 0) break
    kept += before
    from = end + close.length
  }
  kept += text.slice(from)
  return kept.length === text.length ? text : kept.trim()
}

/** The text without its `<tag attribute="…">…</tag>` elements, which each start a line or follow another. */
export const cutElements = (text: string, tag: string, attribute: string): string => {
  const [before = "", ...opened] = text.split(new RegExp(`(?<=^|>)<${tag} ${attribute}="`, "m"))
  const close = `</${tag}>`
  if (opened.length === 0 || !text.includes(close)) return text
  // The last closing tag, since a file may hold one too.
  const between = opened.map((rest) => (rest.includes(close) ? rest.slice(rest.lastIndexOf(close) + close.length) : ""))
  return [before, ...between].join("").trim()
}
