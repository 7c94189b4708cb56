import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'

test('the bundled schemas are what the generator writes', () => {
  expect(execFileSync(process.execPath, ['--import', 'tsx', 'src/build/schemas.ts', '--check'])).toHaveLength(0)
})
