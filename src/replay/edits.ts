// Applies --drop and --set to one game packet.
import { isObject, type Value } from '../model/json.ts'
import { Fault } from '../model/problem.ts'
import type { LayerRecord } from '../model/record.ts'
import { PacketOutput } from '../protocols/game/codec/packet-output.ts'
import { contextOf } from '../protocols/game/layout/packet-context.ts'
import { readHeader } from '../protocols/login/header.ts'
import { detailsOf } from '../records/json-record.ts'
import { Trouble } from '../support/trouble.ts'

/** A parsed `--set`, such as `start_game.player_position.y=64`. A step is a field's name or a list's index. */
export interface Assignment {
  readonly path: string
  readonly packet: string
  readonly steps: readonly (string | number)[]
  readonly value: string
}

/** A list with `[]` or with no index stands for all its items. */
export function parseAssignment(text: string): Assignment {
  const [, path, value] = /^\s*(\w+(?:\.\w+|\[\d*\])+)\s*=(?!=)(.*)$/s.exec(text) ?? []
  if (path === undefined) {
    throw new Trouble(`--set takes PACKET.FIELD=VALUE, such as start_game.player_position.y=64; not "${text}"`)
  }
  const [packet, ...steps] = path.match(/\[\d+|\w+/g) ?? ['']
  return { path, packet, steps: steps.map((step) => (step[0] === '[' ? Number(step.slice(1)) : step)), value }
}

export class PacketEdits {
  private hasDropped = false
  private readonly applied = new Set<Assignment>()

  constructor(
    private readonly isDropped: ((record: LayerRecord) => boolean) | null,
    private readonly assignments: readonly Assignment[],
  ) {}

  /**
   * Returns the bytes to send, which are the record's own if nothing changes, or null to send none.
   * The record must show credentials. Throws Trouble if a value does not fit its field.
   */
  apply(record: LayerRecord): Buffer | null {
    if (this.isDropped?.(record)) {
      this.hasDropped = true
      return null
    }
    const assignments = this.assignments.filter(({ packet }) => packet === record.type.name)
    const fields = assignments.length > 0 ? record.fields()?.object() : undefined
    if (fields === undefined) return record.bytes
    const applied = assignments.filter(({ steps, value }) => assign(fields, steps, value) > 0)
    if (applied.length === 0) return record.bytes
    for (const assignment of applied) this.applied.add(assignment)
    const bytes = encodeAgain(record, fields)
    return bytes.equals(record.bytes) ? record.bytes : bytes
  }

  /** The flags that have applied to no packet so far. */
  unused(): string[] {
    const assignments = this.assignments.filter((assignment) => !this.applied.has(assignment))
    return [
      ...(this.isDropped && !this.hasDropped ? ['--drop'] : []),
      ...assignments.map(({ path }) => `--set ${path}`),
    ]
  }
}

/** Returns how many values it has set. */
function assign(parent: Value, steps: Assignment['steps'], text: string): number {
  const [step, ...rest] = steps
  if (Array.isArray(parent) && typeof step === 'string') {
    return parent.reduce<number>((total, item) => total + assign(item, steps, text), 0)
  }
  if (!(isObject(parent) || Array.isArray(parent)) || !Object.hasOwn(parent, step)) return 0
  const values = parent as Record<string | number, Value>
  if (rest.length > 0) return assign(values[step], rest, text)
  values[step] = valueOf(text, values[step])
  return 1
}

/**
 * The new value of a text field is taken as typed. Any other value is parsed as JSON, or else taken as a name such as
 * an enum's.
 */
function valueOf(text: string, former: Value): Value {
  const isText = typeof former === 'string' && !/^(NaN|-?Infinity)$/.test(former)
  if (isText && !/^".*"$/s.test(text)) return text
  try {
    return JSON.parse(text)
  } catch {
    return text.trim()
  }
}

/** Encodes the edited fields. Any bytes after the last field are kept. */
function encodeAgain(record: LayerRecord, fields: Record<string, Value>): Buffer {
  const { bytes, type } = record
  const out = new PacketOutput({ ...detailsOf(record), problems: [...record.problems()] })
  out.append(bytes.subarray(0, readHeader(bytes)?.size))
  try {
    const layout = contextOf(record)?.layout
    if (!layout) return bytes
    layout.write(out, fields)
  } catch (fault) {
    if (!(fault instanceof Fault)) throw fault
    const place = `${type.name} in frame ${record.origin.stamp.number}`
    throw new Trouble(`--set cannot encode ${place}: ${out.path} ${fault.message}`)
  }
  out.append(bytes.subarray(record.bytesRead()))
  return out.bytes
}
