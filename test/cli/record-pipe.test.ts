import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { BIN } from '../helpers/cli.ts'

test('record exits with 2 if the reader of its capture leaves before the command ends', async () => {
  const flags = ['127.0.0.1:1', '--forward', '--listen', '0', '-w', '-']
  const child = spawn(process.execPath, [BIN, 'record', ...flags, '--', process.execPath, '--version'])
  child.stdout.destroy()
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')])
  expect([status, stderr]).toEqual([2, expect.stringContaining('standard output')])
  expect(stderr).toMatch(/the capture (is not whole|ends here)/)
})
