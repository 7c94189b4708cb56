// Against chunk payloads, the tables that name ids, and the session rules.
import * as game from '../helpers/game-packets.ts'
import { batchPayload } from '../helpers/raknet-wire.ts'
import { Conversation, type Direction } from '../helpers/raknet.ts'
import { bytes, string, varint } from '../protocols/game/harness.ts'
import { drain, START_GAME, type HostileInput } from './hostile-input.ts'

const PROTOCOL = 766
const COLUMN_END = bytes(game.biomes(1), '00')
const STONE = game.storage(0, [game.HASHES.stone])

const many = <Item>(count: number, make: (at: number) => Item) => Array.from({ length: count }, (_, at) => make(at))
const repeated = (part: Buffer, count: number) => Buffer.alloc(part.length * count, part)

type Batch = Buffer[] | { c2s: Buffer[] }

/** One clear connection that has started its game, and goes on with these deflated batches: the server's, unless marked. */
function inGame(size: number, testSize: number, codes: string[], batchOf: (at: number) => Batch): HostileInput {
  function* frames(count: number) {
    const talk = new Conversation({ key: null }).open().send('s2c', START_GAME)
    const payloads = new WeakMap<Buffer[], Buffer>()
    for (let at = 0; at < count; at++) {
      const batch = batchOf(at)
      const [direction, packets]: [Direction, Buffer[]] = 'c2s' in batch ? ['c2s', batch.c2s] : ['s2c', batch]
      if (!payloads.has(packets)) payloads.set(packets, batchPayload(packets, 'deflate', true))
      yield* drain(talk.post(direction, talk.wrap(direction, payloads.get(packets)!)))
    }
  }
  return { size, testSize, codes, frames }
}

/** Makes its value once, when first asked. */
function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined
  return () => (value ??= make())
}

/** A writer of this packet with other bytes in place of its fields `first` to `last`, and zeros elsewhere. */
function replacing(name: string, first: string, last = first, zeros = game.packet(PROTOCOL, name)) {
  const fields = game.session(PROTOCOL).keep(zeros).unmasked()!
  const [start, end] = [fields.start(fields.child(first)), fields.end(fields.child(last))]
  return (...parts: (Buffer | string)[]) => bytes(zeros.subarray(0, start), ...parts, zeros.subarray(end))
}

const withIds = replacing('add_entity', 'unique_id', 'runtime_id')
const addEntity = (id: number) => withIds(game.zigzag(id), varint(id))
const withBlocks = replacing('start_game', 'block_properties', 'block_properties', START_GAME)
const withBlocksByIndex = replacing('start_game', 'block_properties')
const withItems = replacing('start_game', 'itemstates')
const withCommands = replacing('available_commands', 'command_data')
const CHANGE_DIMENSION = game.packet(PROTOCOL, 'change_dimension')
const chunkOf = (...layers: Buffer[]) => game.levelChunk(0, 0, 1, bytes(game.subChunk(-4, ...layers), COLUMN_END))
const customBlock = (name: string, switches: number) =>
  bytes(string(name), game.nbt({ properties: many(switches, (at) => ({ name: `p${at}`, enum: [false, true] })) }))
const form = (id: number, content: object[]) =>
  bytes('64', varint(id), string(JSON.stringify({ type: 'custom_form', title: 'T', content })))
const answer = (id: number, values: unknown[]) => bytes('65', varint(id), '01', string(JSON.stringify(values)), '00')
const chat = (message: string) => bytes('09 00 00', string(message), '00 00 00')
const ITEMS = once(() => many(1500, (at) => bytes(string(`minecraft:item_${at}`), game.little(2, at + 1), '00')))
const LONG_ANSWER = once(() => many(20, () => answer(1, Array(100).fill(0))))
const ECHOES = once(() => [chat('a'.repeat(20_000))])

export const CONTENT_INPUTS: Record<string, HostileInput> = {
  'chunks with huge palettes': inGame(
    20,
    3,
    ['limit.record'],
    once(() => [chunkOf(...Array(4).fill(game.storage(16, Array(65_000).fill(game.HASHES.candle))))]),
  ),
  'chunks of many layers': inGame(
    200,
    5,
    [],
    once(() => [
      game.levelChunk(0, 0, 24, bytes(...many(24, (y) => game.subChunk(y - 4, ...Array(255).fill(STONE))), COLUMN_END)),
    ]),
  ),
  'chunks whose last index is stray': inGame(
    500,
    5,
    ['payload.palette_index'],
    once(() => [chunkOf(...Array(255).fill(game.storage(1, [1], (cell) => Number(cell === 4095))))]),
  ),
  'tiny chunks that fit no reading': inGame(
    100,
    20,
    ['payload.short'],
    once(() => Array(100).fill(game.levelChunk(0, 0, 4, bytes(repeated(bytes('0800'), 4), '01')))),
  ),
  'blobs that nobody announced': inGame(
    50,
    5,
    ['session.blob_not_asked'],
    once(() => [game.blobResponse(...many(2000, (): [bigint, Buffer] => [1n, bytes('09')]))]),
  ),
  'chunks that announce many blobs': inGame(50, 10, ['session.blob_count'], (at) => [
    game.levelChunk(
      at,
      0,
      1,
      bytes('00'),
      many(2000, (place) => BigInt(at * 2000 + place)),
    ),
  ]),
  'item tables that differ in a byte': inGame(20, 10, ['session.after_start_game'], (at) => [
    withItems(game.listOf([...ITEMS(), bytes(string(`a:${at}`), '0040 00')])),
  ]),
  'custom blocks of many states, ever new': inGame(400, 8, ['limit.record'], (at) => [
    withBlocks(game.listOf([customBlock(`a:${at}`, 18)])),
    game.updateBlock(0, 0, 0, 1),
  ]),
  'custom blocks by index, ever new': inGame(1000, 400, ['session.after_start_game'], (at) => [
    withBlocksByIndex(game.listOf([customBlock(`a:${at}`, 1)])),
    game.updateBlock(0, 0, 0, 1),
  ]),
  'commands of many overloads': inGame(
    50,
    5,
    ['session.unnamed_command'],
    once(() => {
      const overload = bytes('00', game.listOf(Array(8).fill(bytes('00 01001000 0000'))))
      return [withCommands(game.listOf([bytes('00 00 0000 00 ffffffff 00', game.listOf(Array(1000).fill(overload)))]))]
    }),
  ),
  'entities without end': inGame(40, 70, ['limit.record'], (at) =>
    many(500, (place) => addEntity(at * 500 + place + 1)),
  ),
  'entities replaced in a full table': inGame(100, 80, ['session.entity_added_twice'], (at) =>
    many(500, (place) => addEntity(at < 64 ? at * 500 + place + 1 : 1)),
  ),
  'changes of dimension without end': inGame(
    500,
    20,
    ['session.same_dimension'],
    once(() => Array(100).fill(CHANGE_DIMENSION)),
  ),
  'updates of entities that were never added': inGame(50, 40, ['session.unknown_entity'], (at) =>
    many(1000, (place) => bytes('1b', varint(at * 1000 + place + 1), '02 00')),
  ),
  'scores without end': inGame(50, 20, [], (at) => [
    bytes('6c 01', game.listOf(many(1000, (place) => bytes(game.zigzag(at * 1000 + place), string('a'), '00000000')))),
  ]),
  'forms without end': inGame(100, 20, [], (at) =>
    many(100, (place) =>
      form(at * 100 + place, Array(20).fill({ type: 'input', text: 'Password', default: `pw${place}` })),
    ),
  ),
  'short answers to long questions': inGame(500, 10, [], (at) =>
    at % 2 === 0
      ? [form(1, Array(100).fill({ type: 'dropdown', text: 'q'.repeat(1000), options: ['a'.repeat(1000)] }))]
      : { c2s: LONG_ANSWER() },
  ),
  'echoes of many passwords': inGame(200, 10, [], (at) =>
    at === 0 ? { c2s: many(64, (place) => chat(`/login ${'a'.repeat(3 + place)}`)) } : ECHOES(),
  ),
  'packets that are cut short': inGame(
    500,
    20,
    ['game.short'],
    once(() => Array(100).fill(bytes('13'))),
  ),
}
