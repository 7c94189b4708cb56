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
import { addListCommand } from './commands/list.ts'
import { addRecordCommand } from './commands/record.ts'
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
  diff: addDiffCommand,
  stats: addStatsCommand,
  check: addCheckCommand,
  explain: addExplainCommand,
  blocks: addBlocksCommand,
  extract: addExtractCommand,
  decode: addDecodeCommand,
  fields: addFieldsCommand,
}
const MOST_TYPOS = 2
const WIDEST_HELP = 110

/** Runs the command line, and returns the exit code. */
export async function main(args: readonly string[], host: Host): Promise<number> {
  const terminal = new Terminal(host)
  // What follows `--` is another program's command line.
  const own = args[0] === 'record' && args.includes('--') ? args.slice(0, args.indexOf('--')) : args
  try {
    if (own.includes('--version') || own.includes('-v')) {
      terminal.out.text(`bedshark ${packageJson.version}, for Minecraft Bedrock ${versionRange()}\n`)
    } else {
      await parse([...acceptTsharkHabits(joinPositions(own)), ...args.slice(own.length)], terminal)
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

/** A first word that is no command is taken for a capture, so a misspelt command would be reported as a missing file. */
function refuseMisspeltCommand(word: string): void {
  const near = Object.keys(COMMANDS).filter((name) => distance(word.toLowerCase(), name) <= MOST_TYPOS)
  if (near.length > 0 && /^[a-z]+$/i.test(word) && !existsSync(word)) {
    throw new Trouble(`${word} is neither a command nor a file${suggestion(word, near)}`)
  }
}

async function parse(args: string[], terminal: Terminal): Promise<void> {
  const [first = ''] = args
  const isCommand = Object.hasOwn(COMMANDS, first)
  if (!isCommand) refuseMisspeltCommand(first)
  const cli = yargs()
    .scriptName('bedshark')
    .usage('bedshark: a dissector for Minecraft Bedrock traffic')
    .parserConfiguration({
      'greedy-arrays': false,
      'dot-notation': false,
      'parse-positional-numbers': false,
      'populate--': args[0] === 'record',
    })
    .detectLocale(false)
    .version(false)
    .option('version', { alias: 'v', type: 'boolean', describe: 'Show the version, and the game versions it reads' })
    .alias('help', 'h')
    .epilogue('Exit codes: 0 done, 1 diff or check found something, 2 trouble.')
    .strict()
    .exitProcess(false)
    .fail((message, error) => {
      if (error !== undefined && error !== null && error.name !== 'YError') throw error
      throw new Trouble(`${message.replace(/\s+/g, ' ')}; see bedshark ${isCommand ? `${first} ` : ''}--help`)
    })
  cli.wrap(Math.min(WIDEST_HELP, cli.terminalWidth() || WIDEST_HELP))
  for (const add of [addListCommand, ...Object.values(COMMANDS)]) add(cli, terminal)
  addCompletionCommand(cli, args)
  // Given a callback, yargs hands over its help and completions instead of printing them.
  await cli.parseAsync(args, {}, (_error, _flags, output) => {
    if (output !== '') terminal.out.text(`${output}\n`)
  })
}
