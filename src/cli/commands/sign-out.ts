import type { Argv } from 'yargs'
import type { Terminal } from '../terminal.ts'

export function addSignOutCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'sign-out',
    'Remove the token that record --sign-in has stored',
    (yargs) => yargs.usage('$0 sign-out'),
    async () => {
      const { removeTokenFile, tokenPath } = await import('../../api/recording/token-file.ts')
      terminal.report(removeTokenFile() ? `Signed out: removed ${tokenPath()}\n` : 'No account is signed in.\n')
    },
  )
}
