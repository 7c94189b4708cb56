// Finds hints for a packet that does not fit its layout. The read fails where the bytes run out, which can be far from
// the mistake.
import { eachPath, type Fields } from '../../../model/field.ts'
import { count, cut } from '../../../support/text.ts'
import type { Layout } from '../layout/layout.ts'
import { bundledReleases, type Release } from '../layout/releases.ts'
import type { Trial } from '../version/trial.ts'
import { describeReleases } from '../version/version-ranges.ts'

const LONGEST_PATH = 100
/** Text of the game's own has tabs and line breaks, but no other control characters. */
const CONTROL_BYTE = /[^\t\n\r -\uffff]/
/** A list is suspect if it claims this many times the items that were read before the fault. */
const WILD_FACTOR = 16

/** "it reads exactly as 1.21.20", naming the nearest such release to the connection's. Null if there is none. */
export function otherVersionHint(
  bytes: Buffer,
  id: number,
  start: number,
  layout: Layout,
  protocol: number | null,
  trial: Trial,
): string | null {
  const all = bundledReleases()
  const others = all.filter(({ packets }) => packets[id]?.name === layout.type.name && packets[id].layout() !== layout)
  const fitting = trial.fitting(others, id, bytes, start)
  if (fitting.length === 0) return null
  const distance = (release: Release): number => Math.abs(release.protocol - (protocol ?? Number.MAX_SAFE_INTEGER))
  const nearest = fitting.reduce((best, release) => (distance(release) <= distance(best) ? release : best))
  return `it reads exactly as ${nearest.version}${fitting.length > 1 ? ` (it fits ${describeReleases(fitting, all)})` : ''}`
}

/** Names the first field whose value suggests that the reading had already gone astray. It quotes no text. */
export function earlierFaultHint(fields: Fields): string | null {
  let hint: string | null = null
  const describe = (row: number, path: () => string): string =>
    (hint = `the fault may begin at ${cut(path(), LONGEST_PATH)} (byte ${fields.start(row)}), ${oddityOf(fields, row)}`)
  // A name that comes from the capture may be a credential.
  const nameOf = (row: number): string => fields.field(row).name || '*'
  eachPath(fields, (row) => hint === null && oddityOf(fields, row) !== null, describe, nameOf)
  return hint
}

function oddityOf(fields: Fields, row: number): string | null {
  const { kind, labels } = fields.field(row)
  const number = fields.number(row)
  switch (kind) {
    case 'bool':
      return number > 1 ? `a bool of ${number}` : null
    case 'enum':
      return labels.has(number) ? null : `an enum of the unknown value ${number}`
    case 'text':
      return CONTROL_BYTE.test(fields.bytes(row)?.toString('latin1') ?? '') ? 'a text with control bytes' : null
    case 'list':
      return number > WILD_FACTOR * (fields.childCount(row) + 1) ? `a list that claims ${count(number, 'item')}` : null
    default:
      return null
  }
}
