// A hashed block id is FNV-1a of little-endian NBT: a root without a name, holding `name` and then `states`, sorted.
import { NO_BYTES } from '../../../support/bytes.ts'
import {
  byName,
  stateAt,
  type BlockDefinition,
  type BlockState,
  type Property,
  type StateValue,
} from './block-states.ts'

const [FNV_BASIS, FNV_PRIME] = [0x811c9dc5, 0x01000193]
const TAG = { end: 0, byte: 1, int: 3, string: 8, compound: 10 } as const
const [ROOT, STATES] = ['', 'states'].map((name) => tag(TAG.compound, name))
const TWO_ENDS = Buffer.of(TAG.end, TAG.end)
/** The game gives this block a fixed id in place of its hash. */
const UNKNOWN = { name: 'minecraft:unknown', id: -2 } as const

/** Finds block states by their hashes. */
export class BlockHashes {
  /** By hash: the definition's number, plus the state's place in it times the count of definitions. */
  private readonly places = new Map<number, number>()

  constructor(private readonly definitions: readonly BlockDefinition[]) {
    definitions.forEach((definition, number) =>
      hashStates(definition, (hash, place) => this.places.set(hash, number + place * definitions.length)),
    )
  }

  find(hash: number): BlockState | null {
    const { length } = this.definitions
    const found = this.places.get(hash)
    return found === undefined ? null : stateAt(this.definitions[found % length], Math.floor(found / length))
  }
}

/** One property of a block: the NBT tag of each of its values, and how far apart their states are. */
interface PropertyTags {
  readonly tags: readonly Buffer[]
  readonly stride: number
}

type HashListener = (hash: number, place: number) => void

/** Hundreds of blocks share each of the game's properties. */
const tagsByProperty = new WeakMap<Property, readonly Buffer[]>()

function hashStates({ name, properties }: BlockDefinition, take: HashListener): void {
  if (name === UNKNOWN.name) return take(UNKNOWN.id, 0)
  let stride = 1
  const steps = properties.toReversed().map((property) => {
    const [key, values] = property
    const tags = tagsByProperty.get(property) ?? values.map((value) => tagOf(key, value))
    tagsByProperty.set(property, tags)
    const step = { tags, stride }
    stride *= values.length
    return [key, step] as const
  })
  const start = [ROOT, tagOf('name', name), STATES].reduce(extend, FNV_BASIS)
  const sorted = steps.sort(byName).map(([, step]) => step)
  hashFrom(sorted, 0, start, 0, take)
}

/** States with a common prefix share the hash of that prefix, so most bytes are hashed once for a block. */
function hashFrom(
  steps: readonly PropertyTags[],
  depth: number,
  hash: number,
  place: number,
  take: HashListener,
): void {
  if (depth === steps.length) return take(extend(hash, TWO_ENDS), place)
  const { tags, stride } = steps[depth]
  for (let index = 0; index < tags.length; index++) {
    hashFrom(steps, depth + 1, extend(hash, tags[index]), place + index * stride, take)
  }
}

function extend(hash: number, bytes: Buffer): number {
  for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash ^ bytes[at], FNV_PRIME)
  return hash
}

function tagOf(name: string, value: StateValue): Buffer {
  if (typeof value === 'string') return tag(TAG.string, name, sized(value))
  if (typeof value === 'boolean') return tag(TAG.byte, name, Buffer.of(Number(value)))
  return tag(TAG.int, name, Buffer.of(value, value >> 8, value >> 16, value >> 24))
}

function tag(type: number, name: string, payload: Buffer = NO_BYTES): Buffer {
  return Buffer.concat([Buffer.of(type), sized(name), payload])
}

function sized(text: string): Buffer {
  const bytes = Buffer.from(`\0\0${text}`)
  bytes.writeUInt16LE((bytes.length - 2) & 0xffff)
  return bytes
}
