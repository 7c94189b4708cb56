// A hashed block id is FNV-1a of little-endian NBT: a root without a name, holding `name` and then `states`, sorted.
import { byName, stateAt, type BlockDefinition, type BlockState, type StateValue } from './block-states.ts'

const [FNV_BASIS, FNV_PRIME] = [0x811c9dc5, 0x01000193]
const TAG = { end: 0, byte: 1, int: 3, string: 8, compound: 10 } as const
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

/** States that begin alike share the hash of that beginning, so most bytes are hashed once for a block. */
function hashStates({ name, properties }: BlockDefinition, take: (hash: number, place: number) => void): void {
  if (name === UNKNOWN.name) return take(UNKNOWN.id, 0)
  let stride = 1
  const steps = properties
    .toReversed()
    .map(([property, values]) => {
      const step = { tags: values.map((value) => tagOf(property, value)), stride }
      stride *= values.length
      return [property, step] as const
    })
    .sort(byName)
  const descend = (depth: number, hash: number, place: number): void => {
    if (depth === steps.length) return take(extend(hash, TWO_ENDS), place)
    const [, { tags, stride }] = steps[depth]
    tags.forEach((tag, index) => descend(depth + 1, extend(hash, tag), place + index * stride))
  }
  descend(0, [head(TAG.compound, ''), tagOf('name', name), head(TAG.compound, 'states')].reduce(extend, FNV_BASIS), 0)
}

function extend(hash: number, bytes: ArrayLike<number>): number {
  for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash ^ bytes[at], FNV_PRIME)
  return hash
}

function tagOf(name: string, value: StateValue): number[] {
  if (typeof value === 'string') return head(TAG.string, name).concat(sized(value))
  if (typeof value === 'boolean') return head(TAG.byte, name).concat(Number(value))
  return head(TAG.int, name).concat([0, 8, 16, 24].map((shift) => (value >> shift) & 0xff))
}

function head(tag: number, name: string): number[] {
  return [tag as number].concat(sized(name))
}

function sized(text: string): number[] {
  const bytes = Buffer.from(text)
  return [bytes.length & 0xff, (bytes.length >> 8) & 0xff, ...bytes]
}
