// General rules about the fields of one packet: keys are unique, indexes lie in their tables, sizes agree, JSON parses.
import { createRequire } from 'node:module'
import type * as Jsonc from 'jsonc-parser'
import { ABSENT, ROOT } from '../../model/field.ts'
import { isObject } from '../../model/json.ts'
import type { ProblemKind } from '../../model/problem.ts'
import { parseInterval } from '../../protocols/game/schema/bounds.ts'
import { count } from '../../support/text.ts'
import { quotedName } from '../rule.ts'
import type { FieldCheck, Judge } from './field-check.ts'

const DUPLICATE: ProblemKind = {
  code: 'session.duplicate_key',
  severity: 'warning',
  meaning: 'Two entries of a list have the same name or id, by which the client tells them apart',
  cause: 'Two plugins register one name, or a counter starts again',
  evidence:
    "Equal recipe ids crashed 1.16.200 (Geyser's InventoryUtils), and equal commands 1.14 (Geyser commit 549fe1d47)",
}
const DANGLING: ProblemKind = {
  code: 'session.bad_index',
  severity: 'warning',
  meaning: 'An index points past the end of a list in the same packet',
  cause: 'The server removed entries and kept the old indexes',
  evidence: 'The packet contradicts itself. What the client does is not known',
}
const WRONG_SIZE: ProblemKind = {
  code: 'session.size_mismatch',
  severity: 'warning',
  meaning: 'An image, a map or a shaped recipe does not hold its `width` times its `height`',
  cause: 'The data and its size come from different places, such as a skin that was resized',
  evidence: "gophertunnel's skin.go and recipe.go refuse it. The game was not tried",
}
const BAD_JSON: ProblemKind = {
  code: 'session.bad_json',
  severity: 'warning',
  meaning: 'A form, a raw text or another text that must be JSON does not parse, or is not what its packet takes',
  cause: 'An object was turned into text without a serializer, or plain text was sent with a JSON type',
  evidence: "The client shows nothing, or an error form: ViaBedrock's ChatPackets, HudPackets and InventoryPackets",
}
const BAD_GEOMETRY: ProblemKind = {
  code: 'session.skin_geometry',
  severity: 'error',
  meaning: "From 1.26.40: a skin's `geometry_data` is empty, or is no JSON object",
  cause: "A plugin makes a non-player character's skin from an image alone",
  evidence: 'The client leaves: PowerNukkitX issue 2968, BetterAltay pull 351',
}

export const RELATION_PROBLEMS: readonly ProblemKind[] = [DUPLICATE, DANGLING, WRONG_SIZE, BAD_JSON, BAD_GEOMETRY]

/** Packet and path. Mojang's server repeats `recipe_id`, and Geyser the names of command enums, so those are no keys. */
export const KEYS: readonly (readonly [string, string])[] = [
  ['available_commands', 'command_data.name'],
  ['available_commands', 'dynamic_enums.name'],
  ['biome_definition_list', 'biome_definitions.name_index'],
  ['camera_presets', 'presets.name'],
  ['crafting_data', '{recipes.recipe,*_recipes}.network_id'],
  ['creative_content', 'items.entry_id'],
  ['dimension_data', 'definitions.id'],
  ['item_component', 'entries.name'],
  ['{start_game,item_registry}', 'itemstates.name'],
  ['{start_game,item_registry}', 'itemstates.runtime_id'],
  ['player_auth_input', 'input_data'],
  ['resource_packs_info', 'behaviour_packs.uuid'],
  ['resource_packs_info', 'texture_packs.uuid'],
  ['start_game', 'block_properties.name'],
  ['trim_data', 'patterns.pattern'],
  ['trim_data', 'materials.material'],
]

/** Packet, the path of an index, and the list at the top of the packet that it points into. */
export const INDEXES: readonly (readonly [string, string, string])[] = [
  ['available_commands', 'command_data.chained_subcommand_offsets', 'chained_subcommands'],
  ['available_commands', 'chained_subcommands.values.index', 'chained_subcommand_values'],
  ['available_commands', 'enum_constraints.value_index', 'enum_values'],
  ['available_commands', 'enum_constraints.enum_index', 'enums'],
  ['biome_definition_list', 'biome_definitions.{name_index,tags}', 'string_list'],
  ['creative_content', 'items.group_index', 'groups'],
]

/** Packet, the path of a group with a `width` and a `height`, its data, and how many bytes or items each cell has. */
export const SIZES: readonly (readonly [string, string, string, number])[] = [
  ['{player_list,player_skin}', '*.{skin_data,cape_data,skin_image}', 'data', 4],
  ['clientbound_map_item_data', '{,texture}', 'pixels', 1],
  ['crafting_data', 'shaped*_recipes', 'input', 1],
]

/** Packet, the path of a group, its JSON text, and what that must be. Only the text of a form may not be empty. */
export const JSON_TEXTS: readonly (readonly [string, string, string, 'object' | 'array'])[] = [
  ['{modal_form_request,server_settings_response}', '', 'data', 'object'],
  ['text', '', 'message', 'object'],
  ['set_title', '', 'text', 'object'],
  ['npc_dialogue', '', 'action_json', 'array'],
  ['spawn_particle_effect', '', 'molang_variables', 'array'],
  ['feature_registry', 'features', 'options', 'object'],
  ['{player_list,player_skin}', '{*.skin_data,skin}', 'skin_resource_pack', 'object'],
]

const newSet = (): Set<unknown> => new Set()

function isUnique(): Judge {
  const judge: Judge = (fields, row, memory) => {
    const { kind } = fields.field(row)
    if (kind === 'flags' || kind === 'group') return false
    const key = kind === 'text' ? fields.value(row) : fields.number(row)
    const seen = memory.get(judge, newSet)
    return (
      seen.size === seen.add(key).size &&
      `is ${kind === 'text' ? quotedName(fields, row) : key}, as in an earlier entry`
    )
  }
  return judge
}

/** -1 stands for no entry, also where the index is unsigned. */
const NO_ENTRY: readonly number[] = [-1, 0xffff, 0xffffffff]

function pointsInto(list: string): Judge {
  const judge: Judge = (fields, row, memory) => {
    const size = memory.get(judge, () => fields.childCount(fields.child(list)))
    const index = fields.number(row)
    return (
      (index < 0 || index >= size) && !NO_ENTRY.includes(index) && `points at ${list}[${index}], and there are ${size}`
    )
  }
  return judge
}

function fillsArea(name: string, perCell: number): Judge {
  return (fields, group) => {
    const row = fields.child(name, group)
    const [width, height] = [fields.numberOf('width', group), fields.numberOf('height', group)]
    if (row === ABSENT || Number.isNaN(width * height)) return false
    const bytes = fields.bytes(row)
    const [size, due] = [bytes?.length ?? fields.childCount(row), width * height * perCell]
    return (
      size !== due && {
        row,
        text: `has ${count(size, bytes ? 'byte' : 'item')}, and ${width} by ${height} needs ${due}`,
      }
    )
  }
}

/** The game's parser takes comments, trailing commas and raw line breaks. Returns undefined for what it cannot parse. */
function parseLeniently(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    const jsonc: typeof Jsonc = createRequire(import.meta.url)('jsonc-parser')
    const errors: Jsonc.ParseError[] = []
    try {
      // eslint-disable-next-line no-control-regex
      const value = jsonc.parse(text.replace(/^\ufeff|\/\/[^"\n]*$|[\0-\x1f]/gm, ' '), errors, {
        allowTrailingComma: true,
      })
      return errors.length === 0 ? value : undefined
    } catch {
      // Its brackets are nested too deeply for the stack.
      return undefined
    }
  }
}

function holdsJson(name: string, top: 'object' | 'array', mayBeEmpty: boolean): Judge {
  return (fields, group) => {
    const row = fields.child(name, group)
    // `text` and `set_title` hold JSON only under some of their types.
    const type = group === ROOT ? fields.textOf('type') : ''
    if (row === ABSENT || (type !== '' && !type.includes('json'))) return false
    const text = String(fields.value(row))
    if (text === '') return !mayBeEmpty && { row, text: 'is empty' }
    const value = parseLeniently(text)
    const fits = (value === null && name !== 'data') || (top === 'array' ? Array.isArray(value) : isObject(value))
    if (!fits) return { row, text: value === undefined ? 'is not JSON' : `is not a JSON ${top}` }
    const fault = isObject(value) && (name === 'data' ? formFault(value) : type !== '' && rawTextFault(value))
    return fault && { row, text: fault }
  }
}

function rawTextFault({ rawtext }: Record<string, unknown>): string | false {
  return !Array.isArray(rawtext) && 'has no list "rawtext"'
}

function formFault({ type, content }: Record<string, unknown>): string | false {
  if (type !== 'form' && type !== 'modal' && type !== 'custom_form')
    return 'has no "type" of form, modal or custom_form'
  for (const [index, element] of (Array.isArray(content) ? content : []).entries()) {
    if (!isObject(element)) return `has no object at content[${index}]`
    const choices = element.options ?? element.steps
    const [chosen, min, max] = [element.default, element.min, element.max].map((n) => (typeof n === 'number' ? n : NaN))
    if (Array.isArray(choices) && choices.length > 0 && (chosen < 0 || chosen >= choices.length)) {
      return `has the default ${chosen} at content[${index}], which has ${count(choices.length, 'choice')}`
    }
    if (min > max) return `has a slider at content[${index}] whose min is above its max`
  }
  return false
}

function check(kind: ProblemKind, effect: string, packets: string, path: string, judge: Judge): FieldCheck {
  return { kind, effect, packets, path, judgeFor: () => judge }
}

export const RELATION_CHECKS: readonly FieldCheck[] = [
  ...KEYS.map(([packets, path]) => ({
    ...check(DUPLICATE, 'the receiver cannot tell the two apart', packets, path, isUnique()),
    protocols: packets === 'player_auth_input' ? parseInterval('2168..') : undefined,
  })),
  ...INDEXES.map(([packets, path, list]) =>
    check(DANGLING, 'the client has no such entry', packets, path, pointsInto(list)),
  ),
  ...SIZES.map(([packets, path, data, perCell]) =>
    check(WRONG_SIZE, 'some receivers refuse the packet', packets, path, fillsArea(data, perCell)),
  ),
  ...JSON_TEXTS.map(([packets, path, name, top]) =>
    check(BAD_JSON, 'the client cannot show it', packets, path, holdsJson(name, top, name !== 'data')),
  ),
  {
    ...check(
      BAD_JSON,
      'the client cannot show it',
      '{player_list,player_skin}',
      '{*.skin_data,skin}',
      holdsJson('geometry_data', 'object', true),
    ),
    protocols: parseInterval('..2167'),
  },
  {
    ...check(
      BAD_GEOMETRY,
      'the client leaves',
      '{player_list,player_skin}',
      '{*.skin_data,skin}',
      holdsJson('geometry_data', 'object', false),
    ),
    protocols: parseInterval('2168..'),
    sender: 's2c',
  },
]
