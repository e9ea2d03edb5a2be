import { availableParallelism } from "node:os"
import { fileURLToPath } from "node:url"
import { defineConfig } from "vitest/config"

const packages = fileURLToPath(new URL("packages", import.meta.url))

export default defineConfig({
  resolve: {
    alias: [
      {
        find: /^#(core|git-layer|archivist|transcripts|ingest|memory-tree)\/(.+)$/,
        replacement: `${packages}/$1/src/$2.ts`,
      },
      { find: /^forkleaf\/([\w-]+)\/([\w-]+)$/, replacement: `${packages}/$1/src/$2.ts` },
      { find: /^forkleaf\/([\w-]+)$/, replacement: `${packages}/$1/src/index.ts` },
    ],
  },
  test: {
    include: ["packages/*/test/**/*.test.ts", "test/{e2e,reference}/**/*.test.ts"],
    globalSetup: ["test/support/skips.ts"],
    setupFiles: ["test/support/setup.ts"],
    tags: [{ name: "slow", description: "Left out of npm test, and run by npm run test:slow" }],
    // A worker loads Effect once, and not for each file. So what a test replaces must be put back.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    // The default leaves a core free, which on a machine with two doubles the time.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    // Only a guard against hangs: no test measures speed.
    testTimeout: process.env.FORKLEAF_RUNS ? 3_600_000 : 300_000,
    hookTimeout: 300_000,
  },
})
