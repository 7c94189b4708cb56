import type { Argv } from 'yargs'
import { blocksAt, overviewOf } from '../../analysis/blocks/answers.ts'
import { answerText, overviewText } from '../../analysis/blocks/blocks-text.ts'
import { parsePosition, BlockQuery } from '../../analysis/blocks/question.ts'
import { Worlds } from '../../analysis/blocks/worlds.ts'
import { ByteSpool } from '../../input/files/byte-spool.ts'
import { writeJsonList } from '../../output/json/json-list.ts'
import { withCaptureOperand } from '../capture-operand.ts'
import { CLIENT_STATE_FLAGS, CLIENT_STATE_FORMATS, reportClientState } from '../client-state.ts'
import { chosenFormat, repeatable } from '../flags.ts'
import type { Terminal } from '../terminal.ts'

export function addBlocksCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'blocks [capture]',
    'The chunks that each client held, or the block at a position',
    (yargs) =>
      withCaptureOperand(yargs)
        .options({
          at: repeatable({ describe: 'A block position, X,Y,Z. It can be repeated' }),
          ...CLIENT_STATE_FLAGS,
        })
        .example('$0 blocks join.pcap', 'A map of the chunks, and a count of their blocks')
        .example('$0 blocks join.pcap --at -3,64,12 -c 200', 'The block there after frame 200'),
    async (flags) => {
      const format = chosenFormat(flags, CLIENT_STATE_FORMATS)
      const question = new BlockQuery((flags.at ?? []).map(parsePosition))
      const spool = new ByteSpool()
      const worlds = new Worlds(question, spool)
      await reportClientState(flags, terminal, { subject: 'world', contents: 'blocks' }, worlds, (held) => {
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
      }).finally(() => spool.close())
    },
  )
}

/** Joins `--at` to its value, since yargs takes `-3,64,12` for flags. */
export function joinPositions(args: readonly string[]): string[] {
  const isJoined = (at: number): boolean => args[at] === '--at' && /^-\d/.test(args[at + 1] ?? '')
  return args.flatMap((arg, at) => (isJoined(at) ? `--at=${args[at + 1]}` : isJoined(at - 1) ? [] : arg))
}
