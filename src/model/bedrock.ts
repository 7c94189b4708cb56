// The ports, versions and ids that identify Bedrock traffic.
import type { LayerRecord } from './record.ts'
import { ABSENT } from './field.ts'

/** Where a RakNet server listens by default, for IPv4 and for IPv6. */
export const SERVER_PORTS: readonly number[] = [19132, 19133]
/** NetherNet's LAN discovery. */
export const DISCOVERY_PORT = 7551
/** Other games speak RakNet 6 or older. The later versions are Mojang's. */
export const FIRST_RAKNET_VERSION = 7
/** This many bytes of a datagram never hold a credential: a frame set's header and its first frame's flags and length. */
export const CLEAR_BYTES = 7
/** The first byte of a RakNet message that is a batch. */
export const BATCH_ID = 0xfe

/** Whether this record is Bedrock's, rather than any game's RakNet or any program's WebRTC. A ping shows no game. */
export function showsBedrock(record: LayerRecord): boolean {
  const { type, side, origin } = record
  if (side?.connection.isLogged) return true
  if (type.layer === 'discovery' || type.layer === 'signal' || side?.connection.transport === 'nethernet') return true
  switch (type.name) {
    case 'batch':
      return true
    case 'open_connection_request_1':
      return (record.fields()?.numberOf('raknet_version') ?? 0) >= FIRST_RAKNET_VERSION
    case 'unconnected_pong':
      return (record.fields()?.child('server') ?? ABSENT) !== ABSENT
    default:
      return type.layer === 'query' && SERVER_PORTS.includes(origin.destination.port)
  }
}
