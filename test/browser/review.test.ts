// A worker at work, and a review of what it did.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { expect, it } from "vitest"
import { family, output, read, repository, write } from "../../packages/git-layer/test/support.ts"
import { barriersIn, commandIn, expectText, expectTexts, open, paste, serve, visit } from "./support.ts"

const diffOf = async (name: string, { home, repo }: { home: string; repo: string }) => {
  const page = await open((await serve(home, "--repo", repo)).url, {
    permissions: ["clipboard-read", "clipboard-write"],
  })
  await visit(page, `#/agent/${name}?tab=diff`)
  return page
}

it("a real run is shown running, with its output as it comes, and then failed", async () => {
  const { home, repo, env } = repository()
  const page = await open((await serve(home, "--repo", repo)).url)
  await visit(page, "#/agents")
  const waitFor = (file: string) => `until [ -e ${join(home, file)} ]; do sleep 0.1; done`
  const script = String.raw`printf '1%%\r\033[1mCounting <b>\033[0m\n'; ${waitFor("more")}; echo Twelve; ${waitFor("end")}; echo No lids >&2; exit 1`
  const args = ["run", "--new", "Count", "--name", "count", "--", "sh", "-c", script]
  const ended = once(
    spawn(process.execPath, [process.env.FORKLEAF_BIN!, ...args], { cwd: repo, env, stdio: "ignore" }),
    "exit",
  )
  try {
    await expectTexts(page.locator(".state")).toEqual(["running"])
    await page.getByRole("link", { name: "count" }).click()
    await expectTexts(page.locator(".log")).toEqual(["Counting <b>\n"])
    write(home, { more: "" })
    await expectTexts(page.locator(".log")).toEqual(["Counting <b>\nTwelve\n"])
  } finally {
    write(home, { more: "", end: "" })
    await ended
  }
  await expectText(page).toMatch(/failed[^]*exit code 1\. No lids[^]*Twelve\nNo lids/)
  expect(await barriersIn(page)).toEqual([])
  await page.goBack()
  await expectText(page).toMatch(/count\s+failed[^]*exit code 1\. No lids/)
})

it("a review stays on its commit, and offers the newer one", async () => {
  const box = await family()
  const { agents, root, git, gitIn } = box
  await agents.append("root", {
    ...output({ type: "text", text: "Done" }),
    usage: { input_tokens: 1200, output_tokens: 34 },
  })
  await agents.edit(root, { "seen.txt": "seen\n" })
  const page = await diffOf("root", box)
  await expectText(page).toMatch(/1,234 tokens[^]*1 file to main/)
  const command = await commandIn(page, "Transfer")
  expect(command).toContain(`--at ${git("rev-parse", root.branch)} --into main`)

  write(root.worktree, { "later.txt": "later\n" })
  gitIn(root.worktree, "add", "later.txt")
  gitIn(root.worktree, "commit", "-qm", "Later")
  const newest = page.getByRole("button", { name: "Review the newest commit" })
  await newest.waitFor()
  expect([await commandIn(page, "Transfer"), await page.locator(".file .path").allInnerTexts()]).toEqual([
    command,
    ["seen.txt"],
  ])
  await newest.click()
  await expectTexts(page.locator(".file .path")).toEqual(["later.txt", "seen.txt"])
  expect(await commandIn(page, "Transfer")).toContain(git("rev-parse", root.branch))

  gitIn(root.worktree, "commit", "-q", "--amend", "-m", "Rewritten")
  await expectText(page).toContain("Review its work again")
  await newest.click()
  await expectText(page).toContain("2 files to main")
})

it("Copy, straight from the field of the target, gives the command that is then shown", async () => {
  const box = await family()
  box.git("branch", "release")
  await box.agents.edit(box.root, { "b.txt": "b\n" })
  const page = await diffOf("root", box)
  await expectText(page).toContain("to main")
  await page.getByLabel("Into").fill("release")
  await page.getByRole("button", { name: "Copy" }).click()
  await page.getByRole("button", { name: "Copied" }).waitFor()
  const copied = await page.evaluate(() => navigator.clipboard.readText())
  expect([copied, copied.includes("--into release")]).toEqual([await commandIn(page, "Transfer"), true])
})

it.each(["at once", "after another review"])("the advice on a conflict ends in a transfer, %s", async (how) => {
  const box = await family({ "a.txt": "one\n" })
  const child = await box.agents.fork("root", { goal: "Count", name: "count" })
  await box.agents.edit(child, { "a.txt": "child\n" })
  await box.agents.edit(box.root, { "a.txt": "root\n" })
  const page = await diffOf("count", box)
  const newest = page.getByRole("button", { name: "Review the newest commit" })
  paste(await commandIn(page, "Update"), box)
  await newest.click()
  await expectTexts(page.locator(".steps .label")).toEqual(["Commit", "Land"])
  write(child.worktree, { "a.txt": "both\n" })
  paste(await commandIn(page, "Commit"), box)
  if (how !== "at once") await newest.click()
  paste(await commandIn(page, how === "at once" ? "Land" : "Transfer"), box)
  expect(read(box.root.worktree, "a.txt")).toBe("both\n")
})

it("a conflict that no markers show can be taken as settled", async () => {
  const box = await family({ logo: "\0old" })
  const child = await box.agents.fork("root", { goal: "Draw", name: "draw" })
  await box.agents.edit(child, { logo: "\0child" })
  await box.agents.edit(box.root, { logo: "\0root" })
  await box.agents.update("draw")
  paste(await commandIn(await diffOf("draw", box), "As settled"), box)
  expect(read(box.root.worktree, "logo")).toBe("\0child")
})

it("a diff shows a change of line ends, and a rename that changes no line", async () => {
  const box = await family({ "dos.txt": "one\r\ntwo\r\n", "old.txt": "same\n", "unix.txt": "one\n" })
  box.gitIn(box.root.worktree, "mv", "old.txt", "new.txt")
  await box.agents.edit(box.root, { "dos.txt": "one\r\n2\r\n", "unix.txt": "one\r\n" })
  await expectTexts((await diffOf("root", box)).locator(".file")).toEqual([
    expect.not.stringContaining("⟨CR⟩"),
    expect.stringMatching(/renamed from old.txt\s+None of its lines changes/),
    expect.stringMatching(/line ends differ[^]*-one\n[^]*\+one⟨CR⟩/),
  ])
})
