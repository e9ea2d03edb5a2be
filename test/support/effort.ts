/** Options for a test that `npm test` leaves to `npm run test:slow`. A whole file is named `*.slow.test.ts` instead. */
export const slow = { tags: ["slow"] }

/** How often a costly property runs: `usual` times, or FORKLEAF_RUNS times if that is more, as it is in CI. */
export const atLeast = (usual: number) => Math.max(usual, Number(process.env.FORKLEAF_RUNS ?? 0))
