// Against the decompressors and the decoders of game packets.
import { deflateRawSync } from 'node:zlib'
import { hex, join } from '../helpers/nethernet-wire.ts'
import { batchPayload, gamePacket, login, varint } from '../helpers/raknet-wire.ts'
import { Conversation } from '../helpers/raknet.ts'
import { drain, type HostileInput } from './hostile-input.ts'

const MiB = 2 ** 20
const repeated = (bytes: string, count: number) => Buffer.alloc(hex(bytes).length * count, hex(bytes))
/** BlockEntityData: a position, and then NBT. */
const withNbt = (...nbt: Buffer[]) => gamePacket(56, hex('000000'), ...nbt)
/** A list at the root, of so many tags of one type. */
const nbtList = (tag: string, count: number, rest: Buffer) => withNbt(hex(`0900 ${tag}`), varint(2 * count), rest)
const bare = (packet: Buffer) => batchPayload([packet], 'none', true)
const deflated = (packets: Buffer[]) => batchPayload(packets, 'deflate', true)

/** One clear connection whose server sends this batch again and again. */
function repeating(size: number, testSize: number, codes: string[], payload: () => Buffer): HostileInput {
  function* frames(count: number) {
    const talk = new Conversation({ key: null }).open()
    const batch = talk.wrap('s2c', payload())
    for (let at = 0; at < count; at++) yield* drain(talk.post('s2c', batch))
  }
  return { size, testSize, codes, frames }
}

export const GAME_INPUTS: Record<string, HostileInput> = {
  'deflate bombs': repeating(15, 2, ['limit.state'], () => join(hex('00'), deflateRawSync(Buffer.alloc(64 * MiB)))),
  'snappy that declares 4 GB': repeating(10_000, 2, ['batch.invalid'], () => hex('01 ffffffff0f 0000')),
  'bombs just under the limit': repeating(3, 2, ['game.unknown_id'], () =>
    deflated([gamePacket(999, Buffer.alloc(31 * MiB))]),
  ),
  'bombs of tiny packets': repeating(40, 30, ['limit.state'], () => deflated(Array(65_000).fill(gamePacket(4)))),
  'bombs of values': repeating(3, 2, [], () => deflated([nbtList('01', 1_900_000, Buffer.alloc(1_900_000))])),
  'NBT nested without end': repeating(1000, 2, ['limit.record'], () => bare(withNbt(repeated('0a00', 580)))),
  'NBT lists nested without end': repeating(1000, 2, ['limit.record'], () =>
    bare(withNbt(hex('0900'), repeated('0902', 580))),
  ),
  'NBT with one name throughout': repeating(20, 1, [], () =>
    bare(withNbt(hex('0a00'), repeated('01016100', 12_000), hex('00'))),
  ),
  'a count of 2^31 empty elements': repeating(10_000, 2, ['limit.record'], () =>
    bare(nbtList('00', 2 ** 31 - 1, hex(''))),
  ),
  'a count of 2^31 empty elements, padded': repeating(1000, 2, ['limit.record'], () =>
    bare(nbtList('00', 2 ** 31 - 1, Buffer.alloc(1100))),
  ),
  'bombs of empty elements': repeating(4, 40, ['limit.record'], () =>
    deflated([nbtList('00', 1_900_000, Buffer.alloc(240_000))]),
  ),
  'a count of 2^31 bytes': repeating(10_000, 2, ['game.short'], () => bare(nbtList('01', 2 ** 31 - 1, hex('')))),
  'claims nested without end': repeating(100, 2, ['limit.record'], () =>
    bare(login(766, undefined, JSON.parse(`${'{"a":'.repeat(2000)}0${'}'.repeat(2000)}`))),
  ),
}
