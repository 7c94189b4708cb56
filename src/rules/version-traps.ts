import { ABSENT, type Fields } from '../model/field.ts'
import type { ProblemKind } from '../model/problem.ts'
import { bytesOf, quotedName, serverFields, type SessionRule } from './rule.ts'

/** A value that is known to crash the game, in the protocols from `first` to `last`. */
interface Trap extends ProblemKind {
  readonly packet: string
  readonly first: number
  readonly last: number
  /** What is wrong with the packet, or false. */
  readonly find: (fields: Fields) => string | false
}

const LARGEST_RADIUS = 96

const TRAPS: readonly Trap[] = [
  {
    code: 'session.empty_text',
    severity: 'error',
    meaning: 'In 1.21.130: a `text` has an empty message',
    cause: 'A plugin prints a blank line. Send a space',
    evidence: "The game crashes: TextPacket.php of PocketMine-MP's BedrockProtocol",
    packet: 'text',
    first: 898,
    last: 898,
    find: (fields) => bytesOf(fields, 'message')?.length === 0 && 'the message is empty',
  },
  {
    code: 'session.empty_recipe_list',
    severity: 'error',
    meaning: 'In 1.20.60: `unlocked_recipes` adds or removes no recipes',
    cause: 'None of the recipes could be translated',
    evidence: "The game crashes: Geyser's JavaRecipeBookAddTranslator",
    packet: 'unlocked_recipes',
    first: 649,
    last: 649,
    find: (fields) =>
      ['newly_unlocked', 'remove_unlocked'].includes(fields.textOf('unlock_type')) &&
      fields.childCount(fields.child('recipes')) === 0 &&
      'the list of recipes is empty',
  },
  {
    code: 'session.no_menu_category',
    severity: 'error',
    meaning: 'From 1.19.80: a custom block has no `menu_category`',
    cause: 'The block is not meant for the creative inventory. Give it the category `none`',
    evidence: "The game crashes: Geyser's CustomBlockRegistryPopulator",
    packet: 'start_game',
    first: 582,
    last: Infinity,
    find(fields: Fields): string | false {
      const block = fields
        .children(fields.child('block_properties'))
        .find((row) => !fields.textOf('name', row).startsWith('minecraft:') && !hasKey(fields, row, 'menu_category'))
      return block !== undefined && `the block ${quotedName(fields, fields.child('name', block))} has no menu_category`
    },
  },
  {
    code: 'session.chunk_radius',
    severity: 'error',
    meaning: `\`chunk_radius_update\` sets more than ${LARGEST_RADIUS} chunks`,
    cause: 'The radius was given in blocks',
    evidence: "The game crashes: Geyser's GeyserSession",
    packet: 'chunk_radius_update',
    first: 0,
    last: Infinity,
    find: (fields) =>
      fields.numberOf('chunk_radius') > LARGEST_RADIUS &&
      `the radius is ${fields.numberOf('chunk_radius')} chunks, and ${LARGEST_RADIUS} is the most`,
  },
]

export const VERSION_TRAPS_RULE: SessionRule = {
  problems: TRAPS,
  packets: TRAPS.map(({ packet }) => packet),
  create: ({ connection }) => ({
    see(record) {
      const protocol = connection.protocol ?? 0
      const trap = TRAPS.find(
        ({ packet, first, last }) => packet === record.type.name && protocol >= first && protocol <= last,
      )
      const fields = trap && serverFields(record)
      const fault = fields && trap.find(fields)
      if (fault) record.report(trap, `${fault}; the game crashes`)
    },
  }),
}

/** Whether the NBT of a `block_properties` entry has this key at its top. */
function hasKey(fields: Fields, block: number, key: string): boolean {
  return fields.children(block).some((row) => fields.child(key, row) !== ABSENT)
}
