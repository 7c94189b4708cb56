import yargs from 'yargs'
import packageJson from '../../package.json' with { type: 'json' }
import { Trouble } from '../support/trouble.ts'
import { versionRange } from '../protocols/game/version/game-version.ts'
import { addCheckCommand } from './commands/check.ts'
import { addCompletionCommand } from './commands/completion.ts'
import { addDecodeCommand } from './commands/decode.ts'
import { addDiffCommand } from './commands/diff.ts'
import { addFieldsCommand } from './commands/fields.ts'
import { addListCommand } from './commands/list.ts'
import { addStatsCommand } from './commands/stats.ts'
import { EXIT, Terminal } from './terminal.ts'
import { acceptTsharkHabits } from './tshark-habits.ts'

const COMMANDS = [addListCommand, addDiffCommand, addStatsCommand, addCheckCommand, addDecodeCommand, addFieldsCommand]
const WIDEST_HELP = 110

/** Runs the command line, and sets the exit code. */
export async function main(args: readonly string[]): Promise<void> {
  const terminal = new Terminal()
  try {
    if (args.includes('--version') || args.includes('-v')) {
      return terminal.out.text(`bedshark ${packageJson.version}, for Minecraft Bedrock ${versionRange()}\n`)
    }
    await parse(acceptTsharkHabits(args), terminal)
  } catch (error) {
    process.exitCode = EXIT.trouble
    if (error instanceof Trouble) terminal.say(error.message, error.lines)
    // Left uncaught, a bug would exit with 1, which means that a difference was found.
    else console.error('bedshark has a bug. Please report this:', error)
  } finally {
    terminal.out.flush()
  }
}

async function parse(args: string[], terminal: Terminal): Promise<void> {
  const cli = yargs(args)
    .scriptName('bedshark')
    .usage('bedshark: a dissector for Minecraft Bedrock traffic')
    .parserConfiguration({ 'greedy-arrays': false, 'dot-notation': false, 'parse-positional-numbers': false })
    .detectLocale(false)
    .version(false)
    .option('version', { alias: 'v', type: 'boolean', describe: 'Show the version, and the game versions it reads' })
    .alias('help', 'h')
    .epilogue('Exit codes: 0 done, 1 diff or check found something, 2 trouble.')
    .strict()
    .exitProcess(false)
    .fail((message, error) => {
      if (error !== undefined && error !== null && error.name !== 'YError') throw error
      throw new Trouble(`${message.replace(/\s+/g, ' ')}; see bedshark --help`)
    })
  cli.wrap(Math.min(WIDEST_HELP, cli.terminalWidth() || WIDEST_HELP))
  for (const add of COMMANDS) add(cli, terminal)
  addCompletionCommand(cli, args)
  await cli.parseAsync()
}
