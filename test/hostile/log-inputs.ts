// Against the readers of packet logs.
import { chatPacket } from '../helpers/chat-log.ts'
import { logLine, pcap2Header, pcap2Record, SPYGLASS_HEADER, spyglassRecord } from '../helpers/log-files.ts'
import { bytes, varint } from '../protocols/game/harness.ts'
import { times, type HostileInput } from './hostile-input.ts'

export interface HostileLog extends Pick<HostileInput, 'size' | 'testSize' | 'codes'> {
  /** The file, which ends with `LAST_PACKET`. */
  parts(size: number): Iterable<Buffer | string>
}

/** It must be read whatever came before it. */
export const LAST_PACKET = chatPacket('the end')

const MiB = 2 ** 20
const fromServer = (packet: Buffer) => ({ direction: 's2c' as const, bytes: packet })
const SOUND_LINE = logLine(fromServer(LAST_PACKET), { protocol: 766 })

function lines(size: number, testSize: number, codes: string[], make: (at: number) => string): HostileLog {
  function* parts(count: number) {
    yield SOUND_LINE
    yield* times(count, make)
    yield `\n${SOUND_LINE}`
  }
  return { size, testSize, codes, parts }
}

export const LOG_INPUTS: Record<string, HostileLog> = {
  'a log with a connection on each line': lines(10_000, 20_000, [], (at) =>
    logLine(fromServer(bytes('0a02')), { connection: at + 2, protocol: 766 }),
  ),
  'a log with one huge packet': lines(1, 2, ['game.unknown_id'], (at) =>
    logLine(fromServer(bytes(varint(999), Buffer.alloc(MiB / 2, at)))),
  ),
  'a log with one line without end': lines(1000, 2000, ['log.damaged'], () => '{"time"'.repeat(150)),
  'a log of lines that nest without end': lines(10, 10, [], () => {
    const nested = `${'['.repeat(50_000)}${']'.repeat(50_000)}`
    return `{"connection":{"a":${nested}},"direction":"s2c","hex":"0a02","protocol":${nested}}\n`
  }),
  'a log of tiny broken lines': lines(30_000, 30_000, ['log.damaged'], () => '{"}\n{"\n'),
  'S2 bombs': {
    size: 5000,
    testSize: 6,
    codes: ['log.damaged'],
    *parts(size) {
      // The header of an unknown packet, a copy of 4 bytes, and one repeat of that copy.
      const bomb = bytes(varint(6 + 65_540 + 0xffffff), '04 e707 01 02 1d00 ffffff')
      const damaged = bomb.subarray(0, -1)
      yield pcap2Header(5)
      yield* times(size, (at) => pcap2Record(fromServer(at % 2 ? bomb : damaged)))
      yield pcap2Record(
        fromServer(bytes(varint(LAST_PACKET.length), Buffer.of((LAST_PACKET.length - 1) << 2), LAST_PACKET)),
      )
    },
  },
  'a spyglass run in each record': {
    size: 10_000,
    testSize: 20_000,
    codes: ['game.version_unknown'],
    *parts(size) {
      yield SPYGLASS_HEADER
      yield* times(size, () => spyglassRecord(1, 10, false, bytes('02')))
      yield spyglassRecord(1, 9, false, LAST_PACKET.subarray(1))
    },
  },
}
