// Other tools' logs often start after the Login, or leave out the network settings. A live peer needs those steps.
import type { Role } from '../endpoint/link.ts'
import type { Values } from './packet-codec.ts'
import { hasPacket, type RecordedPacket, type Session } from './script.ts'
import { PACK_RESPONSE } from './steps.ts'

const FIRST_WITH_SETTINGS = 554
const OPENING_PACKETS = /^(request_network_settings|network_settings|\w+_handshake|resource_pack)/

type MadeUpPacket = readonly [from: Role, name: string, fields?: Values]

/**
 * Returns the session with the missing steps before `start_game` made up, or null if it cannot be played in this role.
 */
export function withOpening(session: Session, role: Role): Session | null {
  const { packets, protocol, version, codec } = session
  const settings: MadeUpPacket[] = [
    ['client', 'request_network_settings', { client_protocol: protocol }],
    ['server', 'network_settings', { compression_threshold: 1 }],
  ]
  const prefixed = (opening: readonly MadeUpPacket[], rest: readonly RecordedPacket[]): Session => {
    const [{ at, number }] = packets
    const madeUp = [...(protocol >= FIRST_WITH_SETTINGS ? settings : []), ...opening].map(
      ([from, name, fields], index) => {
        const packet = name === 'login' ? { name, bytes: Buffer.of(1) } : codec.compose(name, fields)
        return { ...packet, number, frame: 0, at, from, batch: -1 - index, isWhole: true }
      },
    )
    return { ...session, packets: [...madeUp, ...rest] }
  }
  if (hasPacket(session, 'login')) {
    if (protocol < FIRST_WITH_SETTINGS || settings.every(([, name]) => hasPacket(session, name))) return session
    const rest = packets.filter(({ name }) => !name.endsWith('network_settings'))
    return prefixed([], rest)
  }

  const start = packets.findIndex(({ name }) => name === 'start_game')
  if (role === 'client' || start === -1) return null
  const opening: MadeUpPacket[] = [
    ['client', 'login'],
    ['server', 'play_status', { status: 'login_success' }],
    ['server', 'resource_packs_info'],
    ['client', PACK_RESPONSE, { response_status: 'have_all_packs' }],
    ['server', 'resource_pack_stack', { game_version: version }],
    ['client', PACK_RESPONSE, { response_status: 'completed' }],
  ]
  const isOpening = ({ name }: RecordedPacket): boolean => OPENING_PACKETS.test(name) || name === 'play_status'
  const rest = packets.filter((packet, index) => index >= start || !isOpening(packet))
  return prefixed(opening, rest)
}

/**
 * Returns the session with no packs on offer. The packs of an anonymized copy cannot be opened, and no client has them.
 */
export function withoutPacks(session: Session): Session {
  const { packets, codec } = session
  const strip = (packet: RecordedPacket): RecordedPacket => {
    if (!packet.isWhole || !/^resource_pack(s_info|_stack)$/.test(packet.name)) return packet
    const fields = Object.entries(codec.fieldsOf(packet).object()).map(([name, value]) => [
      name,
      Array.isArray(value) && name.endsWith('_packs') ? [] : value,
    ])
    return { ...packet, ...codec.compose(packet.name, Object.fromEntries(fields)) }
  }
  return { ...session, packets: packets.map(strip) }
}
