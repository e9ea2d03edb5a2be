import type * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import type { TreeLeafSink } from "forkleaf/archivist"
import type { StoreError } from "./domain/errors.ts"
import { decodeLayerOptions, layerOptions } from "./internal/input.ts"
import { openPostgres } from "./internal/postgres/openPostgres.ts"
import { layerOver, type MemoryTree, type MemoryTreeOptions } from "./MemoryTree.ts"

const Options = Schema.Struct({ ...layerOptions, url: Schema.Union([Schema.String, Schema.Redacted(Schema.String)]) })

/**
 * One memory for many hosts, on PostgreSQL 15 or later. The database must exist; the tables are made on first use.
 * `url` may also be a keyword string. Either is read as libpq reads it, with the PG* variables.
 */
export const layerPostgres = (
  options: MemoryTreeOptions & { readonly url: string | Redacted.Redacted },
): Layer.Layer<MemoryTree | TreeLeafSink, StoreError> =>
  layerOver(decodeLayerOptions("layerPostgres", Options, options), ({ url }) =>
    openPostgres(Redacted.isRedacted(url) ? url : Redacted.make(url)),
  )
