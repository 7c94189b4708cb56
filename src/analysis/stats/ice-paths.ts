// Explains a NetherNet join that never connected from what is in the clear: the candidates and the ICE checks.
import ipaddr from 'ipaddr.js'
import type { SideView } from '../../model/connection.ts'
import { ABSENT, ROOT } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { several, who } from '../../output/text/words.ts'

const KEPT_ADDRESSES = 8
const LOCAL_RANGES: readonly string[] = ['private', 'uniqueLocal', 'loopback', 'linkLocal', 'carrierGradeNat']

/** What one end offered and tried. */
interface IceEnd {
  readonly side: SideView
  /** The address from which it signalled. */
  signalledFrom: string | null
  readonly candidates: Set<string>
  checks: number
  readonly checked: Set<string>
  refusals: number
}

export class IcePaths {
  private readonly ends: readonly IceEnd[]

  constructor(sides: readonly SideView[]) {
    this.ends = sides.map((side) => ({
      side,
      signalledFrom: null,
      candidates: new Set(),
      checks: 0,
      checked: new Set(),
      refusals: 0,
    }))
  }

  follow(record: LayerRecord, sender: SideView): void {
    const end = this.ends[sender.index]
    const { name } = record.type
    const keep = (set: Set<string>, text: string): unknown => text !== '' && set.size < KEPT_ADDRESSES && set.add(text)
    if (name === 'binding_request') {
      end.checks++
      keep(end.checked, record.origin.destination.text)
    }
    if (name === 'binding_error_response') end.refusals++
    const fields = record.type.layer === 'signal' ? record.fields() : null
    if (fields === null || !['connect_request', 'connect_response', 'candidate_add'].includes(name)) return
    end.signalledFrom ??= record.origin.source.address
    const list = fields.child('candidates')
    const rows = name === 'candidate_add' ? [ROOT] : list === ABSENT ? [] : fields.children(list)
    for (const row of rows) keep(end.candidates, fields.textOf('address', row))
  }

  /** Why no path was found, and the end whose candidates are at fault. Null if the capture shows no cause. */
  explain(): { readonly sentence: string; readonly by?: SideView; readonly isHopeless: boolean } | null {
    const [client, server] = ['c2s', 's2c'].map((direction) =>
      this.ends.find(({ side }) => side.direction === direction),
    )
    if (client === undefined || server === undefined || server.signalledFrom === null) return this.unansweredChecks()
    const [offered, own] = [[...server.candidates], [...client.candidates]]
    const blame = (cause: string, isHopeless: boolean): ReturnType<IcePaths['explain']> => {
      const checks = this.unansweredChecks()?.sentence
      return { sentence: checks === undefined ? cause : `${cause}; ${checks}`, by: server.side, isHopeless }
    }
    if (offered.length === 0) return this.unansweredChecks() ?? blame('the server offered no candidate', false)
    if (![...offered, ...own].every((address) => ipaddr.isValid(address))) return this.unansweredChecks()
    const only = `the server offered only ${offered.join(', ')}`
    const families = new Set(own.map((address) => ipaddr.process(address).kind()))
    if (own.length > 0 && !offered.some((address) => families.has(ipaddr.process(address).kind()))) {
      return blame(`${only} and the client only ${own.join(', ')}, so they have no IP version in common`, true)
    }
    const isLocal = offered.every((address) => LOCAL_RANGES.includes(ipaddr.process(address).range()))
    if (isLocal && !offered.includes(server.signalledFrom)) {
      const remedy = 'behind Docker or NAT, a server must offer its outer address and publish its UDP ports'
      return blame(`${only}, which is private, although it was reached at ${server.signalledFrom}: ${remedy}`, false)
    }
    if (offered.every((address) => ipaddr.process(address).range() === 'loopback') && client.checks === 0) {
      return blame(`${only}, and WebRTC clients often leave loopback out`, false)
    }
    return this.unansweredChecks()
  }

  private unansweredChecks(): { sentence: string; isHopeless: false } | null {
    const sentences = this.ends.flatMap(({ side, checks, checked }, index) => {
      const { refusals } = this.ends[1 - index]
      const outcome = refusals > 0 ? `, and ${several(refusals, 'error')} came back` : ' and got no answer'
      return checks === 0 ? [] : `${who(side)} sent ${several(checks, 'check')} to ${[...checked].join(', ')}${outcome}`
    })
    return sentences.length === 0 ? null : { sentence: sentences.join('; '), isHopeless: false }
  }
}
