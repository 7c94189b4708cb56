// Writes random bytes that follow a ProtoDef type. It shares no code with the decoder.
import { bytes, varint } from './harness.ts'

export const SHIELD_ID = 387
export const UNNAMED_VALUE = 101

type Types = Record<string, any>
/** The values so far of each container, innermost last. */
type Scopes = Record<string, any>[]

const FIXED: Record<string, [size: number, isLittle: boolean, isSigned: boolean]> = {
  u8: [1, true, false],
  i8: [1, true, true],
  byterot: [1, true, false],
  u16: [2, false, false],
  lu16: [2, true, false],
  li16: [2, true, true],
  u32: [4, false, false],
  i32: [4, false, true],
  lu32: [4, true, false],
  li32: [4, true, true],
  lu64: [8, true, false],
  li64: [8, true, true],
}
const VARIABLE: Record<string, number> = {
  varint: 32,
  signed_varint: 32,
  varint64: 64,
  varint128: 128,
  varint256: 128,
  zigzag32: 32,
  zigzag64: 64,
}
/** Numbers that the schemas' switches look for. */
const NOTABLE = [0, 0, 1, 1, 2, -1, -2, 355, SHIELD_ID]
const WORDS = ['', 'a', 'minecraft:stone', 'Grüße §6✓ 🙂', 'line\nbreak', 'x'.repeat(130)]

export class RandomPackets {
  /** Gives the next text, in place of the usual words. */
  word: (() => string) | null = null
  private out: Buffer[] = []
  private readonly countNames: Set<string>
  private readonly caseWords: string[]

  constructor(
    private readonly types: Types,
    public seed: number,
  ) {
    const text = JSON.stringify(types)
    this.countNames = new Set([...text.matchAll(/"count":"(\w+)"/g)].map((match) => match[1]))
    this.caseWords = [...text.matchAll(/"(\w*debugmarker\w*)":/g)].map((match) => match[1])
  }

  packet(id: number, type: unknown) {
    return bytes(
      varint(id),
      this.apart(() => this.write(type, [])),
    )
  }

  private below(limit: number) {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0
    return Math.floor((this.seed / 2 ** 32) * limit)
  }

  private pick<Item>(items: readonly Item[]) {
    return items[this.below(items.length)]
  }

  private noise(length: number) {
    return Buffer.from(Array.from({ length }, () => this.below(256)))
  }

  private apart(write: () => void) {
    const outer = this.out
    this.out = []
    write()
    const written = Buffer.concat(this.out)
    this.out = outer
    return written
  }

  private anyInteger() {
    if (this.below(2) === 0) return BigInt(this.pick(NOTABLE))
    return BigInt(`0x${this.noise(1 + this.below(16)).toString('hex')}`) * this.pick([1n, -1n])
  }

  /** Writes as many of the value's bits as the type holds, and gives what a switch would see. */
  private integer(type: string, value: bigint | number): bigint {
    if (type in FIXED) {
      const [size, isLittle, isSigned] = FIXED[type]
      const big = bytes(
        BigInt.asUintN(size * 8, BigInt(value))
          .toString(16)
          .padStart(size * 2, '0'),
      )
      this.out.push(isLittle ? big.reverse() : big)
      return (isSigned ? BigInt.asIntN : BigInt.asUintN)(size * 8, BigInt(value))
    }
    if (!(type in VARIABLE)) return this.integer(this.types[type], value)
    const signed = BigInt.asIntN(VARIABLE[type], BigInt(value))
    const zigzag = signed < 0n ? -2n * signed - 1n : 2n * signed
    this.out.push(varint(type.startsWith('zigzag') ? zigzag : BigInt.asUintN(VARIABLE[type], signed)))
    return signed
  }

  private run(countType: string, content: Buffer) {
    this.integer(countType, content.length)
    this.out.push(content)
  }

  private write(type: any, scopes: Scopes): any {
    if (type in FIXED || type in VARIABLE) return this.integer(type, this.anyInteger())
    const [kind, argument] = typeof type === 'string' ? [type] : type
    switch (kind) {
      case 'void':
        return undefined
      case 'bool':
        return this.integer('u8', this.below(2)) === 1n
      case 'f32':
      case 'lf32':
        return this.out.push(this.noise(4))
      case 'lf64':
        return this.out.push(this.noise(8))
      case 'uuid':
        return this.out.push(this.noise(16))
      case 'bitfield':
        return this.out.push(this.noise(1))
      case 'restBuffer':
      case 'MapInfo':
        return this.out.push(this.noise(this.below(6)))
      case 'buffer':
        return argument.count
          ? this.out.push(this.noise(argument.count))
          : this.run(argument.countType, this.noise(this.below(6)))
      case 'pstring': {
        const word = this.word?.() ?? this.pick([...WORDS, ...this.caseWords])
        this.run(argument.countType, Buffer.from(word))
        return word
      }
      case 'nbt':
      case 'lnbt':
        this.integer('u8', 10)
        this.integer(kind === 'nbt' ? 'varint' : 'lu16', 0)
        return this.tag(10, kind === 'nbt', 0)
      case 'nbtLoop':
        return this.tag(10, true, 0)
      case 'enum_size_based_on_values_len':
        return 'byte'
      case 'mapper': {
        const key = this.below(12) === 0 ? UNNAMED_VALUE : this.pick(Object.keys(argument.mappings))
        return argument.mappings[String(this.integer(argument.type, Number(key)))] ?? key
      }
      case 'bitflags': {
        const value = this.integer(argument.type, BigInt(`0x${this.noise(this.pick([1, 6, 16])).toString('hex')}`))
        const masks = Array.isArray(argument.flags)
          ? argument.flags.map((name: string, bit: number) => [name, 2 ** bit])
          : Object.entries(argument.flags)
        return Object.fromEntries(masks.map(([name, mask]: any) => [name, (value & BigInt(mask)) === BigInt(mask)]))
      }
      case 'option':
        return this.write('bool', scopes) ? this.write(argument, scopes) : undefined
      case 'optionalOnRemaining':
        return this.write(argument.type, scopes)
      case 'encapsulated':
        return this.run(
          argument.lengthType,
          this.apart(() => this.below(8) > 0 && this.write(argument.type, scopes)),
        )
      case 'array':
      case 'maybeIncompleteArray': {
        const { count, countType } = argument
        const length = countType
          ? this.integer(countType, this.below(3))
          : typeof count === 'number'
            ? count
            : find(count, scopes)
        for (let index = 0; index < length; index++) this.write(argument.type, scopes)
        return undefined
      }
      case 'container':
        return this.members(argument, [...scopes, {}])
      case 'switch': {
        const terms: string[] = argument.compareTo.split(' || ')
        const value = String(terms.map((term) => find(term, scopes)).reduce((a, b) => a || b))
        const shield = value === String(SHIELD_ID) ? argument.fields['/ShieldItemID'] : undefined
        return this.write(shield ?? argument.fields[value] ?? argument.default ?? 'void', scopes)
      }
      default:
        return this.write(this.types[kind], scopes)
    }
  }

  private members(members: any[], scopes: Scopes) {
    for (const { name, type } of members) {
      const isCount = this.countNames.has(name) && (type in FIXED || type in VARIABLE)
      if (name === undefined && type[0] === 'container') this.members(type[1], scopes)
      else scopes.at(-1)![name] = isCount ? this.integer(type, this.below(3)) : this.write(type, scopes)
    }
  }

  /** The library cannot read network int and long arrays, so only the little-endian form gets them. */
  private tag(tag: number, isNetwork: boolean, depth: number): void {
    const [int, long, textLength] = isNetwork ? ['zigzag32', 'zigzag64', 'varint'] : ['li32', 'li64', 'lu16']
    const anyTag = () => 1 + this.below(depth > 2 ? 8 : isNetwork ? 10 : 12)
    if (tag <= 6) return void this.write(['i8', 'li16', int, long, 'lf32', 'lf64'][tag - 1], [])
    if (tag === 8) return this.run(textLength, Buffer.from(this.word?.() ?? this.pick(WORDS)))
    if (tag === 10) {
      for (let index = this.below(4); index > 0; index--) {
        const inner = Number(this.integer('u8', anyTag()))
        this.run(textLength, Buffer.from(this.word?.() ?? `tag${index}`))
        this.tag(inner, isNetwork, depth + 1)
      }
      return void this.integer('u8', 0)
    }
    const item = tag === 9 ? Number(this.integer('u8', anyTag())) : { 7: 1, 11: 3, 12: 4 }[tag]!
    for (let left = this.integer(int, this.below(3)); left > 0; left--) this.tag(item, isNetwork, depth + 1)
  }
}

function find(path: string, scopes: Scopes): any {
  if (path.startsWith('../')) return find(path.slice(3), scopes.slice(0, -1))
  const [name, flag] = path.split('.')
  const scope = scopes.findLast((values) => name in values)
  if (scope === undefined) throw new Error(`the schema has no earlier field ${path}`)
  return flag === undefined ? scope[name] : scope[name]?.[flag]
}
