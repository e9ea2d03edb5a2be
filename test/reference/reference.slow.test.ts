// These fail when a generated page is out of date. `npm run docs` runs them, and writes the pages.
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { root } from "../support/sandbox.ts"
import { apiReference } from "./api.ts"
import { commandReference } from "./commands.ts"

it("the API reference is current, and every public export has JSDoc", async () => {
  const { pages, undocumented } = await apiReference()
  for (const [name, page] of pages) await expect(page).toMatchFileSnapshot(join(root, "docs/api", name))
  expect(undocumented).toEqual([])
  expect([...pages.keys()]).toEqual(expect.arrayContaining(readdirSync(join(root, "docs/api"))))
})

it("the command reference is current", async () => {
  await expect(await commandReference()).toMatchFileSnapshot(join(root, "docs/commands.md"))
})
