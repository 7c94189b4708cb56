import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'

test('a new process accepts the compiled code that the build kept', () => {
  const script = `
    import { loadBundle } from '${new URL('../../src/cli/load-bundle.ts', import.meta.url)}'
    console.log(String(loadBundle(new URL('${new URL('../../dist/cli.cjs', import.meta.url)}')).script.cachedDataRejected))`
  const args = ['--import', 'tsx', '--input-type=module', '--eval', script]
  expect(execFileSync(process.execPath, args, { encoding: 'utf8' })).toBe('false\n')
})
