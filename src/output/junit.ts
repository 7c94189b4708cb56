import { xml } from './markup.ts'

export interface TestCase {
  readonly name: string
  /** The element inside the test case. Without it, the case has passed. */
  readonly result?: 'failure' | 'error' | 'system-out' | undefined
  readonly type?: string | undefined
  readonly message?: string | undefined
  readonly lines?: readonly string[] | undefined
}

export interface TestSuite {
  readonly command: string
  readonly name: string
  readonly cases: readonly TestCase[]
  readonly output: readonly string[]
}

/** A JUnit report with one suite. All text is escaped here. */
export function junit({ command, name, cases, output }: TestSuite): string {
  const total = (kind: TestCase['result']): number => cases.filter(({ result }) => result === kind).length
  const counts = { tests: cases.length, failures: total('failure'), errors: total('error') }
  const testCase = ({ name, result, type, message, lines }: TestCase): string => {
    const start = `    <testcase${attributes({ classname: `bedshark.${command}`, name })}`
    if (result === undefined) return `${start}/>`
    const body = lines === undefined ? '/>' : `>${lines.map(xml).join('\n')}</${result}>`
    return `${start}>\n      <${result}${attributes({ type, message })}${body}\n    </testcase>`
  }
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: `bedshark ${command}`, ...counts })}>`,
    `  <testsuite${attributes({ name, ...counts })}>`,
    ...cases.map(testCase),
    `    <system-out>${output.map(xml).join('\n')}</system-out>`,
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n')
}

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values).reduce(
    (all, [key, value]) => (value === undefined ? all : `${all} ${key}="${xml(String(value))}"`),
    '',
  )
}
