import type { Argv } from 'yargs'
import { rankingText } from '../../analysis/stats/ranking-text.ts'
import { Ranking } from '../../analysis/stats/ranking.ts'
import { reportText } from '../../analysis/stats/report-text.ts'
import { Statistics } from '../../analysis/stats/statistics.ts'
import { createVocabulary, filterFrom } from '../../api/filter.ts'
import { run } from '../../api/run.ts'
import { safeJson } from '../../output/escape.ts'
import { PROBLEM_KINDS } from '../../protocols/registry.ts'
import { capturePaths, openInterruptible, withCaptureOperand } from '../capture-operand.ts'
import { FILTER_FLAG, CAPTURE_FLAGS, chosenFormat, COLOR_FLAG, formatFlags, readingOptions, single } from '../flags.ts'
import { caveatsOf } from '../hidden-matches.ts'
import { EXIT, type Terminal } from '../terminal.ts'

const FORMATS = ['text', 'json', 'ndjson'] as const
const BY_FLAG = {
  by: single({ describe: 'Rank packets and bytes by a name that filters know: entity, player, a field' }),
} as const

export function addStatsCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'stats [capture]',
    'Connections and their health, stalls, packets by count and bytes, traffic over time',
    (yargs) =>
      withCaptureOperand(yargs)
        .options({ ...formatFlags(FORMATS), ...BY_FLAG, ...FILTER_FLAG, ...COLOR_FLAG, ...CAPTURE_FLAGS })
        .example('$0 stats lossy.pcap', 'Loss, round trips, and how each connection ended')
        .example('$0 stats join.pcap --by entity', 'The entities that the server sends most about')
        .example("$0 stats join.pcap -Y '!noise'", 'Leave out movement and chunks')
        .example('$0 stats join.pcap --json | jq .packets', 'Every packet type'),
    async (flags) => {
      const paths = capturePaths(flags)
      const format = chosenFormat(flags, FORMATS)
      const options = readingOptions(flags)
      const filter = filterFrom(flags.filter, options)
      const ranking = flags.by === undefined ? null : new Ranking(flags.by, createVocabulary(options))
      for (const caveat of new Set([...(filter?.caveats ?? []), ...(ranking?.caveats ?? [])])) terminal.say(caveat)
      const statistics = new Statistics((record) => {
        const matches =
          filter === null || ((record.type.layer !== 'udp' || filter.namesDatagrams) && filter.matches(record))
        if (matches) ranking?.add(record)
        return matches
      }, PROBLEM_KINDS)
      const input = openInterruptible(paths, terminal)
      const { frames, problems, trouble } = await run(input, options, terminal.runHooks, (record) =>
        statistics.record(record),
      )
      if (trouble !== null && frames === 0) throw trouble
      if (trouble !== null) terminal.exitCode = EXIT.trouble

      const report = statistics.report(frames, problems)
      const by = ranking?.report()
      const palette = terminal.palette(flags.color)
      if (format !== 'text') terminal.out.text(`${safeJson({ ...report, by })}\n`)
      else terminal.report(by ? rankingText(palette, by) : reportText(palette, report, filter !== null))
      if (trouble !== null) throw trouble
      for (const line of caveatsOf(problems, filter, undefined)) terminal.say(line)
      if (report.datagrams === 0 && report.connections.length === 0) {
        terminal.say(filter === null ? 'no RakNet or NetherNet traffic was found' : 'nothing matches the filter')
      } else if (by?.values.length === 0) {
        terminal.say(`no record ${filter === null ? '' : 'that matches the filter '}has a value for ${by.name}`)
      }
    },
  )
}
