import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { LIMITS } from '../../src/support/limits.ts'
import { PROBLEM_KINDS } from '../../src/protocols/registry.ts'

const UNITS: Record<string, number> = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 }
const page = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8')

test('docs/limits.md gives every limit with its value, and no other', () => {
  const rows = [...page.matchAll(/^\| `(\w+)` +\| ([\d,]+) (\w*)/gm)]
  const listed = rows.map(([, name, digits, unit]) => [name, Number(digits.replaceAll(',', '')) * (UNITS[unit] ?? 1)])
  expect(Object.fromEntries(listed)).toEqual(LIMITS)
})

test('the problems that it names exist', () => {
  const named = page.match(/(?<=`)(?!udp\.stream)[a-z]+\.[a-z_]+(?=`)/g)!
  expect(PROBLEM_KINDS.map(({ code }) => code)).toEqual(expect.arrayContaining(named))
})
