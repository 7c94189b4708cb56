import { FIRST_RAKNET_VERSION, SERVER_PORTS } from './bedrock.ts'
import type { LayerRecord } from './record.ts'
import { ABSENT } from './fields.ts'

/** Whether this record is Bedrock's, rather than any game's RakNet or any program's WebRTC. */
export function showsBedrock(record: LayerRecord): boolean {
  const { type, side, origin } = record
  if (side?.connection.isLogged) return true
  if (type.layer === 'discovery' || type.layer === 'signal' || side?.connection.transport === 'nethernet') return true
  switch (type.name) {
    case 'batch':
      return true
    case 'open_connection_request_1':
      return (record.fields()?.numberOf('raknet_version') ?? 0) >= FIRST_RAKNET_VERSION
    case 'unconnected_ping':
    case 'unconnected_ping_open_connections':
      return SERVER_PORTS.includes(origin.destination.port)
    case 'unconnected_pong':
      return (record.fields()?.child('server') ?? ABSENT) !== ABSENT
    default:
      return type.layer === 'query' && SERVER_PORTS.includes(origin.destination.port)
  }
}
