// bedshark names packets as minecraft-data does. These are the names that Mojang and gophertunnel have for them.

/** Other projects' packet names that still differ from ours after `plainForm` has normalized them. */
const OTHER_NAMES: Readonly<Record<string, string>> = {
  AgentActionEvent: 'agent_action',
  AutomationClientConnect: 'initiate_web_socket_connection',
  ChunkRadiusUpdated: 'chunk_radius_update',
  ClientboundControlSchemeSet: 'clientbound_controls_scheme',
  ClientboundDebugRenderer: 'debug_renderer',
  CompressedBiomeDefinitionList: 'compressed_biome_definitions',
  DebugDrawer: 'server_script_debug_drawer',
  EducationResourceURI: 'edu_uri_resource_packet',
  LegacyTelemetryEvent: 'event',
  MoveActorAbsolute: 'move_entity',
  PassengerJump: 'rider_jump',
  PlayerStartItemCooldown: 'client_start_item_cooldown',
  PlayerToggleCrafterSlotRequest: 'toggle_crafter_slot_request',
  PositionTrackingDBClientRequest: 'position_tracking_db_request',
  PositionTrackingDBServerBroadcast: 'position_tracking_db_broadcast',
  ServerPlayerPostMovePosition: 'server_post_move',
  StructureTemplateDataRequest: 'structure_template_data_export_request',
  StructureTemplateDataResponse: 'structure_template_data_export_response',
  UpdateEquip: 'update_equipment',
}

/** Their AddEntity and RemoveEntity are not the packets that minecraft-data calls so: those are AddActor and RemoveActor. */
const ECS_PACKET = /^(Add|Remove)Entity(Packet)?$/

/** Ignores case, underscores, the ending "Packet", British spelling, and "actor" for "entity". */
function plainForm(name: string): string {
  const lower = name
    .toLowerCase()
    .replaceAll('_', '')
    .replace(/packet$/, '')
  return lower
    .replace('actor', 'entity')
    .replace(/(arm|behavi)our/, '$1or')
    .replace('initialised', 'initialized')
}

/** bedshark's name, among `known`, for a packet that is named in any of these ways. Else the name as it is. */
export function packetNameFor(name: string, known: readonly string[]): string {
  if (known.includes(name)) return name
  const ecs = ECS_PACKET.exec(name)?.[1].toLowerCase()
  const plain = plainForm(name)
  const other = ecs
    ? `${ecs}_ecs_entity`
    : Object.entries(OTHER_NAMES).find(([theirs]) => plainForm(theirs) === plain)?.[1]
  return known.find((ours) => (other === undefined ? plainForm(ours) === plain : ours === other)) ?? name
}
