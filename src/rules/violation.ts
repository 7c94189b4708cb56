import type { Direction } from '../model/json.ts'
import type { Stamp } from '../model/origin.ts'
import type { Tracker } from '../protocols/game/state/tracker.ts'
import type { ProblemKind } from '../model/problem.ts'
import { quote } from '../support/text.ts'
import { frameOf, SENDERS, wholeFields, type SessionRule } from './rule.ts'

export const VIOLATION: ProblemKind = {
  code: 'session.violation',
  severity: 'error',
  meaning: 'A peer sent `packet_violation_warning`, and drops the connection over the packet that it blames',
  cause: 'That packet has the layout of another version, or a value out of range',
  evidence:
    'A disconnect follows the severities `final_warning` and `terminating`: Geyser issue 4591, Nukkit issue 1701',
}
const FIRST_WARNING: ProblemKind = {
  ...VIOLATION,
  code: 'session.violation_warning',
  severity: 'warning',
  meaning: 'A peer sent `packet_violation_warning` of the lowest severity. If it then leaves, an error follows',
  evidence: 'The packet says so itself',
}

export interface Violation {
  readonly message: string
  readonly stamp: Stamp
  /** It announces a disconnect, and has been reported as an error. */
  readonly isFinal: boolean
}

/** Points from a `packet_violation_warning` at the packet that it blames. */
export const VIOLATION_RULE: SessionRule<Tracker & { readonly latest: Partial<Record<Direction, Violation>> }> = {
  problems: [VIOLATION, FIRST_WARNING],
  packets: 'all',
  create() {
    /** For each side, the latest packet of each id. */
    const lastSent: (Map<number, { readonly name: string; frame: number }> | undefined)[] = [undefined, undefined]
    return {
      latest: {},
      see(record) {
        const { header, side, type } = record
        if (header === null || side === null) return
        const own = (lastSent[side.index] ??= new Map())
        const sent = own.get(header.id)
        if (sent === undefined) own.set(header.id, { name: type.name, frame: frameOf(record) })
        else sent.frame = frameOf(record)

        const fields = type.name === 'packet_violation_warning' ? wholeFields(record) : null
        if (fields === null) return
        const id = fields.numberOf('packet_id')
        const blamed = lastSent[1 - side.index]?.get(id)
        const what = blamed
          ? `${blamed.name} (id ${id}), last sent in frame ${blamed.frame}`
          : `a packet of id ${id}, which the capture does not show`
        const reason = record.fields()?.textOf('reason')
        const message = `${side.direction ? SENDERS[side.direction] : 'a peer'} rejects ${what}${reason ? `: ${quote(reason)}` : ''}`
        const isFinal = fields.numberOf('severity') !== 0
        if (isFinal) record.report(VIOLATION, `${message}; a disconnect follows`)
        else record.report(FIRST_WARNING, message)
        if (side.direction) this.latest[side.direction] = { message, stamp: record.origin.stamp, isFinal }
      },
    }
  },
}
