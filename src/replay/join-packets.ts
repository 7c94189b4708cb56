// The packets that every trial of --bisect sends, because a join cannot finish without them.
import type { Role } from '../endpoint/link.ts'
import type { RecordedPacket, Session } from './script.ts'
import { SPAWN, stepOf } from './steps.ts'

/** A join needs these packets, wherever they are in the recording. */
const JOIN_PACKETS =
  /^(request_network_settings|network_settings|login|\w+_handshake|play_status|resource_pack\w+|client_cache_status|start_game|request_chunk_radius|set_local_player_as_initialized)$/
/** The game needs the first of each of these, and some servers send them after the spawn. */
const REGISTRIES =
  /^(item_registry|item_component|creative_content|biome_definition_list|available_entity_identifiers|crafting_data|chunk_radius_update|jigsaw_structure_data|voxel_shapes|dimension_data)$/
/** The game does not spawn without the chunks around the player. */
const SPAWN_CHUNKS = /^(level_chunk|subchunk|client_cache_miss_response|network_chunk_publisher_update)$/
/** The played client makes these answers anew, and uses the recorded ones as its model. */
const LIVE_ANSWERS = /^(network_stack_latency|client_cache_blob_status)$/

export function joinPacketsOf({ packets, codec }: Session, role: Role): RecordedPacket[] {
  const spawn = packets.findIndex((packet) => stepOf(packet, codec) === SPAWN)
  const seen = new Set<string>()
  return packets.filter(({ name, from }, index) => {
    if (from !== role) return false
    const isFirst = seen.size !== seen.add(name).size
    if (JOIN_PACKETS.test(name) || (isFirst && REGISTRIES.test(name))) return true
    return role === 'client' ? LIVE_ANSWERS.test(name) : index < spawn && SPAWN_CHUNKS.test(name)
  })
}
