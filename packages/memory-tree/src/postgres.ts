import type * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import type { TreeLeafSink } from "forkleaf/archivist"
import type { StoreError } from "./errors.ts"
import { openPostgres } from "./internal/sql/postgres.ts"
import { layerOver, type MemoryTree, type MemoryTreeOptions } from "./MemoryTree.ts"

/**
 * One memory for many hosts, on PostgreSQL 15 or later. The database must exist; the tables are made on first use.
 * `url` may also be a keyword string. Either is read as libpq reads it, with the PG* variables.
 */
export const layerPostgres = (
  options: MemoryTreeOptions & { readonly url: string | Redacted.Redacted },
): Layer.Layer<MemoryTree | TreeLeafSink, StoreError> =>
  layerOver(openPostgres(Redacted.isRedacted(options.url) ? options.url : Redacted.make(options.url)), options)
