import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { MemoryTree, type TreeNode } from "forkleaf/memory-tree"
import { projectOf } from "../../memory/filter.ts"
import { EMPTY_MEMORY } from "../../memory/notices.ts"
import { commandLine, nodeLines } from "../../memory/render.ts"
import { fit } from "../../memory/width.ts"
import { bold, dim, oneLine, printResult } from "../../output.ts"
import { projectFlag } from "../../project.ts"
import { memoryLayer } from "../../store.ts"

const branches = (nodes: ReadonlyArray<TreeNode>): ReadonlyArray<string> =>
  nodes.flatMap((node, index) => nodeLines(node, index === nodes.length - 1 ? "└─ " : "├─ "))

const byProject = (nodes: ReadonlyArray<TreeNode>): ReadonlyArray<string> =>
  [...new Set(nodes.map((node) => node.project))].flatMap((project) => [
    bold(project === undefined ? "(no project)" : fit(oneLine(project))),
    ...branches(nodes.filter((node) => node.project === project)),
  ])

export const command = Command.make(
  "tree",
  {
    id: Argument.String("id").pipe(Argument.withDescription("A summary whose children to draw"), Argument.optional),
    project: projectFlag,
  },
  Effect.fnUntraced(function* ({ id, project }) {
    const memory = yield* MemoryTree
    const toRun = yield* commandLine
    const top = Option.isSome(id) ? yield* memory.read(yield* memory.resolveId(id.value), { to: 0 }) : undefined
    const nodes = yield* top ? memory.children(top.id) : memory.frontier({ project: yield* projectOf(project) })
    const summary = nodes.find((node) => node.kind === "summary")
    yield* printResult({ nodes }, () => [
      ...(top ? [...nodeLines(top), ...branches(nodes)] : byProject(nodes)),
      ...(top || nodes.length > 0 ? [] : [EMPTY_MEMORY]),
      ...(summary ? ["", dim(`To go down: ${toRun("tree", summary.id)}`)] : []),
    ])
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Draw the top of the memory, or what is under one summary"))

export const json = "{ nodes }"
