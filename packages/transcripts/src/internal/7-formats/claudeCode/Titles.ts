import { type Fields, textOf } from "../../fields.ts"

const maxWaitingSummaries = 1000

/** The titles that the app gave a session. */
export class Titles {
  private custom: string | undefined
  private generated: string | undefined
  private summary: string | undefined
  /** Most summaries title another session: one counts only if the record that it names is in this file. */
  private readonly summariesByRecord = new Map<unknown, string | undefined>()

  get best(): string | undefined {
    return this.custom ?? this.generated ?? this.summary
  }

  /** `earlier` holds the ids of the records before this one. */
  note(type: string, record: Fields, earlier: { readonly has: (uuid: string) => boolean }): void {
    const named = type === "summary" ? textOf(record.leafUuid) : undefined
    if (type === "custom-title") this.custom = textOf(record.customTitle)
    else if (type === "ai-title") this.generated = textOf(record.aiTitle)
    else if (named === undefined) this.summary = this.summariesByRecord.get(record.uuid) ?? this.summary
    else if (earlier.has(named)) this.summary = textOf(record.summary)
    else if (this.summariesByRecord.size < maxWaitingSummaries)
      this.summariesByRecord.set(named, textOf(record.summary))
  }
}
