import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs"
import { dirname, resolve } from "node:path"
import * as Result from "effect/Result"
import { parseJson } from "./fields.ts"
import { MiB } from "./limits.ts"

const maxNeighbourBytes = 16 * MiB
const maxHeaderBytes = MiB / 4

/** The first bytes of a regular file. It throws if the file cannot be read. */
export const startOf = (file: string, length: number): Buffer => {
  const start = Buffer.alloc(length)
  const descriptor = openSync(file, "r")
  try {
    return start.subarray(0, readSync(descriptor, start))
  } finally {
    closeSync(descriptor)
  }
}

/**
 * Where an input lies. Apps keep a session's id in the names of its file and folders, and its title or directory in
 * small files nearby. Those only add detail, so one that cannot be read is simply absent, as all are for a stream.
 */
export class Place {
  /** The file's name, without the endings that saving or packing it another way changes. */
  readonly stem: string
  /** The names of the folders that it is in, the nearest first. */
  readonly folderNames: ReadonlyArray<string>
  /** The path of its folder, if it is on disk. */
  readonly folder: string | undefined

  /** `path` is left out for a stream, and for a file in a zip archive. */
  constructor(name: string, path?: string) {
    const [fileName = ""] = name.split(/[/\\]/).slice(-1)
    const fullPath = path === undefined ? undefined : resolve(path)
    this.stem = fileName.replace(/(?:\.(?:jsonl?|ndjson|txt|gz|zst)){1,3}$/i, "")
    this.folderNames = (fullPath ?? name).split(/[/\\]/).slice(0, -1).reverse()
    this.folder = fullPath === undefined ? undefined : dirname(fullPath)
  }

  /** Whether there is something at a path, which starts from the input's folder. */
  has(path: string): boolean {
    return this.lookAt(path, existsSync) ?? false
  }

  /** The names in a folder. */
  list(path: string): ReadonlyArray<string> {
    return this.lookAt(path, (folder) => readdirSync(folder)) ?? []
  }

  /** The text of a small file. */
  text(path: string): string | undefined {
    return this.lookAt(path, (file) => {
      const stats = statSync(file, { throwIfNoEntry: false })
      return stats?.isFile() && stats.size <= maxNeighbourBytes
        ? new TextDecoder().decode(readFileSync(file))
        : undefined
    })
  }

  /** The value in a small JSON file. */
  json(path: string): unknown {
    return parseJson(this.text(path) ?? "null")
  }

  /** The first line of a file of any size. It is empty if there is no such file. */
  firstLine(path: string): string {
    const start = this.lookAt(path, (file) => (statSync(file).isFile() ? startOf(file, maxHeaderBytes) : undefined))
    return start?.toString().split("\n", 1)[0] ?? ""
  }

  private lookAt<A>(path: string, look: (fullPath: string) => A): A | undefined {
    const { folder } = this
    return folder === undefined ? undefined : Result.getOrUndefined(Result.try(() => look(resolve(folder, path))))
  }
}
