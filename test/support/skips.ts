const needs = ["POSTGRES_BIN", "PGVECTOR_BIN", "PGBOUNCER", "MODEL_CACHE", "DATA"].map((name) => `FORKLEAF_${name}`)

/** Says, after the results, which tests could not run here. */
export const teardown = () => {
  const unset = needs.filter((name) => !process.env[name])
  if (unset.length > 0) console.log(`Tests that need ${unset.join(", ")} were skipped. See CONTRIBUTING.md.`)
}
