import { ChildProcess } from "node:child_process"
import { expect, it, onTestFinished, vi } from "vitest"
import { spawnWorker } from "../src/internal/spawnWorker.ts"

it("sends no signal when it is interrupted and its program could not start", async () => {
  const kill = vi.spyOn(ChildProcess.prototype, "kill").mockReturnValue(true)
  onTestFinished(() => kill.mockRestore())
  const worker = { command: ["no-such-program"], cwd: ".", env: {}, stdin: "", signal: AbortSignal.abort() } as const
  await expect(spawnWorker(worker)).rejects.toMatchObject({ code: "ENOENT" })
  expect(kill).not.toHaveBeenCalled()
})
