import { Fault } from '../../model/problem.ts'
import { isObject } from '../../model/json.ts'
import { withoutTokens } from '../../credentials/masked-fields.ts'
import { cut, LONGEST_NAME } from '../../support/text.ts'
import { PacketOutput, refuse, type RecordDetails } from './codec/packet-output.ts'
import type { Release } from './layout/releases.ts'

/** A game packet's record, or the part of one that encoding needs. */
export interface PacketValues extends RecordDetails {
  readonly name: string
  readonly fields: unknown
  readonly sender?: number | undefined
  readonly target?: number | undefined
}

export interface EncodedPacket {
  readonly release: Release
  /** The header and the body. After a refusal, the bytes of the values before the refused one. */
  readonly bytes: Buffer
  /** Such as "text.message must be a string". Null if every value was written. */
  readonly refusal: string | null
  readonly ambiguousPaths: ReadonlySet<string>
}

/** Encodes the packet by each of the releases that has its name, newest first. Releases with one layout count once. */
export function* encodings(packet: PacketValues, releases: readonly Release[]): Generator<EncodedPacket, void> {
  const tried = new Set<unknown>()
  for (const release of releases.toReversed()) {
    const id = release.idOf(packet.name)
    const definition = release.packets[id]
    if (definition === undefined || tried.has(definition)) continue
    tried.add(definition)
    const { name, fields, sender = 0, target = 0 } = packet
    const out = new PacketOutput(packet)
    let refusal = null
    try {
      if (![sender, target].every((player) => [0, 1, 2, 3].includes(player)))
        refuse('needs a sender and target of 0 to 3')
      out.number('varint', id | (sender << 10) | (target << 12))
      definition.layout().write(out, isObject(fields) ? fields : refuse('has no fields'))
    } catch (fault) {
      // JSON.stringify throws a RangeError for claims that are nested without end.
      if (!(fault instanceof Fault || fault instanceof RangeError)) throw fault
      refusal = `${name}${out.path && '.'}${cut(withoutTokens(out.path), LONGEST_NAME)} ${fault.message}`
    }
    yield { release, bytes: out.bytes, refusal, ambiguousPaths: out.ambiguousPaths }
  }
}
