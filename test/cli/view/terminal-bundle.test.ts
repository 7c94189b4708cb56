import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { ROOT } from '../../helpers/cli.ts'

test('the bundle of the terminal library starts and moves the cursor', () => {
  const script = `const { createTerminal } = require('./dist/terminal.cjs'); createTerminal({ appId: 'xterm-256color' }).moveTo(3, 2)`
  expect(execFileSync(process.execPath, ['-e', script], { cwd: ROOT, encoding: 'utf8' })).toContain('\x1b[2;3H')
})
