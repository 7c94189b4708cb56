import { existsSync } from 'node:fs'
import { inspect } from 'node:util'
import { distance } from 'fastest-levenshtein'
import yargs from 'yargs'
import packageJson from '../../package.json' with { type: 'json' }
import { suggestion } from '../support/text.ts'
import { Trouble } from '../support/trouble.ts'
import { versionRange } from '../protocols/game/version/game-version.ts'
import { addCheckCommand } from './commands/check.ts'
import { addCompletionCommand } from './commands/completion.ts'
import { addDecodeCommand } from './commands/decode.ts'
import { addDiffCommand } from './commands/diff.ts'
import { addExplainCommand } from './commands/explain.ts'
import { addFieldsCommand } from './commands/fields.ts'
import { addInventoryCommand } from './commands/inventory.ts'
import { addLayoutCommand } from './commands/layout.ts'
import { addListCommand } from './commands/list.ts'
import { addRecordCommand } from './commands/record.ts'
import { addReplayCommand } from './commands/replay.ts'
import { addSignOutCommand } from './commands/sign-out.ts'
import { addStatsCommand } from './commands/stats.ts'
import { addViewCommand } from './commands/view.ts'
import type { Host } from './host.ts'
import { EXIT, Terminal } from './terminal.ts'
import { acceptTsharkHabits } from './tshark-habits.ts'
import { addBlocksCommand, joinPositions } from './commands/blocks.ts'
import { addExtractCommand } from './commands/extract.ts'

const COMMANDS = {
  view: addViewCommand,
  record: addRecordCommand,
  replay: addReplayCommand,
  diff: addDiffCommand,
  stats: addStatsCommand,
  check: addCheckCommand,
  explain: addExplainCommand,
  blocks: addBlocksCommand,
  inventory: addInventoryCommand,
  extract: addExtractCommand,
  decode: addDecodeCommand,
  layout: addLayoutCommand,
  fields: addFieldsCommand,
  'sign-out': addSignOutCommand,
}
/** What follows `--` is another program's command line. */
const RUN_A_COMMAND: readonly string[] = ['record', 'replay']
const MOST_TYPOS = 2
const WIDEST_HELP = 110

interface YargsInternals {
  getInternalMethods(): { getUsageInstance(): { cacheHelpMessage(): void } }
}

/** Runs the command line, and returns the exit code. */
export async function main(args: readonly string[], host: Host): Promise<number> {
  const terminal = new Terminal(host)
  const own = RUN_A_COMMAND.includes(args[0]) && args.includes('--') ? args.slice(0, args.indexOf('--')) : args
  try {
    if (own.includes('--version') || own.includes('-v')) {
      terminal.out.text(`bedshark ${packageJson.version}, for Minecraft Bedrock ${versionRange()}\n`)
    } else {
      await parse([...acceptTsharkHabits(joinPositions(withHelpFlag(own))), ...args.slice(own.length)], terminal)
    }
  } catch (error) {
    terminal.exitCode = EXIT.trouble
    if (error instanceof Trouble) terminal.say(error.message, error.lines)
    // Left uncaught, a bug would exit with 1, which means that a difference was found.
    else host.stderr.write(`bedshark has a bug. Please report this: ${inspect(error)}\n`)
  }
  terminal.out.flush()
  return terminal.exitCode
}

/** No arguments, `help` and `help COMMAND` all ask for help. */
function withHelpFlag(args: readonly string[]): readonly string[] {
  if (args.length > 0 && args[0] !== 'help') return args
  const [, topic] = args
  if (topic === undefined || ['help', 'list', 'completion'].includes(topic) || topic.startsWith('-')) return ['--help']
  if (!Object.hasOwn(COMMANDS, topic)) throw new Trouble(`there is no command ${topic}${commandHint(topic)}`)
  return [topic, '--help']
}

/** A first word that is not a command is taken for a capture, so a mistyped command would be called a missing file. */
function refuseMistypedCommand(word: string): void {
  if (!/^[a-z][a-z-]*$/i.test(word) || word === 'completion' || word === 'record-list' || existsSync(word)) return
  throw new Trouble(`there is no command ${word}, and no file of that name${commandHint(word)}`)
}

function commandHint(word: string): string {
  const near = Object.keys(COMMANDS).filter((name) => distance(word.toLowerCase(), name) <= MOST_TYPOS)
  return suggestion(word, near) || '; bedshark --help lists the commands'
}

async function parse(args: string[], terminal: Terminal): Promise<void> {
  const [first = ''] = args
  const isCommand = Object.hasOwn(COMMANDS, first)
  if (!isCommand) refuseMistypedCommand(first)
  const cli = yargs()
    .scriptName('bedshark')
    .usage('bedshark: a dissector for Minecraft Bedrock traffic')
    .parserConfiguration({
      'greedy-arrays': false,
      'dot-notation': false,
      'parse-positional-numbers': false,
      'populate--': RUN_A_COMMAND.includes(first),
    })
    .detectLocale(false)
    .version(false)
    .option('version', { alias: 'v', type: 'boolean', describe: 'Show the version, and the game versions it reads' })
    .alias('help', 'h')
    .epilogue('Exit codes: 0 done, 1 diff, check or replay found something, 2 trouble.')
    .strict()
    .exitProcess(false)
    .fail((message, error) => {
      if (error !== undefined && error !== null && error.name !== 'YError') throw error
      throw new Trouble(`${message.replace(/\s+/g, ' ')}; see bedshark ${isCommand ? `${first} ` : ''}--help`)
    })
  // @types/yargs lacks this method.
  ;(cli as unknown as { usageConfiguration(options: object): void }).usageConfiguration({ 'hide-types': true })
  cli.wrap(Math.min(WIDEST_HELP, cli.terminalWidth() || WIDEST_HELP))
  // yargs lays out a command's help whenever it runs the command. That takes 30 ms, and nothing here uses the result.
  ;(cli as unknown as YargsInternals).getInternalMethods().getUsageInstance().cacheHelpMessage = (): void => {}
  for (const add of [addListCommand, ...Object.values(COMMANDS)]) add(cli, terminal)
  addCompletionCommand(cli, args)
  // Given a callback, yargs hands over its help and completions instead of printing them.
  await cli.parseAsync(args, {}, (_error, _flags, output) => {
    if (output !== '') terminal.out.text(`${output}\n`)
  })
}
