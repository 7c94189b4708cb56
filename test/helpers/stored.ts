// Records with made-up fields, for unit tests of filters and diff. They have no bytes, and need fit no layout.
import { NOWHERE, parseEndpoint } from '../../src/model/address.ts'
import { Connection } from '../../src/model/connection.ts'
import { field, group, MASKED, type Field, type Kind } from '../../src/model/field.ts'
import type { JsonRecord, Value } from '../../src/model/json.ts'
import { NO_ORIGIN } from '../../src/model/origin.ts'
import { recordType, type LayerRecord, type RecordType } from '../../src/model/record.ts'
import { Tape } from '../../src/model/tape.ts'
import { createRegistry } from '../../src/protocols/registry.ts'
import { NO_BYTES } from '../../src/support/bytes.ts'

const registry = createRegistry({})
const types = new Map<string, RecordType>()

const withItems = (form: Field): Field[] =>
  form.kind === 'list' ? [form, ...form.children.flatMap(withItems)] : [form]

/** `declared` is what any version has at the value's path. */
function add(tape: Tape, value: Value, name: string, declared: Field[]) {
  const forms = declared.flatMap(withItems)
  const declares = (kind: Kind) => forms.some((form) => form.kind === kind)
  const idOf = forms.find((form) => form.idOf !== null)?.idOf ?? null
  const as = (kind: Kind, more = {}) =>
    field(name, kind, { idOf, derived: forms.some((form) => form.derived), ...more })
  if (value === null || value === MASKED) return tape.add(as(value === null ? 'null' : 'masked'), 0, 0, 0)
  if (typeof value === 'number') return tape.add(as('double'), 0, 0, value)
  if (typeof value === 'boolean') return tape.add(as('bool'), 0, 0, Number(value))
  if (typeof value === 'string') {
    const enumeration = declares('text') ? undefined : forms.find(({ labels }) => [...labels.values()].includes(value))
    if (enumeration)
      return tape.add(enumeration, 0, 0, [...enumeration.labels].find(([, label]) => label === value)![0])
    if (declares('long') && !declares('text') && /^-?\d+$/.test(value))
      return tape.addBig(as('long'), 0, 0, BigInt(value))
    return tape.addText(as(declares('bytes') ? 'bytes' : 'text'), 0, 0, value)
  }
  tape.open(as(Array.isArray(value) ? 'list' : 'group'), 0)
  if (Array.isArray(value)) for (const item of value) add(tape, item, '', forms)
  else addMembers(tape, value, forms)
  tape.close(0)
}

function addMembers(tape: Tape, values: Record<string, Value>, forms: Field[]) {
  for (const [name, value] of Object.entries(values)) {
    add(
      tape,
      value,
      name,
      forms.flatMap(({ children }) => children).filter((child) => child.name === name),
    )
  }
}

export function stored(json: Partial<JsonRecord>): LayerRecord {
  const { layer = 'game', name = '', connection = null, fields = null, id = NaN, sender = 0, target = 0, sha256 } = json
  const declared = registry.typesNamed(name).flatMap((type) => type.fields)
  const tape = fields && new Tape()
  if (tape !== null) {
    tape.reset(NO_BYTES)
    addMembers(tape, fields!, [group('', declared)])
    tape.closeAll(0)
  }
  const [source, destination] = [json.source, json.destination].map((text) => parseEndpoint(text) ?? NOWHERE)
  const side = connection === null ? null : new Connection(connection, 'raknet', source, destination).sides[0]
  if (side !== null) side.direction = json.direction ?? null
  const record: LayerRecord = {
    type: types.get(`${layer} ${name}`) ?? recordType(layer, name, declared, null, 'stray'),
    header: layer === 'game' ? { id, sender, target } : null,
    origin: {
      ...NO_ORIGIN,
      stamp: { ...NO_ORIGIN.stamp, number: json.frame ?? 0, elapsed: json.time ?? 0 },
      source,
      destination,
    },
    ...{ side, number: 0, parent: null, frames: [], channel: json.channel ?? null, length: json.length ?? 0 },
    ...{ bytes: NO_BYTES, passwords: [], context: null, notes: { sha256 } },
    bytesRead: () => (sha256 === undefined ? 0 : -1),
    shownBytes: () => NO_BYTES,
    fields: () => tape,
    unmasked: () => tape,
    content: () => null,
    problems: () => json.problems ?? [],
    keep: () => record,
  }
  types.set(`${layer} ${name}`, record.type)
  return record
}
