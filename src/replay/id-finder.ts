// Finds the ids in a packet, and describes what each stands for in a way that is the same in every run.
import { ABSENT, ROOT, type Field, type Fields } from '../model/field.ts'
import { NUMBERS } from '../protocols/game/codec/numbers.ts'
import { ID_FIELDS, idOf, INTRODUCTIONS, type IdKind } from '../protocols/game/names/ids.ts'
import type { NumberType } from '../protocols/game/schema/shape.ts'
import type { Packet, PacketCodec } from './packet-codec.ts'

/**
 * The packets in which a server introduces an id of each kind. Request ids are chosen by the client, and are not
 * replaced.
 */
const INTRODUCED_BY: Readonly<Partial<Record<IdKind, ReadonlySet<string>>>> = {
  runtime: INTRODUCTIONS,
  unique: INTRODUCTIONS,
  form: new Set(['modal_form_request', 'server_settings_response']),
  window: new Set(['container_open']),
  stack: new Set(['inventory_content', 'inventory_slot', 'item_stack_response']),
}
const INTRODUCING_PACKETS = new Set(Object.values(INTRODUCED_BY).flatMap((names) => [...names]))
/** Fields beside or above an id that say which thing it stands for, and that are the same in every run. */
const IDENTIFYING_FIELDS = ['entity_type', 'username', 'window_type', 'window_id', 'request_id', 'slot_type', 'slot']

interface IdInPacket {
  readonly kind: IdKind
  readonly row: number
  /** The row of the group that holds the id. */
  readonly parent: number
  /** The kind and the value, as `idOf` gives them. */
  readonly id: string
  /** The kind, the path and the identifying fields, such as a window and a slot, or an entity's type. */
  readonly place: string
}

/** One place where the server says what an id stands for. */
export interface Introduction {
  readonly packet: string
  readonly kind: IdKind
  readonly place: string
  /** How many earlier introductions had the same `place`. */
  readonly index: number
  readonly value: string
  /** The other values of its group, such as a form's text or a stack's item. */
  readonly details: string
  readonly position: readonly number[] | null
}

export class IdFinder {
  private readonly kindsByPacket = new Map<string, ReadonlyMap<Field, IdKind>>()

  constructor(private readonly codec: PacketCodec) {}

  introductionsIn(packet: Packet): [id: string, introduction: Omit<Introduction, 'index'>][] {
    if (!INTRODUCING_PACKETS.has(packet.name)) return []
    const { fields, ids } = this.idsIn(packet)
    // An entity's packet also names other entities, such as its riders, but only in nested fields.
    const introduced = ids.filter(
      ({ kind, parent }) => INTRODUCED_BY[kind]?.has(packet.name) && (kind === 'stack' || parent === ROOT),
    )
    return introduced.map(({ id, kind, place, row, parent }) => {
      const isDetail = (other: number): boolean =>
        fields.next(other) === other + 1 && !fields.field(other).derived && !ids.some((found) => found.row === other)
      const details = fields.children(parent).flatMap((other) => (isDetail(other) ? [fields.value(other)] : []))
      const position = fields.child('position', parent)
      return [
        id,
        {
          packet: packet.name,
          kind,
          place,
          value: valueAt(fields, row),
          details: JSON.stringify(details),
          position: position === ABSENT ? null : fields.children(position).map((axis) => fields.number(axis)),
        },
      ]
    })
  }

  /** In the order of the packet's bytes. */
  idsIn(packet: Packet): { fields: Fields; ids: IdInPacket[] } {
    const kinds = this.idFieldsOf(packet.name)
    const fields = this.codec.fieldsOf(packet)
    const ids: IdInPacket[] = []
    const idAt = (row: number): string | null => {
      const kind = kinds.get(fields.field(row))
      return kind === undefined ? null : idOf(kind, valueAt(fields, row))
    }
    const identityOf = (group: number): string => {
      const rows = IDENTIFYING_FIELDS.map((name) => fields.child(name, group))
      const isSameInEveryRun = (row: number): boolean => row !== ABSENT && !idAt(row)?.startsWith('window')
      return rows.flatMap((row) => (isSameInEveryRun(row) ? JSON.stringify(fields.value(row)) : [])).join()
    }
    const search = (parent: number, place: string): void => {
      const isList = fields.field(parent).kind === 'list'
      fields.children(parent).forEach((row, index) => {
        const [kind, id] = [kinds.get(fields.field(row)), idAt(row)]
        if (kind !== undefined && id !== null) ids.push({ kind, row, parent, id, place: `${kind} ${place}` })
        if (fields.next(row) === row + 1) return
        const identity = fields.field(row).kind === 'group' ? identityOf(row) : ''
        search(row, `${place} ${identity || (isList ? index : fields.name(row))}`)
      })
    }
    if (kinds.size > 0) search(ROOT, `${packet.name} ${identityOf(ROOT)}`)
    return { fields, ids }
  }

  /** The declared fields of a packet that hold ids. */
  private idFieldsOf(name: string): ReadonlyMap<Field, IdKind> {
    const known = this.kindsByPacket.get(name)
    if (known !== undefined) return known
    const kinds = new Map<Field, IdKind>()
    const visit = (declared: Field, parentPath: string): void => {
      const path = declared.name === '' ? parentPath : `${parentPath}.${declared.name}`
      if (!declared.open) for (const child of declared.children) visit(child, path)
      const kind = Object.hasOwn(NUMBERS, declared.type) && ID_FIELDS.find(([, pattern]) => pattern.test(path))?.[0]
      if (kind && declared.kind !== 'list') kinds.set(declared, kind)
    }
    const { release } = this.codec
    for (const declared of release.packets[release.idOf(name)]?.layout().type.fields ?? []) visit(declared, name)
    this.kindsByPacket.set(name, kinds)
    return kinds
  }
}

/** One id is signed in some packets and unsigned in others, so it is always taken as signed. */
function valueAt(fields: Fields, row: number): string {
  const { kind, type } = fields.field(row)
  const value = kind === 'long' ? String(fields.value(row)) : fields.number(row)
  return String(BigInt.asIntN(NUMBERS[type as NumberType].bits, BigInt(value)))
}
