import { readFields } from '../endpoint/read-fields.ts'
import type { Field, Fields } from '../model/field.ts'
import { isObject } from '../model/json.ts'
import type { Release } from '../protocols/game/layout/releases.ts'
import { encodings } from '../protocols/game/packet-encoder.ts'
import { nearestRelease } from '../protocols/game/version/game-version.ts'
import { readHeader } from '../protocols/login/header.ts'
import { Trouble } from '../support/trouble.ts'

export type Values = Readonly<Record<string, unknown>>

/** A game packet, recorded or live. */
export interface Packet {
  readonly name: string
  /** The packet, including its header. */
  readonly bytes: Buffer
}

const ZERO_UUID = '00000000-0000-0000-0000-000000000000'

/** Reads and makes the packets of the game version that a recording has. */
export class PacketCodec {
  constructor(readonly release: Release) {}

  /** The codec of another protocol, or of the nearest that is known. */
  forProtocol(protocol: number): PacketCodec {
    return protocol === this.release.protocol ? this : new PacketCodec(nearestRelease(protocol))
  }

  /** A split-screen player's packets get another name, so that they are never taken for steps of the first player. */
  packetOf(bytes: Buffer): Packet {
    const header = readHeader(bytes)
    const name = (header && this.release.packets[header.id]?.name) ?? 'unknown'
    return { name: header?.sender || header?.target ? `split-screen ${name}` : name, bytes }
  }

  /** The fields up to the first that is malformed. They are valid until the next call. */
  fieldsOf({ bytes }: Packet): Fields {
    const header = readHeader(bytes)
    return readFields(bytes, (cursor) => {
      if (header === null) return
      cursor.offset = header.size
      this.release.packets[header.id]?.layout().read(cursor, null)
    })
  }

  /** Fields that this version lacks are ignored, and those that are left out are zero or empty. */
  compose(name: string, fields: Values = {}): Packet {
    const declared = this.release.packets[this.release.idOf(name)]?.layout().type.fields ?? []
    const [encoded] = encodings({ name, fields: onlyDeclared(fields, declared), defaultFor: zeroOf }, [this.release])
    if (encoded?.refusal !== null) throw new Trouble(`replay cannot make a ${name}: ${encoded?.refusal}`)
    return { name, bytes: Buffer.from(encoded.bytes) }
  }
}

function onlyDeclared(value: unknown, declared: readonly Field[]): unknown {
  const childrenOf = (name: string): Field[] => declared.flatMap((field) => (field.name === name ? field.children : []))
  if (Array.isArray(value)) return value.map((item) => onlyDeclared(item, childrenOf('')))
  if (!isObject(value)) return value
  const entries = Object.entries(value).flatMap(([name, child]) => {
    const field = declared.find((candidate) => candidate.name === name)
    return field === undefined ? [] : [[name, field.open ? child : onlyDeclared(child, childrenOf(name))]]
  })
  return Object.fromEntries(entries)
}

function zeroOf({ kind, type }: Field): unknown {
  if (type === 'uuid') return ZERO_UUID
  if (kind === 'group') return {}
  if (kind === 'list' || kind === 'flags') return []
  return kind === 'text' || kind === 'bytes' || kind === 'masked' ? '' : 0
}
