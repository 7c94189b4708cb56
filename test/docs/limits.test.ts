import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { LIMITS } from '../../src/support/limits.ts'
import { PROBLEM_KINDS } from '../../src/protocols/registry.ts'

const UNITS: Record<string, number> = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 }
const read = (name: string) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), 'utf8')
const page = read('limits.md') + read('work-limits.md')

test('the two pages give every limit with its value, and no other', () => {
  const rows = [...page.matchAll(/`(\w+)`(?: +\||,) (\d[\d,]*) ?(\w*)/g)]
  const listed = rows.map(([, name, digits, unit]) => [name, Number(digits.replaceAll(',', '')) * (UNITS[unit] ?? 1)])
  expect(Object.fromEntries(listed)).toEqual(LIMITS)
})

test('the problems that it names exist', () => {
  const named = page.match(/(?<=`)(?!udp\.stream)[a-z]+\.[a-z_]+(?=`)/g)!
  expect(PROBLEM_KINDS.map(({ code }) => code)).toEqual(expect.arrayContaining(named))
})
