// Pasted bytes do not say which layer they come from, so each reading is tried.
import { NOWHERE } from '../../model/address.ts'
import { BATCH_ID } from '../../model/bedrock.ts'
import { datagramFromNowhere, NO_ORIGIN } from '../../model/origin.ts'
import type { LayerRecord, RecordListener } from '../../model/record.ts'
import { ABSENT } from '../../model/field.ts'
import { Dissector, type DissectorOptions } from '../../protocols/stack.ts'
import type { GameOptions } from '../../protocols/game/game-dissector.ts'
import { packetNameFor } from '../../protocols/game/schema/packet-names.ts'
import { bundledReleases, userRelease } from '../../protocols/game/layout/releases.ts'
import { suggestion } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { headerBytes } from '../log/entry-feed.ts'

/** The ways to read pasted bytes. If several fit equally well, the first in this list is shown. */
export const READINGS = ['datagram', 'batch', 'packet', 'message'] as const
export type PastedLayer = (typeof READINGS)[number]

/** Scores how well a reading fits the bytes. A malformed reading gets extra for the fraction that it read. */
const FIT = { none: 0, broken: 1, undecided: 2, whole: 3 } as const

export function dissectAs(
  reading: PastedLayer,
  bytes: Buffer,
  options: DissectorOptions,
  listener: RecordListener,
): void {
  const dissector = new Dissector(listener, { ...options, takesNewestFit: true, raknetPorts: [NO_ORIGIN.source.port] })
  if (reading === 'datagram') dissector.datagram(datagramFromNowhere(bytes))
  else if (reading === 'packet')
    dissector.packet(NO_ORIGIN, dissector.connect('nethernet', NOWHERE, NOWHERE).sides[0], bytes)
  else if (reading === 'message' || bytes[0] === BATCH_ID) dissector.message(bytes)
  else dissector.batch(bytes)
  dissector.end()
}

export interface LayerChoice {
  /** The readings that fit best, the likeliest first. */
  readonly readings: readonly PastedLayer[]
  /** False if even the best reading is malformed. */
  readonly fits: boolean
}

export function chooseReading(bytes: Buffer, options: DissectorOptions): LayerChoice {
  // A message that starts with 0xfe is a batch, which is tried already.
  const candidates = READINGS.filter((reading) => reading !== 'message' || bytes[0] !== BATCH_ID)
  const fits = candidates.map((reading) => fitOf(reading, bytes, options))
  const best = Math.max(...fits)
  const readings = best === FIT.none ? ['packet' as const] : candidates.filter((_, index) => fits[index] === best)
  return { readings, fits: best >= FIT.undecided }
}

/** Judges only the outermost record, since a malformed packet inside it may be why the bytes were pasted. */
function fitOf(reading: PastedLayer, bytes: Buffer, options: DissectorOptions): number {
  let fit: number | undefined
  let share = 0
  dissectAs(reading, bytes, options, (record) => {
    if (fit !== undefined) return
    fit = fitOfRecord(record)
    share = bytesUnderstood(record) / (bytes.length + 1)
  })
  if (fit !== FIT.broken) return fit ?? FIT.none
  // 0xfe marks a batch clearly enough, even one that is encrypted.
  if (reading === 'batch') return bytes[0] === BATCH_ID ? FIT.broken + bytes.length / (bytes.length + 1) : FIT.none
  return reading === 'datagram' && !mayBeDatagram(bytes) ? FIT.none : FIT.broken + share
}

function fitOfRecord(record: LayerRecord): number {
  const tape = record.fields()
  if (record.type.name === 'unknown') return FIT.none
  if (record.problems().some(({ severity }) => severity === 'error')) return FIT.broken
  if (tape === null) return FIT.undecided
  return bytesUnderstood(record) === record.bytes.length ? FIT.whole : FIT.broken
}

/** A Connection Request accepts any trailing bytes as a password, but the game never sends one. */
function bytesUnderstood(record: LayerRecord): number {
  const fields = record.fields()
  const password = fields?.child('password') ?? ABSENT
  return fields === null || password === ABSENT ? record.bytesRead() : fields.start(password)
}

/** A game packet with an id of 128 or more also starts with the high bit set, and its second byte is small. */
function mayBeDatagram([first, second]: Buffer): boolean {
  // An ACK or NACK has a big-endian count next, and hundreds of ranges are rare.
  if (first === 0xa0 || first === 0xc0) return second === 0
  return first < 0x80 || ([0x80, 0x84, 0x88, 0x8c].includes(first) && second !== 1)
}

const HIGHEST_ID = 0x3ff

/** Puts the header of the packet that `--packet` names before a body that was logged without one. */
export function withHeader(body: Buffer, nameOrId: string, { schema }: GameOptions): Buffer {
  const id = /^(\d+|0x[0-9a-f]+)$/i.test(nameOrId) ? Number(nameOrId) : idOf(nameOrId, schema)
  if (id > HIGHEST_ID) throw new Trouble(`--packet takes a name or an id up to ${HIGHEST_ID}; not ${nameOrId}`)
  return Buffer.concat([headerBytes(id), body])
}

function idOf(name: string, schema: unknown): number {
  const releases = schema === undefined ? bundledReleases() : [userRelease(schema)]
  const ids = new Map(
    releases.flatMap(({ packets }) => packets.flatMap((packet, id) => (packet ? [[packet.name, id] as const] : []))),
  )
  const names = [...ids.keys()]
  const id = ids.get(packetNameFor(name, names))
  if (id === undefined) throw new Trouble(`--packet: there is no game packet "${name}"${suggestion(name, names)}`)
  return id
}
