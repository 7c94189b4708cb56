// Writes random packets of every type from their shapes, with a secret in every text, UUID, NBT name and field of bytes.
import { bundledSchemas } from '../../../src/protocols/game/schema/schema-file.ts'
import * as game from '../../helpers/game-packets.ts'
import { bytes, string, varint } from '../../protocols/game/harness.ts'
import { jwt, login } from '../../protocols/game/logins.ts'

// Letters and digits alternate, so no four characters of a pseudonym can equal them by chance.
// Four characters of base64 hold less, and about one key in 300 matches them at a dot. The tests' keys are seeded.
/** It looks like an identifier, so only knowing that a player has this name can remove it from one. */
export const PLAYER = 'q7z3k9w4v8'
const TEXTS = [PLAYER, `npc:${PLAYER}`, 'X5j2Y6m1', 'J4#u8!R2 h6&T1 b3?N5 e9,P7', 'g2f6d1s5.c8l4.net', '§6Ü9ß3é1']
/** The bytes of a height map are terrain, which stays. */
const HEIGHT_MAP = 256
const WIDTHS = { u8: 1, i8: 1, bool: 1, byterot: 1, lf32: 4, f32: 4, lf64: 8 }

export interface Planted {
  readonly bytes: Buffer
  readonly secrets: readonly Buffer[]
}

export class PlantedPackets {
  private secrets: Buffer[] = []

  constructor(private seed: number) {}

  below(limit: number) {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0
    return Math.floor((this.seed / 2 ** 32) * limit)
  }

  pick<Item>(items: readonly Item[]) {
    return items[this.below(items.length)]
  }

  /** One packet of each type that the protocol has. */
  ofEveryType(protocol: number): Planted[] {
    const { releases, packets } = bundledSchemas()
    return releases
      .findLast((release) => release.protocol === protocol)!
      .packets.flatMap((index, id) => {
        if (index === null) return []
        const [name, body] = packets[index]
        this.secrets = []
        const packet = this.special(name, protocol) ?? bytes(varint(id), this.write(body, [{}]).bytes)
        return { bytes: packet, secrets: this.secrets }
      })
  }

  /** The packets whose shapes do not describe what their bytes hold. */
  private special(name: string, protocol: number): Buffer | undefined {
    const text = () => this.text().toString()
    if (name === 'login') {
      const extraData = { displayName: PLAYER, identity: text() }
      const packet = login(protocol, { chain: [jwt({ extraData })] }, jwt({ DeviceModel: text() }))
      // Base64 shifts with the position, so the claims are planted in all three alignments.
      const encoded = (secret: Buffer) =>
        [0, 1, 2].map((skip) =>
          Buffer.from(
            secret
              .subarray(skip)
              .toString('base64url')
              .replace(/.{0,3}$/, ''),
          ),
        )
      this.secrets = this.secrets.flatMap(encoded)
      return packet
    }
    if (name !== 'level_chunk' || protocol !== 766) return undefined
    const sign = () => bytes('0a00 08', string('id'), string('Sign'), this.tag(10, true, 0))
    const blocks = game.subChunk(-4, game.storage(1, [1, 2]))
    return game.levelChunk(0, 0, 1, bytes(blocks, game.biomes(1), '00', sign(), sign()))
  }

  private plant(secret: Buffer) {
    this.secrets.push(secret)
    return secret
  }

  private text() {
    const text = this.pick(TEXTS)
    this.plant(Buffer.from(text.replace('npc:', '')))
    return Buffer.from(text)
  }

  /** Has none of the bytes that replace others, so a run of four can survive only by being kept. */
  private noise(length: number) {
    return this.plant(Buffer.from(Array.from({ length }, () => (2 + this.below(0x7c)) | (this.below(2) << 7))))
  }

  private number(type: string, value: number | bigint) {
    if (type.startsWith('zigzag')) return game.zigzag(value)
    if (type.includes('varint')) return varint(value < 0 ? Number(value) >>> 0 : value)
    const little = game.little(WIDTHS[type] ?? Number(/\d+/.exec(type)) / 8, value)
    return type.startsWith('l') ? little : little.reverse()
  }

  /** Returns the bytes, and the value as a later switch or count sees it. */
  private write(id: number, scopes: any[], isCount = false): { bytes: Buffer; value?: any } {
    const shape: any = bundledSchemas().shapeAt(id)
    const earlier = (path: string) => {
      const [name, flag] = path.replace(/^(\.\.\/)+/, '').split('.')
      const value = scopes.findLast((scope) => name in scope)?.[name]
      return flag === undefined ? value : Boolean(value?.includes(flag))
    }
    const counted = (wanted: number, item: (length: number) => Buffer) => {
      const { prefix, fixed, field } = shape.count ?? {}
      const content = item(fixed ?? (field ? Number(earlier(field) ?? 0) : wanted))
      return bytes(prefix ? this.number(prefix, shape.kind === 'list' ? wanted : content.length) : '', content)
    }
    switch (shape.kind) {
      case 'number': {
        const value = shape.type === 'bool' ? this.below(2) : this.below(isCount ? 3 : this.pick([3, 100]))
        return { bytes: this.number(shape.type, value), value: shape.type === 'bool' ? value === 1 : value }
      }
      case 'enum': {
        const [key, value] = this.pick(Object.entries(shape.labels))
        return { bytes: this.number(shape.type, Number(key)), value }
      }
      case 'flags': {
        const masks = Object.entries<any>(shape.flags).map(([key, value]) =>
          Array.isArray(shape.flags) ? [value, 1n << BigInt(key)] : [key, BigInt(value)],
        )
        const bits = masks.reduce((sum, [, mask]) => (this.below(2) ? sum | mask : sum), 0n)
        const value = masks.flatMap(([name, mask]) => ((bits & mask) === mask ? name : []))
        return { bytes: this.number(shape.type, bits), value }
      }
      case 'bits':
        return { bytes: Buffer.alloc(1) }
      case 'text':
        return { bytes: counted(0, (length) => (shape.count.prefix ? this.text() : Buffer.alloc(length, 'a'))) }
      case 'bytes':
        return { bytes: counted(8, (length) => (length === HEIGHT_MAP ? Buffer.alloc(length, 9) : this.noise(length))) }
      case 'uuid':
        return { bytes: this.noise(16) }
      case 'nbt':
        return {
          bytes: bytes(
            { network: '0a00', little: '0a0000', tags: '' }[shape.form],
            this.tag(10, shape.form !== 'little', 0),
          ),
        }
      case 'index_width':
        return { bytes: bytes(), value: 'byte' }
      case 'container':
        return { bytes: this.members(shape, [...scopes, {}]) }
      case 'list': {
        const items = (length: number) => Array.from({ length }, () => this.write(shape.item, scopes).bytes)
        return { bytes: counted(this.below(3), (length) => bytes(...items(length))) }
      }
      case 'option': {
        const inner = this.below(4) > 0 ? this.write(shape.value, scopes) : null
        return { value: inner?.value, bytes: inner ? bytes('01', inner.bytes) : bytes('00') }
      }
      case 'trailing':
        return this.write(shape.value, scopes)
      case 'sized': {
        const inner = this.write(shape.value, scopes).bytes
        return { bytes: bytes(this.number(shape.prefix, inner.length), inner) }
      }
      case 'switch': {
        const value = shape.on
          .split(' || ')
          .map(earlier)
          .reduce((a, b) => a || b)
        return this.write(shape.cases[String(value)] ?? shape.otherwise, scopes)
      }
      default:
        return { bytes: bytes() }
    }
  }

  private members({ members }: any, scopes: any[]): Buffer {
    const parts = members.map(([name, id]: [string | null, number]) => {
      const { bytes, value } = this.write(id, scopes, /len|count|size/.test(name ?? ''))
      if (name !== null) scopes.at(-1)[name] = value
      return bytes
    })
    return bytes(...parts)
  }

  /** A long (4), a string (8) or a compound (10). */
  private tag(tag: number, isNetwork: boolean, depth: number): Buffer {
    const text = () => {
      const content = this.text()
      return bytes(this.number(isNetwork ? 'varint' : 'lu16', content.length), content)
    }
    if (tag === 8) return text()
    if (tag === 4) {
      const id = this.noise(8)
      return isNetwork ? this.plant(game.zigzag(id.readBigInt64LE())) : id
    }
    const members = Array.from({ length: 1 + this.below(3) }, () => this.pick(depth > 1 ? [4, 8] : [4, 8, 10]))
    return bytes(
      ...members.map((inner) => bytes(Buffer.of(inner), text(), this.tag(inner, isNetwork, depth + 1))),
      '00',
    )
  }
}
