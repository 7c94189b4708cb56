// Game packets as they are after decryption and decompression, damaged.
import { applyCorrections } from '../../src/protocols/game/schema/corrections/apply.ts'
import { readReleases } from '../../src/build/minecraft-data.ts'
import { login } from '../protocols/game/logins.ts'
import { RandomPackets } from '../protocols/game/random-packets.ts'
import { gamePacket, settingsRequest, varint } from '../helpers/raknet-wire.ts'
import { SAMPLES, TOKENS } from './corpus.ts'
import { mutateBytes, mutateJson, mutateText } from './mutations.ts'
import type { Random } from './random.ts'

export const RELEASES = readReleases()
const PACKETS_PER_INPUT = 12
const LONGEST_CLAIM = 500

/** For each release: its packets' ids and bodies, and a writer of bytes that follow them. */
const writers = new Map<number, { bodies: [number, unknown][]; names: Record<number, string>; writer: RandomPackets }>()

export function writerFor({ types, ...release }: (typeof RELEASES)[number]) {
  if (!writers.has(release.protocol)) {
    const corrected: any = applyCorrections(release, types)
    const [names, params] = corrected.mcpe_packet[1].map(({ type }: any) => type[1])
    const bodies = Object.entries<string>(names.mappings)
      .filter(([, name]) => !/login|server_to_client_handshake/.test(name))
      .map(([id, name]): [number, unknown] => [Number(id), params.fields[name]])
    const byId = Object.fromEntries(Object.entries<string>(names.mappings).map(([id, name]) => [Number(id), name]))
    writers.set(release.protocol, { bodies, names: byId, writer: new RandomPackets(corrected, 0) })
  }
  return writers.get(release.protocol)!
}

/** A connection's opening: a version that has a schema, one that has none, or no word of it. */
function opening(random: Random, protocol: number): Buffer[] {
  return random.oneIn(5) ? [] : [settingsRequest(random.oneIn(8) ? random.small(5000) : protocol)]
}

const times = (make: () => Buffer) => Array.from({ length: PACKETS_PER_INPUT }, make)

function samplePackets(random: Random): Buffer[] {
  const { packets, protocol } = random.pick(SAMPLES)
  return [...opening(random, protocol), ...times(() => mutateBytes(random, random.pick(packets).bytes))]
}

function otherIds(random: Random): Buffer[] {
  const { packets } = random.pick(SAMPLES)
  const underAnyId = () => {
    const { bytes } = random.pick(packets)
    return gamePacket(random.below(360), bytes.subarray(bytes[0] < 0x80 ? 1 : 2))
  }
  return [...opening(random, random.pick(RELEASES).protocol), ...times(underAnyId)]
}

/** The samples hold few kinds of packet, so these start from bytes that follow the schema. */
function everyLayout(random: Random): Buffer[] {
  const release = random.pick(RELEASES)
  const { bodies, writer } = writerFor(release)
  writer.seed = random.below(2 ** 32)
  const damaged = () => mutateBytes(random, writer.packet(...random.pick(bodies)), 1)
  return [...opening(random, release.protocol), ...times(damaged)]
}

/** The header and claims of each token in the samples, without their skins. */
const OPENED_TOKENS = TOKENS.map((token) => {
  const [header, claims, signature] = token.split('.')
  const shorten = (_: string, value: unknown) => (typeof value === 'string' ? value.slice(0, LONGEST_CLAIM) : value)
  const parts = [header, claims].map((part) => JSON.parse(Buffer.from(part, 'base64url').toString(), shorten))
  return { parts, signature }
})

function loginTokens(random: Random): Buffer[] {
  const json = (value: unknown) => {
    const text = JSON.stringify(random.oneIn(3) ? mutateJson(random, value) : value)
    return random.oneIn(12) ? mutateText(random, text) : text
  }
  const token = () => {
    const { parts, signature } = random.pick(OPENED_TOKENS)
    return [...parts.map((part) => Buffer.from(json(part)).toString('base64url')), signature].join('.')
  }
  const chain = json({ chain: [token(), token()] })
  const identity = random.oneIn(2) ? chain : json({ AuthenticationType: 0, Certificate: chain, Token: token() })
  const handshake = token()
  const packets = [
    login(random.pick(RELEASES).protocol, identity, token()),
    gamePacket(3, varint(Buffer.byteLength(handshake)), handshake),
  ]
  return packets.map((packet) => (random.oneIn(3) ? mutateBytes(random, packet) : packet))
}

export const PACKET_INPUTS = { samplePackets, otherIds, everyLayout, loginTokens }
