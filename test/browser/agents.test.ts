import { execFileSync } from "node:child_process"
import { expect, it } from "vitest"
import { answers, calls, family, output, read, repository, say, write } from "../../packages/git-layer/test/support.ts"
import { expectText, expectTexts, open, serve, visit } from "./support.ts"

it("the lineage changes as the agents work", async () => {
  const { home, repo } = repository()
  const empty = await open((await serve(home, "--repo", repo)).url)
  await empty.getByRole("link", { name: "Agents" }).click()
  await expectText(empty).toMatch(/No agents yet[^]*forkleaf start/)

  const box = await family()
  const page = await open((await serve(box.home, "--repo", box.repo)).url)
  await visit(page, "#/agents")
  await expectText(page).toMatch(/root\s+waiting/)
  const child = await box.agents.fork("root", { goal: "Cache the tax table", name: "cache" })
  const below = page.locator(".lineage li li")
  await expectTexts(below).toEqual([expect.stringMatching(/cache\s+new[^]*Cache the tax table/)])
  await box.agents.append("cache", calls("c"))
  await expectTexts(below).toEqual([expect.stringContaining("pending")])
  write(child.worktree, { "tax.ts": "" })
  await expectTexts(below).toEqual([expect.stringContaining("1 uncommitted")])

  await box.agents.remove("cache", { force: true })
  await expectTexts(below).toEqual([])
  await page.getByLabel("Show retired agents").check()
  await page.reload()
  await page.getByRole("link", { name: "cache" }).click()
  await expectText(page).toMatch(/retired[^]*Calls run/)
})

it("an agent shows what it sees, what the fork kept from it, and its whole history", async () => {
  const { agents, home, repo } = await family()
  await agents.fork("root", { goal: "Cache the **tax** table", name: "cache", pins: { "style.md": "Be brief." } })
  for (const entry of [say("An early order"), calls("c"), answers("c"), output({ type: "text", text: "All done" })])
    await agents.append("cache", entry)
  await agents.compact("cache", { summary: "It was told to begin.", keep: 1 })
  await agents.fork("root", { goal: "Sum up", name: "keeper", role: "compactor" })

  const page = await open((await serve(home, "cache", "--repo", repo)).url)
  await expectText(page).toMatch(/Cache the tax table[^]*Pin style.md[^]*It was told to begin[^]*All done/)
  await expectText(page).not.toMatch(/for the root|An early order/)
  await page.getByRole("link", { name: "The fork kept its parent's 1 entry from it" }).click()
  await expectText(page).toContain("for the root")
  await page.getByRole("link", { name: "History" }).click()
  await page.reload()
  await expectText(page).toMatch(/An early order[^]*Calls run[^]*All done/)
  await agents.append("cache", say("One more thing"))
  await expectText(page).toContain("One more thing")
  await page.goBack()
  await expectText(page).toContain("for the root")

  await visit(page, "#/agent/keeper")
  await expectText(page).toMatch(/for the root\s+All above this line came from its parent/)
  await page.getByRole("link", { name: "Kept from it" }).click()
  await expectText(page).toContain("The fork kept nothing from it")
  await visit(page, "#/agent/nobody")
  await expectText(page).toMatch(/Not found[^]*List the agents/)
})

it("a diff folds a lockfile, shows conflicts, and gives a command that brings what was seen", async () => {
  const { agents, home, repo, root, env } = await family({ "a.txt": "one\ntwo\n" })
  const child = await agents.fork("root", { goal: "Count", name: "count" })
  const page = await open((await serve(home, "--repo", repo)).url)
  await visit(page, "#/agent/count?tab=diff")
  await expectText(page).toContain("A transfer would bring nothing new to its parent")

  const lock = Array.from({ length: 5000 }, (_, index) => `package ${index}\n`).join("")
  await agents.edit(child, { "a.txt": "one\nthree\n", "big.lock": lock })
  await expectTexts(page.locator(".line")).toEqual(["1\n1\n one", "2\n-two", "2\n+three"])
  await page.getByText("big.lock").click()
  await page.getByRole("button", { name: "Show more (4,000 lines left)" }).click()
  await expectText(page).toContain("+package 1999")

  await page.getByLabel("Into").fill("mian")
  await page.keyboard.press("Enter")
  await expectText(page).toContain('"mian" names no branch')
  await page.getByLabel("Into").fill("main")
  await page.keyboard.press("Enter")
  await expectText(page).toContain("would bring 2 files to main")
  const command = await page.getByRole("group", { name: "Transfer" }).locator("code").innerText()
  await agents.edit(child, { "a.txt": "one\nunseen\n" })
  execFileSync("sh", ["-c", `forkleaf() { node "$0" "$@"; }; ${command}`, process.env.FORKLEAF_BIN!], {
    cwd: home,
    env,
  })
  expect(read(repo, "a.txt")).toBe("one\nthree\n")

  await agents.edit(root, { "a.txt": "one\nfour\n" })
  await visit(page, "#/agent/count?tab=diff")
  await expectText(page).toMatch(/Conflicts would stop it[^]*forkleaf update[^]*a.txt\s+conflict[^]*<<<<<<</)
})

it("a diff shows a rename as one, and gives both answers for work that was taken out", async () => {
  const { agents, home, repo, root, env, git, gitIn, tree } = await family({ "old.txt": "1\n2\n3\n4\n5\n6\n" })
  await agents.edit(root, { "cache.js": "cache\n" })
  await agents.transfer("root", { into: "main" })
  git("revert", "--no-edit", "HEAD")
  gitIn(root.worktree, "mv", "old.txt", "new.txt")
  await agents.edit(root, { "new.txt": "1\n2\n3\n4\n5\nsix\n" })
  const page = await open((await serve(home, "--repo", repo)).url)
  await visit(page, "#/agent/root?tab=diff")
  await expectText(page).toMatch(/Someone took this work out[^]*cache.js[^]*renamed from old.txt[^]*\+six/)
  const command = await page.getByRole("group", { name: "Only new" }).locator("code").innerText()
  execFileSync("sh", ["-c", `forkleaf() { node "$0" "$@"; }; ${command}`, process.env.FORKLEAF_BIN!], {
    cwd: home,
    env,
  })
  expect(tree("main")).toEqual(["new.txt"])
})
