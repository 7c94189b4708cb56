// Rebuilt crashes and planted mistakes are named at their field, and healthy servers get nothing from the general rules.
import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { check } from '../../src/api/check.ts'
import { ANSWERS_RULE } from '../../src/rules/answers.ts'
import { DECLARATIONS_RULE } from '../../src/rules/declarations.ts'
import { FIELD_RULE } from '../../src/rules/fields/field-rule.ts'
import { JOIN_ORDER_RULE } from '../../src/rules/join-order.ts'
import { RECIPES_RULE } from '../../src/rules/recipes.ts'
import { WINDOW_TURNS_RULE } from '../../src/rules/window-turns.ts'
import { WORLD_RULE } from '../../src/rules/world.ts'
import { Random } from '../fuzz/random.ts'
import { shared } from '../helpers/cli.ts'
import { framesOf, pcapFile } from '../helpers/frames.ts'

const RULES = [
  FIELD_RULE,
  DECLARATIONS_RULE,
  JOIN_ORDER_RULE,
  ANSWERS_RULE,
  RECIPES_RULE,
  WINDOW_TURNS_RULE,
  WORLD_RULE,
]
const CODES = new Set(RULES.flatMap(({ problems }) => problems.map(({ code }) => code)))

async function findings(source: string | Buffer, keys?: string[]) {
  const { groups } = await check(source, { keys })
  return groups.filter(({ code, severity }) => CODES.has(code) && severity !== 'note')
}
const places = async (path: string) => (await findings(shared(path))).map(({ name, field }) => `${name}.${field}`)

// The packets and fields are those of the folder's README.
const CRASHES = {
  'limits/stack-over-64': 'add_item_entity.item.count',
  'limits/stack-over-64-inventory': 'inventory_content.input[].count',
  'limits/player-list-over-1000': 'player_list.records.records',
  'limits/long-command-output': 'command_output.output[].message_id',
  'limits/text-empty': 'text.message',
  'limits/text-five-parameters': 'text.parameters',
  'enums/start-game-viewer-mode': 'start_game.player_gamemode',
  'enums/build-platform-zero': 'player_list.records[].build_platform',
  'enums/command-version-number': 'command_request.version',
  'fields-disagree/teleport-without-data': 'move_player.teleport',
  'fields-disagree/chained-command-without-table': 'available_commands.chained_subcommands',
  'fields-disagree/text-category-mismatch': 'text.category',
  'fields-disagree/close-not-asked': 'container_close.server',
  'skins/skin-geometry-empty': 'player_list.records[].skin_data.geometry_data',
  'recipes/no-furnace-recipes': 'crafting_data.recipes',
  'recipes/unlock-smithing-recipe': 'unlocked_recipes.recipes[]',
  'recipes/recipe-id-twice': 'crafting_data.recipes[].recipe.network_id',
  'other-values/pack-stack-version-empty': 'resource_pack_stack.game_version',
  'other-values/block-material-not-compound':
    'start_game.block_properties[].state.components.minecraft:material_instances.materials.face_dimming',
  'other-values/absorption-default-huge': 'update_attributes.attributes[].default',
  'other-values/item-entity-has-npc': 'add_item_entity.metadata[].value',
  'other-values/too-many-biomes': 'level_chunk.payload',
  'other-values/trade-tier-negative': 'update_trade.offers.Recipes',
  'other-values/end-gateway-no-exit': 'block_entity_data.nbt.ExitPortal',
}

test.each(Object.entries(CRASHES))('%s is named at %s, and its fixed twin is clean', async (name, place) => {
  expect(await places(`faults/crashes/${name}.pcap`)).toContain(place)
  expect(await places(`faults/crashes/${name}.fixed.pcap`)).toEqual([])
})

test.each([
  ['good', []],
  ['lag', []],
  ['bug-typo', ['request_chunk_radius of frame 58 got no chunk_radius_update']],
  ['bug-nochunks', ['no level_chunk came at all']],
  ['bug-radius0', ['chunk_radius is less than one']],
  ['bug-far-hashes-dim', ['block_network_ids_are_hashes', 'dimension is 1', 'near (1000, 1000)']],
  [
    'bug-values',
    [
      'player_position.y is NaN',
      'current is outside',
      'data is not JSON',
      'message is not JSON',
      '"Zombie"',
      'position.y is NaN',
      'biome_definition_list',
    ],
  ],
])('the mistakes planted in %s are named', async (name, texts) => {
  const found = await findings(shared(`faults/planted/${name}.pcapng`))
  expect(found.map(({ message }) => message)).toEqual(texts.map((text) => expect.stringContaining(text)))
})

const HEALTHY = ['servers', 'captures/dragonfly'].flatMap((folder) =>
  readdirSync(shared(folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.pcap(ng)?$|^others.*\.ndjson\.gz$/.test(name))
    .map((name) => `${folder}/${name}`),
)

test.each(HEALTHY)('%s gets no error or warning from them', async (path) => {
  expect(await findings(shared(path))).toEqual([])
})

test.each(['servers/dragonfly/small.pcap', 'servers/bds/bds-1.21.130-join-and-crafting.pcap'])(
  'cutting %s or dropping its frames adds no error from them',
  async (path) => {
    const frames = framesOf(readFileSync(shared(path)))
    const keys = path.includes('dragonfly') ? [shared(path.replace('.pcap', '.keys'))] : undefined
    const random = new Random(28)
    for (let round = 0; round < 8; round++) {
      const at = 1 + random.below(frames.length - 1)
      for (const kept of [frames.slice(0, at), frames.slice(at), frames.toSpliced(at, 1 + random.below(20))]) {
        expect((await findings(pcapFile(kept), keys)).filter(({ severity }) => severity === 'error')).toEqual([])
      }
    }
  },
)
