import { chmodSync } from "node:fs"
import { join } from "node:path"
import { type Files, repository, write } from "../../packages/git-layer/test/support.ts"
import { bin } from "../support/sandbox.ts"

/** A repository to run commands in, with a folder on the PATH for programs that stand in for apps. */
export const shop = (files?: Files) => {
  const box = repository(files)
  const options = { cwd: box.repo, env: { PATH: `${join(box.home, "bin")}:${process.env.PATH}` } }
  return {
    ...box,
    forkleaf: (args: Array<string>) => box.forkleaf(args, options),
    json: (args: Array<string>, stdin?: string) => box.json(args, { ...options, stdin }),
    start: (args: Array<string>) => box.startNode([bin, ...args], options),
    install: (name: string, source: string) => {
      write(box.home, { [`bin/${name}`]: `#!${process.execPath}\n${source}` })
      chmodSync(join(box.home, "bin", name), 0o755)
    },
  }
}
