// Both directions of a session that has started, so that the damage reaches payloads, names, trackers and rules.
import * as game from '../helpers/game-packets.ts'
import { settingsRequest } from '../helpers/raknet-wire.ts'
import { DIRECTIONS, type Direction } from '../helpers/raknet.ts'
import { bytes, string } from '../protocols/game/harness.ts'
import { SAMPLES } from './corpus.ts'
import { mutateBytes, mutateJson, mutateOrder, mutateSome, mutateText } from './mutations.ts'
import { RELEASES, writerFor } from './packet-inputs.ts'
import type { Random } from './random.ts'

export interface Sent {
  direction: Direction
  bytes: Buffer
}

/** The version of the packets that helpers/game-packets.ts writes. */
const PROTOCOL = 766
const START = game.hashedStart(PROTOCOL)
const START_BY_INDEX = game.packet(PROTOCOL, 'start_game')
const START_FIELDS = game.session(PROTOCOL).keep(START).unmasked()!
const BLOCK_LIST_AT = START_FIELDS.start(START_FIELDS.child('block_properties'))
/** The packets that trackers and rules read. */
const FOLLOWED =
  /start_game|chunk|cache|entity|add_player|player_list|container|inventory|form|pack|item|biome|command|dimension|status|score|objective|block|map|skin|text|disconnect|violation/

const fromClient = (bytes: Buffer): Sent => ({ direction: 'c2s', bytes })
const fromServer = (bytes: Buffer): Sent => ({ direction: 's2c', bytes })
const opening = (start = START) => [fromClient(settingsRequest(PROTOCOL)), fromServer(start)]
const some = <Item>(random: Random, most: number, make: (at: number) => Item) =>
  Array.from({ length: 1 + random.small(most) }, (_, at) => make(at))

/** A sample's session with packets lost, repeated, swapped and changed. */
function sampleSessions(random: Random): Sent[] {
  const { packets, protocol } = random.pick(SAMPLES)
  const kept = packets.filter(
    ({ name }, at) => packets.findIndex((other) => other.name === name) === at || random.oneIn(8),
  )
  const damaged = mutateSome<Sent>(random, mutateOrder(random, kept), (sent) => ({
    direction: random.oneIn(8) ? random.pick(DIRECTIONS) : sent.direction,
    bytes: mutateBytes(random, sent.bytes, 1),
  }))
  return [fromClient(settingsRequest(protocol)), ...damaged]
}

/** Packets that fit their layout and make no sense together, in any version. */
function senselessSessions(random: Random): Sent[] {
  const release = random.pick(RELEASES)
  const { bodies, names, writer } = writerFor(release)
  writer.seed = random.below(2 ** 32)
  const followed = bodies.filter(([id]) => FOLLOWED.test(names[id]))
  const start = bodies.find(([id]) => names[id] === 'start_game')!
  const chosen = Array.from({ length: 8 }, () => random.pick(followed))
  return [
    fromClient(settingsRequest(release.protocol)),
    fromServer(writer.packet(...start)),
    ...Array.from({ length: 24 }, () =>
      (random.oneIn(4) ? fromClient : fromServer)(writer.packet(...random.pick(chosen))),
    ),
  ]
}

function chunkPayloads(random: Random): Sent[] {
  const damaged = (payload: Buffer) => (random.oneIn(2) ? mutateBytes(random, payload) : payload)
  const entry = (isNbt: boolean) =>
    isNbt ? { name: 'minecraft:stone', states: { lit: true } } : random.pick([...Object.values(game.HASHES), 0, 7])
  const layer = () => {
    const isNbt = random.oneIn(4)
    const palette = some(random, 5, () => entry(isNbt))
    const bits = random.pick([0, 0, 1, 2, 3, 5, 16])
    return game.storage(bits, palette, (cell) => cell % (palette.length + Number(cell === 4095)))
  }
  const subChunk = (at: number) => game.subChunk(at - 4, ...some(random, 3, layer))
  const blockEntity = game.nbt({ id: 'Sign', x: random.small(40), y: 0, z: 0, Text: 'A' })
  const rest = bytes('00', blockEntity)
  const chunk = () => {
    const all = some(random, 3, subChunk)
    const count = random.pick([all.length, all.length, all.length + 1, 0, -1])
    return game.levelChunk(random.below(2), 0, count, damaged(bytes(...all, game.biomes(1), rest)))
  }
  const packets = [
    chunk(),
    game.levelChunk(0, 1, 1, damaged(rest), [1n, 2n]),
    game.blobResponse([1n, damaged(subChunk(0))], [2n, damaged(game.biomes(1))], [3n, damaged(subChunk(0))]),
    game.subChunks(0, 0, [0, 1, damaged(bytes(subChunk(4), blockEntity)), random.bytes(256)], [1, 6, bytes()]),
    game.updateBlock(random.small(40), random.small(400), 0, game.HASHES.candle, random.small(3)),
    chunk(),
  ]
  const sent = mutateSome(random, mutateOrder(random, packets), (packet) => mutateBytes(random, packet, 1))
  return [...opening(), ...sent.map(fromServer)]
}

function customBlocks(random: Random): Sent[] {
  const lamp = game.nbt({
    properties: [
      { name: 'a:level', enum: [1, 2, 3] },
      { name: 'a:kind', enum: ['x', 'y'] },
    ],
    traits: [{ enabled_states: { cardinal_direction: true } }],
  })
  const blocks = some(random, 3, (at) => bytes(string(mutateText(random, `a:${at}`)), mutateBytes(random, lamp, 2)))
  const empty = random.pick([START, START_BY_INDEX])
  const start = bytes(empty.subarray(0, BLOCK_LIST_AT), game.listOf(blocks), empty.subarray(BLOCK_LIST_AT + 1))
  const updates = some(random, 6, () => game.updateBlock(0, 0, 0, random.small(2 ** 32)))
  return [...opening(start), ...updates.map(fromServer)]
}

function forms(random: Random): Sent[] {
  const content = [
    { type: 'label', text: { rawtext: [{ text: 'Hello' }] } },
    { type: 'input', text: 'Password', default: 'a' },
    { type: 'dropdown', text: 'Size', options: ['S', 'M'] },
  ]
  const json = (value: unknown) => {
    const text = JSON.stringify(random.oneIn(2) ? mutateJson(random, value) : value)
    return string(random.oneIn(8) ? mutateText(random, text) : text)
  }
  const exchange = () => {
    const [form, answer] = random.pick([
      [{ type: 'custom_form', title: 'T', content }, [null, 'secret', 1]],
      [{ type: 'modal', title: 'T', content: 'Sure?', button1: 'Yes', button2: 'No' }, true],
      [{ type: 'form', title: 'T', content: 'Go', buttons: [{ text: 'A' }, { text: 'B' }] }, 1],
    ])
    return [fromServer(bytes('64 05', json(form))), fromClient(bytes('65 05 01', json(answer), '00'))]
  }
  return [...opening(), ...Array.from({ length: 6 }, exchange).flat()]
}

export const SESSION_INPUTS = { sampleSessions, senselessSessions, chunkPayloads, customBlocks, forms }

export const anySession = (random: Random) => random.pick(Object.values(SESSION_INPUTS))(random)
