import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { save } from "./sessions.ts"

/** A repository in a sandbox, with one commit of these files. */
export const repository = ({ home, env }, files) => {
  const repo = join(home, "app")
  const git = (...args) => execFileSync("git", args, { cwd: repo, env, encoding: "utf8" })
  for (const [path, text] of Object.entries(files)) save(join(repo, path), text)
  git("init", "-q", "-b", "main")
  git("add", ".")
  git("-c", "user.name=n", "-c", "user.email=n@example.com", "commit", "-qm", "start")
  return { repo, git }
}
