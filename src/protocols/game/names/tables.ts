import { WITHOUT_START_GAME, type BlockNames } from './block-names.ts'
import { Entities } from './entities.ts'
import { palettes } from './palettes.ts'

/** A dimension's extent, in sub-chunks. */
export interface Height {
  readonly bottom: number
  readonly count: number
}

/**
 * What the server has declared so far, which is needed to name the ids of the next packet. The object is immutable:
 * trackers replace it, so a record keeps the tables of its own time.
 */
export interface Tables {
  readonly hasStarted: boolean
  readonly blocks: BlockNames
  /** The latest list of items, and the largest before it: Dragonfly sends a second with only its custom items. */
  readonly items: readonly ReadonlyMap<number, string>[]
  /** The biomes that the server numbered itself. */
  readonly biomes: ReadonlyMap<number, string>
  readonly entities: Entities
  /** The dimension that the player is in. */
  readonly dimension: number | null
  /** The heights that the server set, by dimension. */
  readonly heights: ReadonlyMap<number, Height>
  /** The forms shown most recently, by id. */
  readonly forms: ReadonlyMap<number, ShownForm>
}

export const NO_TABLES: Tables = {
  hasStarted: false,
  blocks: WITHOUT_START_GAME,
  items: [],
  biomes: new Map(),
  entities: Entities.NONE,
  dimension: null,
  heights: new Map(),
  forms: new Map(),
}

export const DIMENSIONS = ['overworld', 'nether', 'end'] as const

/** 1.18.0 made the overworld deeper and higher, and gave biomes a height. */
export const FIRST_TALL_WORLD = 475

const TALL_OVERWORLD: Height = { bottom: -4, count: 24 }
const FIRST_HEIGHTS: readonly Height[] = [16, 8, 16].map((count) => ({ bottom: 0, count }))

/** Null if it is not certain. */
export function heightOf(tables: Tables, dimension: number | null, protocol: number | null): Height | null {
  if (dimension === null) return null
  const given = tables.heights.get(dimension)
  if (given !== undefined || (dimension === 0 && protocol === null)) return given ?? null
  return dimension === 0 && Number(protocol) >= FIRST_TALL_WORLD ? TALL_OVERWORLD : (FIRST_HEIGHTS[dimension] ?? null)
}

/** 0 is an empty slot, whatever a list says. */
export function itemName({ items }: Tables, id: number): string | undefined {
  return id === 0 ? undefined : (items[0]?.get(id) ?? items[1]?.get(id))
}

export function biomeName(tables: Tables, id: number): string | undefined {
  return tables.biomes.get(id) ?? palettes().biomes.get(id)
}

/** The parts of a form that are needed to explain its answer. */
export interface ShownForm {
  readonly title: string
  /** A `custom_form` has a question for each element. Other forms have one question, with the buttons as options. */
  readonly questions: readonly FormQuestion[]
  readonly isCustom: boolean
}

export interface FormQuestion {
  /** Null for an element that asks nothing. */
  readonly text: string | null
  readonly options: readonly string[]
}
