import type { VNode } from "preact"
import type { Weeks } from "../../../api/memory.ts"
import { mondayOf, monthOf, numberOf, plural } from "../../lib/format.ts"
import { hrefWith, textIn, type Visit } from "../../lib/navigation.ts"

// Heights are in pixels, and all that is across is in percent, so the plot fits any width with no measuring.
const TOP = 20
const BASE = 116
const HEIGHT = 138
const MOST_LABELS = 6

const STEPS: Readonly<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1 }

/** The plot is one stop for Tab, and the arrows move within it. */
const moveBetweenWeeks = (event: KeyboardEvent & { currentTarget: SVGSVGElement }): void => {
  const step = STEPS[event.key]
  if (step === undefined || event.altKey) return
  const bars = [...event.currentTarget.querySelectorAll<SVGElement>("a")]
  bars[bars.findIndex((bar) => bar === event.target) + step]?.focus()
  event.preventDefault()
}

/** Some of the Mondays that are the first of their months, each with its label. */
const labelsOf = (mondays: ReadonlyArray<string>): ReadonlyArray<{ readonly week: string; readonly text: string }> => {
  const firsts = mondays.slice(0, -Math.ceil(mondays.length / 12)).filter((week) => Number(week.slice(8)) <= 7)
  const every = Math.ceil(firsts.length / MOST_LABELS)
  const shown = firsts.filter((_, index) => index % every === 0)
  return shown.map((week, index) => {
    const year = week.slice(0, 4)
    return { week, text: shown[index - 1]?.startsWith(year) ? monthOf(week) : `${monthOf(week)} ${year}` }
  })
}

interface PlotProps {
  readonly visit: Visit
  readonly mondays: ReadonlyArray<string>
  readonly weeks: Weeks
}

/** Sessions by week. A bar is a link that picks its week, or drops it again. */
export const Plot = ({ visit, mondays, weeks }: PlotProps): VNode => {
  const chosen = textIn(visit, "week")
  const bars = weeks.filter(({ week }) => mondays.includes(week))
  const most = Math.max(1, ...bars.map(({ sessions }) => sessions))
  const tabStop = bars.find(({ week }) => week === chosen) ?? bars.at(-1)
  const across = (weeks: number): string => `${(100 * weeks) / mondays.length}%`

  return (
    <svg class="plot" height={HEIGHT} role="group" aria-label="Sessions by week" onKeyDown={moveBetweenWeeks}>
      <g aria-hidden="true">
        <text y={TOP - 7}>{numberOf(most)} a week</text>
        <line class="ceiling" x2="100%" y1={TOP} y2={TOP} />
        <line x2="100%" y1={BASE + 0.5} y2={BASE + 0.5} />
        {labelsOf(mondays).map(({ week, text }) => (
          <text x={across(mondays.indexOf(week) + 0.12)} y={HEIGHT - 4}>
            {text}
          </text>
        ))}
      </g>
      {bars.map((bar) => {
        const { week, sessions } = bar
        const place = mondays.indexOf(week)
        const height = Math.max(2, ((BASE - TOP) * sessions) / most)
        const label = `Week of ${mondayOf(week)}: ${plural(sessions, "session")}`
        return (
          <a
            key={week}
            href={hrefWith(visit, { week: week === chosen ? undefined : week, limit: undefined })}
            aria-label={label}
            aria-current={week === chosen ? "true" : undefined}
            // In SVG an attribute's letter case counts.
            {...{ tabindex: bar === tabStop ? 0 : -1 }}
          >
            <title>{label}</title>
            <rect class="reach" x={across(place)} width={across(1)} y={TOP} height={BASE - TOP} />
            <rect class="bar" x={across(place + 0.12)} width={across(0.76)} y={BASE - height} height={height} rx={2} />
          </a>
        )
      })}
    </svg>
  )
}
