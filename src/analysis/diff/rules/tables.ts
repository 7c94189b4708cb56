// The lists that the client treats as tables, and the numbers that point into lists. Patterns are tested against `packet.path`.

/** A list whose order means nothing to the client. */
export interface Table {
  /** What a report calls one entry. Null if it names the packet instead. */
  readonly noun: string | null
  /** The fields that may name an entry. The first that the entry has is its key. Without one, it is known by its content. */
  readonly keys: readonly string[]
  /** The key says what the entry's value means, as with entity metadata. Such an entry is never "renamed". */
  readonly isState?: true
  /** Its keys may be made up anew in each run, so entries that nothing else pairs are paired in their order. */
  readonly hasLooseKeys?: true
}

const named = (noun: string): Table => ({ noun, keys: ['name'] })
const unnamed = (noun: string): Table => ({ noun, keys: [] })

export const TABLES: readonly (readonly [RegExp, Table])[] = [
  [
    /^item_stack_response\.responses\.containers$/,
    { noun: null, keys: ['slot_type.container_id', 'slot_type', 'container_id'], isState: true },
  ],
  [/^item_stack_response\.responses\.containers\.slots$/, { noun: null, keys: ['slot'], isState: true }],
  [/^(item_registry|start_game)\.itemstates$|^item_component\.entries$/, named('item')],
  [/^start_game\.block_properties$/, named('custom block')],
  [/\.experiments$/, named('experiment')],
  [/^(start_game\.gamerules|game_rules_changed\.rules)$/, { ...named('game rule'), isState: true }],
  [/^(update_attributes|add_entity)\.attributes$/, { ...named('attribute'), isState: true }],
  [/^(add_(player|entity|item_entity)|set_entity_data)\.metadata$/, { noun: null, keys: ['key'], isState: true }],
  [
    /^player_list\.records(\.records)?$/,
    { noun: 'listed player', keys: ['username', 'uuid'], isState: true, hasLooseKeys: true },
  ],
  [/^available_entity_identifiers\.nbt\.idlist$/, { noun: 'entity type', keys: ['id'] }],
  [/^biome_definition_list\.biome_definitions$/, { noun: 'biome', keys: ['name_index'] }],
  [/^biome_definition_list\.(string_list|biome_definitions\.tags)$/, unnamed('biome name or tag')],
  [/^available_commands\.command_data$/, named('command')],
  [/^available_commands\.(enums|dynamic_enums|chained_subcommands)$/, named('command enum')],
  [/^available_commands\.(enum_values|chained_subcommand_values|suffixes|\w*enums\.values)$/, unnamed('enum value')],
  [/^available_commands\.enum_constraints$/, unnamed('enum constraint')],
  [/^update_soft_enum\.options$/, unnamed('enum value')],
  [
    /^crafting_data\.(\w*recipes|material_reducers)$/,
    { noun: 'recipe', keys: ['recipe_id', 'recipe.recipe_id'], hasLooseKeys: true },
  ],
  [/^unlocked_recipes\.recipes$/, unnamed('unlocked recipe')],
  [/^trim_data\.(patterns|materials)$/, { noun: 'armour trim', keys: ['pattern', 'material'] }],
]

/** Tables inside NBT, which has no declarations to test a pattern against. */
export const NBT_TABLES: readonly string[] = ['available_entity_identifiers.nbt.idlist']

/** A command's parameter points into the list that its `enum_type` chooses, if any. */
export const BY_ENUM_TYPE = 'enum_type'
export const PARAMETER_LISTS: ReadonlyMap<unknown, string> = new Map([
  ['enum', 'enums'],
  ['soft_enum', 'dynamic_enums'],
  ['suffixed', 'suffixes'],
  ['chained_subcommand', 'chained_subcommands'],
])

/** Each with the list of the same packet that it points into. */
export const INDEXES: readonly (readonly [RegExp, string])[] = [
  [/^available_commands\.(enums\.values|enum_constraints\.value_index)$/, 'enum_values'],
  [/^available_commands\.(command_data\.alias|enum_constraints\.enum_index)$/, 'enums'],
  [/^available_commands\.command_data\.chained_subcommand_offsets$/, 'chained_subcommands'],
  [/^available_commands\.chained_subcommands\.values\.index$/, 'chained_subcommand_values'],
  [/^available_commands\..*\.value_type$/, BY_ENUM_TYPE],
  [/^biome_definition_list\..*\.(name_index|tags|identifier|pass|biome|dimension|target_biomes)$/, 'string_list'],
]
