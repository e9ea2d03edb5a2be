// JSON with comments. The library finds the places and applies the edits. Its `modify` is not used: that moves a comment
// at the end of a line to the new setting, reformats the neighbours, and deletes the comments before what it removes.
import { isDeepStrictEqual } from "node:util"
import * as Result from "effect/Result"
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js"
import type { Syntax } from "./Setting.ts"

const options = { allowTrailingComma: true, allowEmptyContent: true }

const nodeAt = (text: string, path: ReadonlyArray<string>): Node | undefined => {
  const root = parseTree(text, [], options)
  return root && findNodeAtLocation(root, [...path])
}

/** With ordinary objects, where the library's have no prototype. */
const valueOf = (node: Node): unknown => structuredClone(getNodeValue(node))

const endOf = ({ offset, length }: Node): number => offset + length

const insideOf = (text: string, container: Node): string => text.slice(container.offset + 1, endOf(container) - 1)

/** Where the last character before `offset` ends that is no space. */
const backOverSpace = (text: string, offset: number): number => text.slice(0, offset).trimEnd().length

/** The offset of the comma after a member, if it has one. */
const commaAfter = (text: string, member: Node): number | undefined => {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(member))
  scanner.scan()
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined
}

const lineEndOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n")

const lineUpTo = (text: string, offset: number): string => text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset)

const startsItsLine = (text: string, { offset }: Node): boolean => lineUpTo(text, offset).trim() === ""

/** A new member of a container, laid out like the file. What was written on one line stays on one line. */
const layOut = (text: string, container: Node, key: string | undefined, value: unknown): string => {
  const name = key === undefined ? "" : `${JSON.stringify(key)}: `
  const isOneLine = !insideOf(text, container).includes("\n")
  const isInline = isOneLine && (container.children?.length || !startsItsLine(text, container.parent ?? container))
  if (isInline) return ` ${name}${JSON.stringify(value)}`

  const step = /^[\t ]+(?=")/m.exec(text)?.[0] ?? "  "
  const newLine = lineEndOf(text) + (/^[\t ]*/.exec(lineUpTo(text, container.offset))?.[0] ?? "")
  const lines = `\n${name}${JSON.stringify(value, undefined, step)}`.replaceAll("\n", newLine + step)
  return isOneLine ? lines + newLine : lines
}

/** Always last, since Codex knows the hooks that it trusts by their position. */
const append = (text: string, container: Node, key: string | undefined, value: unknown): string => {
  const last = container.children?.at(-1)
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined
  const member = layOut(text, container, key, value) + (hasTrailingComma ? "," : "")
  return applyEdits(text, [
    ...(last === undefined || hasTrailingComma ? [] : [{ offset: endOf(last), length: 0, content: "," }]),
    { offset: backOverSpace(text, endOf(container) - 1), length: 0, content: member },
  ])
}

/** The reverse of `append`. */
const cut = (text: string, member: Node): string => {
  const { parent: container = member } = member
  const siblings = container.children ?? []
  const start = backOverSpace(text, member.offset)
  const inside = text.slice(container.offset + 1, start) + text.slice(endOf(member), endOf(container) - 1)
  if (inside.trim() === "") return text.slice(0, container.offset + 1) + text.slice(endOf(container) - 1)

  const previous = siblings[siblings.indexOf(member) - 1]
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous))
  // What follows on its line must not end up in a comment on the line before.
  const endsItsLine = /^,?[\t ]*\r?\n/.test(text.slice(endOf(member)))
  const followsComment = text.slice(previous ? endOf(previous) : container.offset, start).includes("//")
  const from = followsComment && !endsItsLine ? member.offset : start
  return applyEdits(text, [
    { offset: from, length: endOf(member) - from, content: "" },
    ...(comma === undefined ? [] : [{ offset: comma, length: 1, content: "" }]),
  ])
}

const add: Syntax["add"] = (text, setting) => {
  const { path, value, isItem } = setting
  const container = nodeAt(text, isItem ? path : path.slice(0, -1))
  if (container !== undefined) return append(text, container, isItem ? undefined : path.at(-1), value)
  if (nodeAt(text, []) === undefined) return add(`${text}${text && lineEndOf(text)}{}${lineEndOf(text)}`, setting)
  // Its list or its object is missing too, so that is what is added.
  const outer = isItem ? { path, value: [value] } : { path: path.slice(0, -1), value: { [path.at(-1) ?? ""]: value } }
  return add(text, { ...setting, ...outer, isItem: false })
}

const withoutEmpty = (text: string, path: ReadonlyArray<string>, keep: number): string => {
  const node = nodeAt(text, path)
  if (path.length <= keep || !node?.children || !node.parent || insideOf(text, node).trim() !== "") return text
  return withoutEmpty(cut(text, node.parent), path.slice(0, -1), keep)
}

const remove: Syntax["remove"] = (text, { path, value, isItem }, keep) => {
  const node = nodeAt(text, path)
  const member = isItem ? node?.children?.findLast((item) => isDeepStrictEqual(valueOf(item), value)) : node?.parent
  return member === undefined ? text : withoutEmpty(cut(text, member), isItem ? path : path.slice(0, -1), keep)
}

const parse: Syntax["parse"] = (text) => {
  const errors: Array<ParseError> = []
  const root = parseTree(text, errors, options)
  if (errors[0] === undefined) return Result.succeed(root === undefined ? {} : valueOf(root))
  const line = text.slice(0, errors[0].offset).split("\n").length
  const problem = printParseErrorCode(errors[0].error).replace(/(?<=[a-z])(?=[A-Z])/g, " ")
  return Result.fail({ _tag: "DoesNotParse", detail: `${problem.toLowerCase()} on line ${line}` })
}

export const jsonc: Syntax = { parse, add, remove }
