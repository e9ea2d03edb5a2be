/// <reference lib="es2024.arraybuffer" />
import { maxExportedBytes, MiB } from "../limits.ts"

// A large value goes into memory that grows in place and can be given back at once. As chunks, and then joined, it
// would be there twice while it is parsed, since neither copy is collected in time.
const largeBytes = 8 * MiB
const ownMemory = new WeakSet<ArrayBufferLike>()

/** The start of a value that goes on in a later chunk. */
export class Unfinished {
  length = 0
  private chunks: Array<Buffer> = []
  private large: ArrayBuffer | undefined

  /** Copies, since the stream may use its chunk again. The caller keeps the total within `maxExportedBytes`. */
  add(bytes: Buffer): void {
    const start = this.length
    this.length += bytes.length
    if (this.length < largeBytes) {
      this.chunks.push(Buffer.from(bytes))
      return
    }
    if (this.large === undefined) {
      this.large = new ArrayBuffer(start, { maxByteLength: maxExportedBytes })
      new Uint8Array(this.large).set(Buffer.concat(this.chunks.splice(0)))
      ownMemory.add(this.large)
    }
    this.large.resize(this.length)
    new Uint8Array(this.large).set(bytes, start)
  }

  /** Whether the value, which goes on with `more`, starts with this ASCII text. */
  startsWith(text: string, more: Buffer): boolean {
    const held = this.large === undefined ? this.chunks : [Buffer.from(this.large, 0, this.length)]
    return Buffer.concat([...held, more], text.length).toString("latin1") === text
  }

  /** The whole value. If all of it is in `rest`, it is not copied. */
  finish(rest: Buffer = Buffer.alloc(0)): Buffer {
    if (this.length === 0) return rest
    if (this.large === undefined) this.chunks.push(rest)
    else this.add(rest)
    const { large, chunks, length } = this
    this.chunks = []
    this.large = undefined
    this.length = 0
    return large === undefined ? Buffer.concat(chunks) : Buffer.from(large, 0, length)
  }
}

/** Frees a large value's bytes, which must not be used afterwards. */
export const release = ({ buffer }: Buffer): void => {
  if (buffer instanceof ArrayBuffer && ownMemory.has(buffer)) buffer.resize(0)
}
