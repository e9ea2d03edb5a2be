import { defineConfig } from "vitest/config"
import base from "../../vitest.config.ts"

export default defineConfig({
  ...base,
  test: {
    include: ["test/browser/*.test.ts"],
    globalSetup: ["test/browser/install.ts"],
    // Only guards against hangs: no test measures speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000 } },
  },
})
