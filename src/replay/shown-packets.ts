// A replay holds packets with their credentials, and what it prints must mask them as the list does.
import { type Role, directionFrom } from '../endpoint/link.ts'
import type { JsonRecord } from '../model/json.ts'
import { NO_ORIGIN } from '../model/origin.ts'
import { NOISE } from '../protocols/game/summary/noise.ts'
import { Dissector } from '../protocols/stack.ts'
import { jsonRecord } from '../records/json-record.ts'
import type { Packet } from './packet-codec.ts'
import type { Session } from './script.ts'

type SentPacket = Packet & { readonly from: Role; readonly frame: number }

/**
 * Returns the records of the wanted packets. The packets before them are dissected too, because a word may be known as a
 * password only from an earlier prompt, form or command. The session rules stay silent about packets that are missing.
 */
export function shownRecords(
  { protocol, reading }: Session,
  packets: readonly SentPacket[],
  wanted: ReadonlySet<SentPacket>,
): Map<SentPacket, JsonRecord> {
  const records = new Map<SentPacket, JsonRecord>()
  let current: SentPacket
  const dissector = new Dissector((record) => {
    if (record.type.layer === 'game' && wanted.has(current)) records.set(current, jsonRecord(record))
  }, reading)
  for (current of packets) {
    if (NOISE.has(current.name) && !wanted.has(current)) continue
    const route = { connection: '', direction: directionFrom(current.from), isSelective: true } as const
    const entry = { kind: 'packet', route, notes: { protocol } } as const
    dissector.frame({ stamp: { ...NO_ORIGIN.stamp, number: current.frame }, linkType: 0, bytes: current.bytes, entry })
  }
  return records
}

/** The text of a live Disconnect, which may repeat a password of the session or hold a token. */
export function shownMessage(session: Session, disconnect: Packet, from: Role): string {
  const live = { ...disconnect, from, frame: 0 }
  const message = shownRecords(session, [...session.packets, live], new Set([live])).get(live)?.fields?.message
  return typeof message === 'string' ? message : ''
}
