// Packet logs, written from the layouts of their formats.
import { bytes } from '../protocols/game/harness.ts'
import { little } from './game-packets.ts'
import type { Direction } from './raknet.ts'

interface Logged {
  direction: Direction
  bytes: Buffer
}

/** A line of bedshark's own packet log. */
export const logLine = ({ direction, bytes }: Logged, more: object = {}) =>
  `${JSON.stringify({ connection: 1, direction, hex: bytes.toString('hex'), ...more })}\n`

export const logOf = (packets: Logged[]) => Buffer.from(packets.map((packet) => logLine(packet)).join(''))

/** The header of bedrocktool's .pcap2, with no resource packs. */
export const pcap2Header = (version: number) => bytes(Buffer.from('BTCP'), little(4, version), little(8, 0))

export const pcap2Record = ({ direction, bytes: payload }: Logged, milliseconds = 1_700_000_000_000) =>
  bytes(
    'aaaaaaaa',
    little(4, payload.length),
    direction === 'c2s' ? '01' : '00',
    little(8, milliseconds),
    payload,
    'bbbbbbbb',
  )

export const SPYGLASS_HEADER = bytes(Buffer.from('SPYG'), '01000000')

export const spyglassRecord = (sequence: number, id: number, isSent: boolean, body: Buffer, hasFailed = false) =>
  bytes(
    little(8, sequence),
    little(8, 100 * sequence),
    little(4, 9),
    little(2, id),
    Buffer.of(+isSent, +hasFailed),
    little(4, body.length),
    body,
  )
