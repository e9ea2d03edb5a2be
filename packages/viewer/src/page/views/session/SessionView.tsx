import type { VNode } from "preact"
import { useMemo } from "preact/hooks"
import { marksOf } from "../../../api/finding.ts"
import { hrefTo } from "../../../api/links.ts"
import type { Reading } from "../../../api/memory.ts"
import { api } from "../../lib/client.ts"
import { periodOf, plural } from "../../lib/format.ts"
import { countIn, hrefWith, textIn, type Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { visible } from "../../lib/visible.ts"
import { isWide, useTitle } from "../../lib/window.ts"
import { CopyLine } from "../../parts/CopyLine.tsx"
import { Folded } from "../../parts/Folded.tsx"
import { Answer } from "../../parts/Problem.tsx"
import { Project } from "../../parts/Project.tsx"
import { SessionLink } from "../../parts/SessionList.tsx"
import { marked, type Marks } from "../../text/marks.tsx"
import { Name } from "../../text/Name.tsx"
import { SummaryView } from "../tree/SummaryView.tsx"
import { Dialog, type Session } from "./Dialog.tsx"
import { Footprint } from "./Footprint.tsx"
import { Outline } from "./Outline.tsx"
import { Pager } from "./Pager.tsx"
import { pageOf } from "./pages.ts"
import { Toolbar } from "./Toolbar.tsx"

interface SessionProps {
  readonly visit: Visit
  readonly session: Session
  readonly reading: Reading
}

const useMarks = (visit: Visit): Marks => {
  const find = textIn(visit, "find")
  const texts = find === undefined ? visit.params.getAll("mark") : [find]
  return useMemo(() => marksOf(texts), [JSON.stringify(texts)])
}

/** The agent may be another repository's, and then there is nothing to link to. */
const LinkToAgent = ({ id }: { readonly id: string }): VNode | null =>
  useQuery(api.agents.status, { id }).value === undefined ? null : (
    <span>
      <a href={hrefTo("agent", id)}>The agent, with its calls</a>
    </span>
  )

const Heading = ({ session, reading, marks }: Omit<SessionProps, "visit"> & { readonly marks: Marks }): VNode => {
  const { title, project, source, startedAt, timestamp, turnCount, footprint, parentSessionId } = session
  return (
    <header class="heading">
      <h1 dir="auto">{marked(title || "Untitled", marks)}</h1>
      <p class="facts">
        <span>{periodOf(startedAt ?? timestamp, timestamp)}</span>
        {project !== undefined && (
          <span>
            <a href={hrefTo("", "", { project })} title={visible(project)}>
              <Project name={project} />
            </a>
          </span>
        )}
        {footprint?.branch !== undefined && <bdi>{marked(footprint.branch, marks)}</bdi>}
        {source !== undefined && <Name>{source}</Name>}
        <span>{plural(turnCount, "turn")}</span>
        {source === "agent" && <LinkToAgent id={session.sessionId} />}
      </p>
      {parentSessionId !== undefined && (
        <p class="muted">
          Started from{" "}
          {reading.parentTitle === undefined ? (
            <>
              <Name>{parentSessionId}</Name>, which is not in the memory
            </>
          ) : (
            <a href={hrefTo("session", parentSessionId)}>
              <Name>{reading.parentTitle || "Untitled"}</Name>
            </a>
          )}
        </p>
      )}
    </header>
  )
}

const About = ({ session, reading: { subAgents, commands } }: Omit<SessionProps, "visit">): VNode => (
  <>
    {subAgents.length > 0 && (
      <Folded summary={plural(subAgents.length, "sub-agent")}>
        {() => (
          <ul class="links">
            {subAgents.map((subAgent) => (
              <li key={subAgent.sessionId}>
                <SessionLink session={subAgent} />
              </li>
            ))}
          </ul>
        )}
      </Folded>
    )}
    <Folded summary="Id, and how to forget it">
      {() => (
        <>
          <CopyLine label="Id" command={session.sessionId} />
          {session.footprint?.cwd !== undefined && <CopyLine label="Folder" command={session.footprint.cwd} />}
          {commands.forget !== undefined && <CopyLine label="Forget" command={commands.forget} />}
        </>
      )}
    </Folded>
  </>
)

const SessionPage = ({ visit, session, reading }: SessionProps): VNode => {
  useTitle(session.title || "Untitled")
  const marks = useMarks(visit)
  const { sessionId: id, turns, turnCount, footprint } = session
  const from = turns[0]?.number ?? 1
  const target = countIn(visit, "turn")

  return (
    <>
      <Heading session={session} reading={reading} marks={marks} />
      <div class="columns">
        <aside aria-label="About this session">
          {footprint !== undefined && (
            <Footprint
              footprint={footprint}
              marks={marks}
              isWanted={target === undefined || visit.params.has("find")}
            />
          )}
          <About session={session} reading={reading} />
          <Folded summary="Prompts" isOpen={isWide()}>
            {() => <Outline visit={visit} id={id} from={from} />}
          </Folded>
        </aside>
        <section>
          <h2 class="unseen">Dialog</h2>
          {reading.commands.resume !== undefined && <CopyLine label="Resume" command={reading.commands.resume} />}
          <Toolbar visit={visit} session={session} />
          {target !== undefined && target > turnCount && (
            <p class="problem" role="alert">
              This session has only {plural(turnCount, "turn")}. Go to{" "}
              <a href={hrefWith(visit, { turn: turnCount })}>its last</a>.
            </p>
          )}
          {turns.length > 0 && <Pager visit={visit} from={from} turnCount={turnCount} label="Pages" />}
          <Dialog visit={visit} session={session} marks={marks} />
          {turns.length > 0 && <Pager visit={visit} from={from} turnCount={turnCount} label="Pages, again" />}
        </section>
      </div>
    </>
  )
}

/** `#/session/ID`: a session's dialog and what it did. The id of a summary shows that summary. */
export const SessionView = ({ visit }: { readonly visit: Visit }): VNode => (
  <Answer to={useQuery(api.memory.read, { id: visit.id, ...pageOf(countIn(visit, "turn") ?? 1) })} isView>
    {(reading) =>
      reading.node.kind === "leaf" ? (
        <SessionPage visit={visit} session={reading.node} reading={reading} />
      ) : (
        <SummaryView visit={visit} summary={reading.node} />
      )
    }
  </Answer>
)
