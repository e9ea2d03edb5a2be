// What is held in memory of a program's output, however much it prints.

/** A longer answer is not one that anybody will read, and only its end is kept. */
const ANSWER_BYTES = 8_000_000
const END_BYTES = 100_000
const HEAD_BYTES = 8000

export class Output {
  private chunks: Array<Buffer> = []
  private held = 0
  private dropped = 0
  /** The start of both streams, where an app names its session. */
  head = ""

  add(stream: "stdout" | "stderr", bytes: Buffer): void {
    if (this.head.length < HEAD_BYTES) this.head += bytes.toString("utf8", 0, HEAD_BYTES)
    if (stream === "stderr") return
    this.chunks.push(bytes)
    this.held += bytes.length
    while (this.held + this.dropped > ANSWER_BYTES && this.held - (this.chunks[0]?.length ?? 0) > END_BYTES) {
      const size = this.chunks.shift()?.length ?? 0
      this.held -= size
      this.dropped += size
    }
  }

  get answer(): string {
    const text = Buffer.concat(this.chunks).toString().trimEnd()
    return this.dropped === 0 ? text : `[The first ${this.dropped} bytes of this answer were dropped.]\n${text}`
  }
}
