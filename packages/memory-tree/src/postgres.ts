import type * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import type { TreeLeafSink } from "forkleaf/archivist"
import { Options } from "#core/input/decode"
import { decodeArguments, type StoreError } from "./domain/errors.ts"
import { openPostgres } from "./internal/postgres/openPostgres.ts"
import { layerOptions, layerOver, type MemoryTree, type MemoryTreeOptions } from "./MemoryTree.ts"

const PostgresOptions = Options({ ...layerOptions, url: Schema.Union([Schema.String, Schema.Redacted(Schema.String)]) })

/**
 * One memory for many hosts, on PostgreSQL 15 or later. The database must exist; the tables are made on first use.
 * `url` may also be a keyword string. Either is read as libpq reads it, with the PG* variables.
 */
export const layerPostgres = (
  options: MemoryTreeOptions & { readonly url: string | Redacted.Redacted },
): Layer.Layer<MemoryTree | TreeLeafSink, StoreError> =>
  layerOver(decodeArguments("layerPostgres", PostgresOptions, options), ({ url }) =>
    openPostgres(Redacted.isRedacted(url) ? url : Redacted.make(url)),
  )
