import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { MemoryTree, type TreeNode } from "forkleaf/memory-tree"
import { commandLine, nodeLine } from "../../memory/render.ts"
import { bold, dim, oneLine, printResult } from "../../output.ts"
import { projectFlag, projectNamed } from "../../project.ts"
import { memoryLayer } from "../../store.ts"

const branches = (nodes: ReadonlyArray<TreeNode>): ReadonlyArray<string> =>
  nodes.map((node, index) => `${index === nodes.length - 1 ? "└─" : "├─"} ${nodeLine(node)}`)

const byProject = (nodes: ReadonlyArray<TreeNode>): ReadonlyArray<string> =>
  [...new Set(nodes.map((node) => node.project))].flatMap((project) => [
    bold(project === undefined ? "(no project)" : oneLine(project)),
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
    const top = Option.isSome(id) ? yield* memory.read(id.value, { to: 0 }) : undefined
    const nodes = yield* top ? memory.children(top.id) : memory.frontier({ project: yield* projectNamed(project) })
    const summary = nodes.find((node) => node.kind === "summary")
    yield* printResult({ nodes }, () => [
      ...(top ? [nodeLine(top), ...branches(nodes)] : byProject(nodes)),
      ...(top || nodes.length > 0 ? [] : ['Nothing is archived here. Run "forkleaf sync" or "forkleaf archive PATH".']),
      ...(summary ? ["", dim(`To go down: ${toRun("tree", summary.id)}`)] : []),
    ])
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Draw the top of the memory, or what is under one summary"))
