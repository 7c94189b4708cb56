import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cloneCheckout, run } from '../helpers/checkout.ts'

const TEN_MINUTES = 600_000
const unchanged = async (clone: string) => (await run('git', ['status', '--short'], clone)).stdout === ''

test(
  'npm start dissects a sample on a fresh clone, without the reference data',
  async () => {
    const clone = await cloneCheckout('start')
    const { stdout, stderr } = await run('npm', ['start', '--silent'], clone)
    expect(stderr).toContain('Installing')
    expect(stdout).toMatch(/Bedrock +\d+ +disconnect +"See you soon/)
    expect(stdout.trimEnd().split('\n').length).toBeLessThanOrEqual(24)
    const suggested = [...stdout.matchAll(/^ {2}node (.*)$/gm)].map(([, command]) => command.split(' '))
    expect(suggested).toHaveLength(3)
    for (const args of suggested) expect((await run('node', args, clone)).stdout).not.toBe('')
    expect(existsSync(join(clone, 'test/peers/node_modules'))).toBe(false)
    expect(await unchanged(clone)).toBe(true)
  },
  TEN_MINUTES,
)

test(
  'npm test sets itself up on a fresh clone, and taking in the pinned release changes nothing',
  async () => {
    const clone = await cloneCheckout('test')
    expect((await run('npm', ['test', '--', 'test/cli/decode'], clone)).stdout).toMatch(/1 passed/)
    expect(existsSync(join(clone, 'test/peers/node_modules'))).toBe(false)
    const { dependencies } = JSON.parse(readFileSync(join(clone, 'test/peers/package.json'), 'utf8'))
    await run('npm', ['run', 'schemas', '--', dependencies['minecraft-data']], clone)
    expect(await unchanged(clone)).toBe(true)
  },
  TEN_MINUTES,
)
