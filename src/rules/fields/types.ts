// The types that the client expects of NBT tags and of entity metadata.
import { ABSENT, type Fields } from '../../model/field.ts'
import type { ProblemKind } from '../../model/problem.ts'
import { parseInterval, type Interval } from '../../protocols/game/schema/bounds.ts'
import { METADATA_PACKETS } from '../../protocols/game/names/ids.ts'
import type { FieldCheck, Judge } from './field-check.ts'

const FATAL_TAG: ProblemKind = {
  code: 'session.block_definition',
  severity: 'error',
  meaning:
    "From 1.20.10 to 1.26.45: in a custom block's NBT, a compound that the client needs is missing or has another type",
  cause: 'The server writes a component in the form of another version, or puts a tag at the wrong depth',
  evidence: "The game crashes: Geyser pull 5858, Allay's BlockStateDefinition",
}
const WRONG_TAG: ProblemKind = {
  code: 'session.nbt_type',
  severity: 'warning',
  meaning: 'A known NBT tag of an item, a block entity, a trade or a registry is missing or has another type',
  cause: "The server sends Java Edition's form, or its language chose the tag's type",
  evidence:
    "The client ignores the tag: ViaBedrock's ItemRewriter. The types are those that Geyser and Dragonfly write",
}
const WRONG_METADATA: ProblemKind = {
  code: 'session.metadata_type',
  severity: 'warning',
  meaning: "A key of an entity's metadata has another type than the game gives it",
  cause: "The server uses another version's key, or its language chose the type",
  evidence: "The client ignores the value: Geyser commit 4237503d6. The types are those that Mojang's server sends",
}

export const TYPE_PROBLEMS: readonly ProblemKind[] = [FATAL_TAG, WRONG_TAG, WRONG_METADATA]

interface NbtSchema {
  readonly kind: ProblemKind
  readonly packets: string
  readonly protocols?: Interval
  /** The declared path of the NBT. */
  readonly path: string
  /** By the path of a tag inside the NBT, its type. A `!` marks a tag that its parent must have. */
  readonly tags: Readonly<Record<string, string>>
}

const BLOCK_STATE = { packets: 'start_game', path: 'block_properties.state' }

const BLOCK_ENTITY_TAGS: NbtSchema['tags'] = {
  id: 'string',
  x: 'int',
  y: 'int',
  z: 'int',
  Items: 'list',
  FrontText: 'compound',
  'FrontText/Text': 'string',
  'BackText/Text': 'string',
  CustomName: 'string',
}

export const NBT_SCHEMAS: readonly NbtSchema[] = [
  {
    kind: FATAL_TAG,
    protocols: parseInterval('594..2169'),
    ...BLOCK_STATE,
    tags: Object.fromEntries(
      ['components', 'permutations/components'].flatMap((parent) => [
        [`${parent}/minecraft:material_instances/mappings`, 'compound!'],
        [`${parent}/minecraft:material_instances/materials`, 'compound!'],
        [`${parent}/minecraft:material_instances/materials/*`, 'compound'],
      ]),
    ),
  },
  {
    kind: WRONG_TAG,
    ...BLOCK_STATE,
    tags: {
      components: 'compound',
      menu_category: 'compound',
      'menu_category/category': 'string',
      molangVersion: 'int',
      permutations: 'list',
      'permutations/condition': 'string!',
      properties: 'list',
      'properties/name': 'string!',
      'properties/enum': 'list!',
      'vanilla_block_data/block_id': 'int',
      'components/minecraft:geometry/identifier': 'string',
      'components/minecraft:material_instances/materials/*/texture': 'string',
      'components/minecraft:collision_box': 'compound',
      'components/minecraft:selection_box': 'compound',
    },
  },
  {
    kind: WRONG_TAG,
    packets: '*',
    path: '*.nbt.nbt',
    tags: {
      display: 'compound',
      'display/Name': 'string',
      'display/Lore': 'list',
      ench: 'list',
      'ench/id': 'short!',
      'ench/lvl': 'short!',
      Damage: 'int',
      RepairCost: 'int',
      map_uuid: 'long',
    },
  },
  {
    kind: WRONG_TAG,
    packets: '{item_registry,item_component}',
    path: '*.nbt',
    tags: { components: 'compound', 'components/item_properties': 'compound' },
  },
  { kind: WRONG_TAG, packets: 'block_entity_data', path: 'nbt', tags: BLOCK_ENTITY_TAGS },
  {
    kind: WRONG_TAG,
    packets: 'update_trade',
    path: 'offers',
    tags: { Recipes: 'list', 'Recipes/tier': 'int', 'Recipes/buyA': 'compound', 'Recipes/sell': 'compound' },
  },
  {
    kind: WRONG_TAG,
    packets: 'available_entity_identifiers',
    path: 'nbt',
    tags: { idlist: 'list', 'idlist/id': 'string!' },
  },
  {
    kind: WRONG_TAG,
    packets: 'sync_entity_property',
    path: 'nbt',
    tags: { type: 'string', properties: 'list', 'properties/name': 'string!', 'properties/type': 'int!' },
  },
]

/** Only keys on which Mojang's server and Cloudburst's protocol library agree. */
export const METADATA_TYPES: Readonly<Record<string, string>> = {
  byte: 'color potion_ambient player_flags container_type always_show_nametag',
  short: 'air max_airdata_max_air',
  int: 'health variant potion_color mark_variant container_base_size fuse_length',
  long: 'flags flags_extended owner_eid target_eid lead_holder_eid',
  float: 'scale boundingbox_width boundingbox_height',
  string: 'nametag score_tag interact_text',
  vec3i: 'player_bed_position',
  vec3f: 'rider_seat_position',
}
const TYPE_OF_KEY: ReadonlyMap<string, string> = new Map(
  Object.entries(METADATA_TYPES).flatMap(([type, keys]) => keys.split(' ').map((key) => [key, type] as const)),
)

/** The tag's own type is judged at the tag, and its presence at its parent. */
export function tagChecks({ kind, packets, protocols, path, tags }: NbtSchema): FieldCheck[] {
  const effect = kind === FATAL_TAG ? 'the game crashes' : 'the client cannot use it'
  return Object.entries(tags).flatMap(([tagPath, declared]) => {
    const steps = [path, ...tagPath.split('/')]
    const [name, type] = [steps[steps.length - 1], declared.replace('!', '')]
    const hasType: Judge = (fields, row) =>
      typeOf(fields, row) !== type && `is an NBT ${typeOf(fields, row)}, and must be an NBT ${type}`
    const isPresent: Judge = (fields, row) =>
      fields.field(row).kind === 'group' &&
      fields.child(name, row) === ABSENT && { row, field: name, text: `is missing, and must be an NBT ${type}` }
    const base = { kind, packets, protocols, effect, sender: 's2c' } as const
    return [
      { ...base, path: steps.join('/'), judgesList: true, judgeFor: () => hasType },
      ...(declared === type ? [] : [{ ...base, path: steps.slice(0, -1).join('/'), judgeFor: () => isPresent }]),
    ]
  })
}

function typeOf(fields: Fields, row: number): string {
  return fields.field(row).type.replace('nbt ', '')
}

const hasMetadataType: Judge = (fields, entry) => {
  const [key, type] = [fields.textOf('key', entry), fields.textOf('type', entry)]
  const due = TYPE_OF_KEY.get(key)
  // A type that does not exist is for the enum's check to report.
  if (due === undefined || due === type || /^\d/.test(type)) return false
  return { row: fields.child('type', entry), text: `is ${type}, and the key ${key} takes ${due}` }
}

export const TYPE_CHECKS: readonly FieldCheck[] = [
  ...NBT_SCHEMAS.flatMap(tagChecks),
  {
    kind: WRONG_METADATA,
    packets: `{${METADATA_PACKETS.join()}}`,
    path: 'metadata',
    protocols: parseInterval('431..'),
    sender: 's2c',
    effect: 'the client ignores the value',
    judgeFor: () => hasMetadataType,
  },
]
