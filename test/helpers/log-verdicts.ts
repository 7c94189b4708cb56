import { readFileSync, rmSync } from 'node:fs'
import { bedshark, parseLines, scratch } from './cli.ts'

/** What `check` says of a capture, of its `-w` copy, and of a log with only the packets, as a server's plugin writes. */
export function verdictsOf(capture: string, ...flags: string[]) {
  const copy = scratch('copy.ndjson')
  rmSync(copy, { force: true })
  bedshark([capture, '--reveal', '-w', copy])
  const bare = parseLines(readFileSync(copy, 'utf8'))
    .filter(({ hex }) => hex !== undefined)
    .map(({ time, connection, direction, protocol, hex }) =>
      JSON.stringify({ time, connection, direction, protocol, hex }),
    )
  return [capture, copy, scratch('bare.ndjson', bare.join('\n'))].map((path) => {
    const { status, stdout } = bedshark(['check', path, '--json', ...flags])
    const groups = JSON.parse(stdout || '[]')
    const codes = (level: string) =>
      [...new Set(groups.flatMap(({ severity, code }) => (severity === level ? code : [])))].sort()
    return {
      status,
      errors: codes('error'),
      warnings: codes('warning'),
      messages: groups.map(({ message }) => message),
    }
  })
}
