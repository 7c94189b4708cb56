// Differences as the lines that the text, Markdown and JUnit reports share. No line holds a control character.
import { count, cut } from '../../../support/text.ts'
import type { Value, JsonRecord } from '../../../model/json.ts'
import { escapeControls } from '../../../output/escape.ts'
import type { Change, Difference, EqualPacket, FieldChange, PartChange, DiffStream } from '../difference.ts'

export interface ReportLine {
  readonly kind: Change | 'equal' | 'field'
  readonly text: string
}

const MARKS: Readonly<Record<Change, string>> = { changed: '!', removed: '-', added: '+', moved: '~' }
const FIELDS_SHOWN = 10
const LONGEST_VALUE = 80
const LONGEST_PATH = 120
const LONGEST_NAME = 40
const LEAD_IN = 20

export const HEADING = packetLine('equal', 'frame A', 'frame B', 'packet')
export const SKIPPED = packetLine('equal', '…', '…', '')

/** "Connection 1 (Steve), server to client". `name` makes the player's name safe for the report. */
export function titleOf({ a, b, player, direction }: DiffStream, name: (text: string) => string): string {
  const numbers =
    a === b ? `${a}` : a === null ? `${b}, only in B` : b === null ? `${a}, only in A` : `${a} in A, ${b} in B`
  const way = direction === null ? 'roles unknown' : direction === 'c2s' ? 'client to server' : 'server to client'
  return `Connection ${numbers}${player === null ? '' : ` (${name(cut(player, LONGEST_NAME))})`}, ${way}`
}

export function equalLine({ name, a, b }: EqualPacket): ReportLine {
  return packetLine('equal', a, b, name)
}

export function differenceLines(difference: Difference, packet: JsonRecord['fields'] | undefined): ReportLine[] {
  const { change, name, subject, request, counts, a, b, fields } = difference
  const details = fields.slice(0, FIELDS_SHOWN).flatMap(describeField)
  if (fields.length > FIELDS_SHOWN) details.push(`and ${count(fields.length - FIELDS_SHOWN, 'more field')}`)
  if (counts !== undefined) details.push(`${describeKind(difference)}: ${counts.a} → ${counts.b} packets`)
  if (request !== undefined) details.push(`after ${request}`)
  const held = change === 'moved' ? '(moved)' : packet && show(packet)
  const about = held ? `  ${held}` : ` ${cut(subject ?? '', LONGEST_VALUE)}`
  return [
    packetLine(change, a?.frame ?? '', b?.frame ?? '', name + about),
    ...details.map((text): ReportLine => ({ kind: 'field', text: `${' '.repeat(22)}${escapeControls(text)}` })),
  ]
}

/** "move_entity of minecraft:cow with flags teleport", for a difference in shape. */
export function describeKind({ name, subject, feature }: Difference): string {
  return cut(`${name}${subject ? ` of ${subject}` : ''}${feature ? ` with ${feature}` : ''}`, LONGEST_PATH)
}

function packetLine(kind: Change | 'equal', a: number | string, b: number | string, text: string): ReportLine {
  const frames = `${String(a).padStart(7)}  ${String(b).padStart(7)}`
  return { kind, text: `${kind === 'equal' ? ' ' : MARKS[kind]} ${frames}  ${escapeControls(text)}`.trimEnd() }
}

export function describeField(change: FieldChange): string[] {
  const { path, label = path, a, b, a_name, b_name, masked, parts, part_count = 0 } = change
  if (masked) return [`${cut(label, LONGEST_PATH)}: ${show(a)} → ${show(b)} (the masked values differ)`]
  if (parts !== undefined) {
    const shown = parts.slice(0, FIELDS_SHOWN).map(describePart)
    const hidden = part_count - shown.length
    return hidden > 0 ? [...shown, `and ${count(hidden, 'more difference')} in ${cut(label, LONGEST_PATH)}`] : shown
  }
  if (a_name === b_name) return [describeChange(label, a, b)]
  return [`${cut(label, LONGEST_PATH)}: ${showName(a_name ?? a)} → ${showName(b_name ?? b)} (${show(a)} → ${show(b)})`]
}

function describePart({ label, a, b }: PartChange): string {
  return label.startsWith('block (') ? `${label}: ${showName(a)} → ${showName(b)}` : describeChange(label, a, b)
}

function showName(name: Value | undefined): string {
  return typeof name === 'string' ? cut(name.replace(/^minecraft:/, ''), LONGEST_VALUE) : show(name)
}

function describeChange(path: string, a: Value | undefined, b: Value | undefined): string {
  const label = cut(path, LONGEST_PATH)
  if (typeof a === 'string' && typeof b === 'string' && Math.max(a.length, b.length) > LONGEST_VALUE) {
    let same = 0
    while (same < a.length && a[same] === b[same]) same++
    // Otherwise both would be cut before they differ.
    if (same > 2 * LEAD_IN) return `${label}: …${show(a.slice(same - LEAD_IN))} → …${show(b.slice(same - LEAD_IN))}`
  }
  // An id that shows the same on both sides differs because it names another entity, stack or request in B.
  return `${label}: ${show(a)} → ${show(b)}${a === b ? ' (this id stands for something else in B)' : ''}`
}

function show(value: Value | undefined): string {
  return value === undefined ? '(absent)' : cut(JSON.stringify(value), LONGEST_VALUE)
}
