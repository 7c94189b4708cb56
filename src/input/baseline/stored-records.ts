import { NOWHERE, parseEndpoint } from '../../model/address.ts'
import { Connection, type Side } from '../../model/connection.ts'
import { group, type Field } from '../../model/field.ts'
import type { JsonRecord } from '../../model/json.ts'
import { maskedView } from '../../model/masking.ts'
import { NO_ORIGIN, type Origin } from '../../model/origin.ts'
import { recordType, type LayerRecord, type RecordType, type StoredJson } from '../../model/record.ts'
import type { Registry } from '../../model/registry.ts'
import { TypedPasswords } from '../../credentials/passwords/typed-passwords.ts'
import { memoised } from '../../support/memoised.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { addDetails, DeclaredPath, tapeOf } from './stored-fields.ts'
import { isObject } from '../../model/is-object.ts'
import { Fault } from '../../model/fault.ts'
import type { Fields } from '../../model/fields.ts'

const REMEMBERED_TYPES = 4096

/** Makes records of their JSON. They have no bytes, and are masked anew, since the JSON may be from --reveal. */
export class StoredRecords {
  private readonly passwords = new TypedPasswords()
  /** One type for all the layouts that a name has, since JSON does not say which it was read with. */
  private readonly typeOf = memoised(REMEMBERED_TYPES, (key: string) => {
    const [layer, name] = [key.slice(0, key.indexOf(' ')), key.slice(key.indexOf(' ') + 1)]
    const layouts = this.registry.typesNamed(name)
    const fields = layouts.flatMap((layout) => layout.fields)
    const exposure = (['anywhere', 'declared'] as const).find((one) => layouts.some((type) => type.exposure === one))
    const type = recordType(layer as RecordType['layer'], name, fields, null, exposure ?? 'stray')
    const content = layouts[0]?.content ?? null
    const pathOf = (declared: readonly Field[]): DeclaredPath => new DeclaredPath('', [group('', declared)])
    return { type: { ...type, content }, root: pathOf(fields), contentRoot: pathOf(content ?? []) }
  })

  constructor(
    private readonly registry: Registry,
    private readonly reveal: boolean,
  ) {}

  /** Throws a Fault if the fields are past the limits of one record. */
  record(stored: StoredJson): LayerRecord {
    const { type, root, contentRoot } = this.typeOf(`${stored.layer} ${stored.name}`)
    const { id = NaN, sender = 0, target = 0 } = stored
    const tape = stored.fields && tapeOf(stored.fields, root)
    if (tape !== null) addDetails(tape, stored)
    const origin = originOf(stored)
    const header = stored.layer === 'game' ? { id, sender, target } : null
    const side = sideOf(stored, origin)
    const packet = { type, header, side, bytes: NO_BYTES, unmasked: () => tape, bytesRead: () => 0 }
    const passwords = this.passwords.see(packet)
    const isExact = stored.sha256 === undefined
    const shown = tape === null || this.reveal ? tape : maskedView(tape, type.exposure, isExact, passwords)
    const record: LayerRecord = {
      ...packet,
      passwords,
      stored,
      number: stored.number ?? 0,
      parent: stored.parent ?? null,
      frames: [stored.frame],
      origin,
      channel: stored.channel ?? null,
      length: stored.length,
      shownBytes: () => NO_BYTES,
      fields: () => shown,
      context: null,
      content: () => (isObject(stored.content) && shown === tape ? contentOf(stored.content, contentRoot) : null),
      problems: () => stored.problems,
      keep: () => record,
    }
    return record
  }
}

/** Null for what is past the limits of one record, and so was not written by bedshark. */
function contentOf(json: NonNullable<JsonRecord['content']>, root: DeclaredPath): Fields | null {
  try {
    return tapeOf(json, root)
  } catch (fault) {
    if (fault instanceof Fault) return null
    throw fault
  }
}

function originOf({ frame, time, source, destination }: JsonRecord): Origin {
  const seconds = typeof time === 'number' ? Math.floor(time) : null
  const nanoseconds = Math.round((Number(time) - Number(seconds)) * 1e9) || 0
  const stamp = { ...NO_ORIGIN.stamp, number: frame, seconds, nanoseconds }
  return {
    ...NO_ORIGIN,
    stamp,
    source: parseEndpoint(source) ?? NOWHERE,
    destination: parseEndpoint(destination) ?? NOWHERE,
  }
}

function sideOf({ connection, channel, direction }: JsonRecord, { source, destination }: Origin): Side | null {
  if (connection === null) return null
  const [side] = new Connection(connection, channel === undefined ? 'raknet' : 'nethernet', source, destination).sides
  side.direction = direction
  return side
}
