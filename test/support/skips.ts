/** Says, after the results, which tests could not run here and how to run them. */
export const teardown = () => {
  if (!process.env.FORKLEAF_POSTGRES_BIN) {
    console.log("The PostgreSQL tests were skipped. To run them: FORKLEAF_POSTGRES_BIN=$(pg_config --bindir) npm test")
  }
  if (!process.env.FORKLEAF_PGVECTOR_BIN || !process.env.FORKLEAF_MODEL_CACHE) {
    console.log("Tests on pgvector or a real embedding model were skipped. To run them, see docs/meaning.md")
  }
  if (!process.env.FORKLEAF_PGVECTOR_BIN || !process.env.FORKLEAF_PGBOUNCER) {
    console.log("The tests behind a pooler were skipped. To run them, see docs/postgres.md")
  }
  if (!process.env.FORKLEAF_DATA) {
    console.log("The tests on public transcripts were skipped. To run them, set FORKLEAF_DATA: see docs/benchmarks.md")
  }
}
