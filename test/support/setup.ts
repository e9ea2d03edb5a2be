import * as Arbitrary from "effect/Arbitrary"

// Properties are seeded, so a failure repeats. FORKLEAF_SEED tries other inputs.
Arbitrary.configureGlobal({ check: { seed: process.env.FORKLEAF_SEED ?? "forkleaf" } })

// Days and weeks are local, and the tests name them in UTC.
process.env.TZ = "UTC"
