import type { Argv } from 'yargs'
import { blocksAt, overviewOf } from '../../analysis/blocks/answers.ts'
import { answerText, overviewText } from '../../analysis/blocks/blocks-text.ts'
import { parsePosition, BlockQuery } from '../../analysis/blocks/question.ts'
import { Worlds } from '../../analysis/blocks/worlds.ts'
import type { LayerRecord } from '../../model/record.ts'
import { writeJsonList } from '../../output/json/json-list.ts'
import { adviceFor } from '../../protocols/registry.ts'
import { count } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { capturePaths, openInterruptible, withCaptureOperand } from '../capture-operand.ts'
import { CAPTURE_FLAGS, chosenFormat, COLOR_FLAG, formatFlags, readingOptions, repeatable, single } from '../flags.ts'
import { incompleteReason, GAME_ONLY, run } from '../../api/run.ts'
import { EXIT, type Terminal } from '../terminal.ts'

const FORMATS = ['text', 'json', 'ndjson'] as const

export function addBlocksCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'blocks [capture]',
    'The chunks that each client held, or the block at a position',
    (yargs) =>
      withCaptureOperand(yargs)
        .options({
          at: repeatable({ describe: 'A block position, X,Y,Z. It can be repeated' }),
          connection: single({ describe: 'Only the connection of this number' }),
          ...formatFlags(FORMATS),
          ...COLOR_FLAG,
          ...CAPTURE_FLAGS,
        })
        .example('$0 blocks join.pcap', 'A map of the chunks, and a count of their blocks')
        .example('$0 blocks join.pcap --at -3,64,12 -c 200', 'The block there after frame 200'),
    async (flags) => {
      const paths = capturePaths(flags)
      const format = chosenFormat(flags, FORMATS)
      const question = new BlockQuery((flags.at ?? []).map(parsePosition))
      const only = connectionNumber(flags.connection)
      const worlds = new Worlds(question)
      const listener = (record: LayerRecord): void => {
        if (only === null || record.side?.connection.number === only) worlds.see(record)
      }
      const outcome = await run(
        openInterruptible(paths, terminal),
        readingOptions(flags),
        terminal.runHooks,
        listener,
        GAME_ONLY,
      )
      if (outcome.trouble !== null && outcome.frames === 0) throw outcome.trouble

      const held = [...worlds.byConnection.values()].sort((a, b) => a.connection - b.connection)
      const unread = worlds.unread > 0 ? `${count(worlds.unread, 'packet')} about the world could not be read` : null
      const doubt = incompleteReason(outcome) ?? unread
      const none =
        held.length === 0 ? `${outcome.name} holds no world${only === null ? '' : ` on connection ${only}`}` : null
      const reason = doubt === null ? none : `the client may have held other blocks: ${doubt}`
      const trouble = outcome.trouble ?? (reason === null ? null : new Trouble(reason))
      if (trouble !== null) terminal.exitCode = EXIT.trouble

      const palette = terminal.palette(flags.color)
      if (question.isOverview) {
        const overviews = held.map(overviewOf)
        if (format !== 'text') writeJsonList(terminal.out, format === 'json', overviews)
        else terminal.out.text(overviews.map((overview) => overviewText(palette, overview)).join('\n'))
      } else {
        const answers = held.flatMap((world) => question.positions.flatMap((position) => blocksAt(world, position)))
        if (format !== 'text') writeJsonList(terminal.out, format === 'json', answers)
        else for (const answer of answers) terminal.out.text(answerText(palette, answer))
      }
      if (outcome.trouble === null) for (const line of adviceFor(outcome.problems)) terminal.say(line)
      if (trouble !== null) throw trouble
    },
  )
}

/** Joins `--at` to its value, since yargs takes `-3,64,12` for flags. */
export function joinPositions(args: readonly string[]): string[] {
  const isJoined = (at: number): boolean => args[at] === '--at' && /^-\d/.test(args[at + 1] ?? '')
  return args.flatMap((arg, at) => (isJoined(at) ? `--at=${args[at + 1]}` : isJoined(at - 1) ? [] : arg))
}

function connectionNumber(text: string | undefined): number | null {
  if (text === undefined) return null
  if (!/^[1-9]\d*$/.test(text)) throw new Trouble(`--connection takes a number from 1; not "${text}"`)
  return Number(text)
}
