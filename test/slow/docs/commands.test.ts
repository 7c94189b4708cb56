import { test } from 'vitest'
import { commandRunner, DOC_COMMANDS, isSetUp, needsOtherPrograms } from '../../helpers/doc-commands.ts'

const run = commandRunner()
const commands = DOC_COMMANDS.filter((command) => !isSetUp(command) && !needsOtherPrograms(command))

test.skipIf(process.platform === 'win32').each(commands)('$page: $command', run)
