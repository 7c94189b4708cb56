import { escapeControls } from '../../output/escape.ts'
import type { Palette } from '../../output/palette.ts'
import type { Release } from '../../protocols/game/layout/releases.ts'
import type { GameBound } from '../../protocols/game/schema/bounds.ts'
import { listed } from '../../support/text.ts'
import { changedConditions, changedValues, type LayoutChange, type PacketChange } from './layout-changes.ts'
import type { LayoutField, PacketLayout } from './packet-layout.ts'

const WIDEST_LINE = 110
/** A longer list of values is printed only where it first occurs in a packet. */
const MOST_REPEATED_VALUES = 8
/** The most changes shown for one enum. JSON has them all. */
const MOST_CHANGED_VALUES = 12

export function versionText({ version, protocol }: Pick<Release, 'version' | 'protocol'>): string {
  return `${version} (protocol ${protocol})`
}

export function layoutText(palette: Palette, layout: PacketLayout): string {
  const { name, id, fields } = layout
  const heading = `${palette.strong(escapeControls(name))}  id ${id} (0x${id.toString(16)}), in ${versionText(layout)}`
  return (
    [heading, ...(fields.length === 0 ? ['  no fields'] : fieldLines(palette, fields, '  ', new Map()))].join('\n') +
    '\n'
  )
}

/** `shown` has the long lists of values that were printed, each with its field's name. */
function fieldLines(
  palette: Palette,
  fields: readonly LayoutField[],
  indent: string,
  shown: Map<string, string>,
): string[] {
  const width = Math.max(...fields.map(({ name }) => name.length))
  return fields.flatMap((field, index) => {
    const condition = conditionText(field)
    const margin = condition === '' ? indent : `${indent}  `
    const heading = condition === '' || condition === conditionText(fields[index - 1]) ? [] : [`${indent}${condition}:`]
    const values = Object.entries(field.values ?? {}).map((value) => value.join('='))
    const first = values.length > MOST_REPEATED_VALUES ? shown.get(String(values)) : undefined
    if (first === undefined) shown.set(String(values), field.name)
    return [
      ...heading.map((line) => palette.note(escapeControls(line))),
      escapeControls(`${margin}${field.name === '' ? '' : `${field.name.padEnd(width)}  `}${field.type}`),
      ...wrapped(palette, `${margin}    `, first === undefined ? values : [`the values of ${first}, above`]).map(
        palette.faint,
      ),
      ...(field.bounds ?? []).flatMap((bound) =>
        wrapped(palette, `${margin}    `, boundText(bound).split(' ')).map(palette.warning),
      ),
      ...fieldLines(palette, field.fields ?? [], `${margin}  `, shown),
    ]
  })
}

function boundText({ kind, allowed }: Pick<GameBound, 'kind' | 'allowed'>): string {
  if (kind === 'pattern') return `the game allows text that matches ${allowed}`
  const ranges = allowed.split(',').map((range) =>
    range
      .replace(/^\.\./, 'at most ')
      .replace(/(.*)\.\.$/, 'at least $1')
      .replace('..', ' to '),
  )
  return `the game allows ${kind === 'length' ? 'a length of ' : kind === 'items' ? 'a count of ' : ''}${ranges.join(', ')}`
}

function conditionText(field: LayoutField | undefined): string {
  return field?.when === undefined ? '' : `if ${field.when.join(', and ')}`
}

function wrapped(palette: Palette, indent: string, words: readonly string[]): string[] {
  const lines: string[] = []
  for (const word of words.map(escapeControls)) {
    const longer = `${lines.at(-1)} ${word}`
    if (lines.length > 0 && longer.length <= Math.min(palette.columns, WIDEST_LINE)) lines[lines.length - 1] = longer
    else lines.push(indent + word)
  }
  return lines
}

export function changesText(palette: Palette, from: Release, to: Release, packets: readonly PacketChange[]): string {
  const counts = ['changed', 'added', 'removed', 'unchanged'].map((kind) => {
    const { length } = packets.filter(({ change }) => change === kind)
    return (length > 0 || kind === 'changed') && `${length} ${kind}`
  })
  const shown = new Map<string, string>()
  const paragraphs = packets.flatMap((packet) =>
    packet.change === 'unchanged' ? [] : packetChangeText(palette, packet, shown),
  )
  return `${[...paragraphs, `Packets from ${versionText(from)} to ${versionText(to)}: ${listed(...counts)}`].join('\n\n')}\n`
}

/** `shown` has the changes that were printed, each with its packet's name. */
function packetChangeText(
  palette: Palette,
  { name, change, from, to, fields }: PacketChange,
  shown: Map<string, string>,
): string {
  const facts = listed(
    `id ${(to ?? from)?.id}`,
    change !== 'changed' && change,
    from !== null && to !== null && from.id !== to.id && `was id ${from.id}`,
    from !== null && from.name !== name && `was ${from.name}`,
  )
  const lines = fields.flatMap((field) => changeLines(palette, field))
  const first = lines.length > 2 ? shown.get(String(lines)) : undefined
  if (first === undefined) shown.set(String(lines), name)
  const body = first === undefined ? lines : [escapeControls(`  the same changes as ${first}`)]
  return [`${palette.strong(escapeControls(name))}  ${escapeControls(facts)}`, ...body].join('\n')
}

function changeLines(palette: Palette, { change, path, from, to, after }: LayoutChange): string[] {
  const line = (mark: string, text: string): string => escapeControls(`  ${mark} ${path || '(body)'}  ${text}`)
  const place = after === null ? 'first' : `after ${after || 'a group without a name'}`
  if (from === null || to === null) {
    const field = from ?? (to as LayoutField)
    const text = listed(field.type, to !== null && place, conditionText(field))
    if (to === null) return [palette.error(line('-', text))]
    return [palette.good(line('+', text)), ...fieldLines(palette, to.fields ?? [], '      ', new Map())]
  }
  if (change === 'moved') return [line('~', `now ${place}`)]
  if (change === 'type') return [line('~', `${from.type} → ${to.type}`)]
  if (change === 'condition') {
    const [was, now] = changedConditions(from, to).map((when) => when.join(', and '))
    return [line('~', now === '' ? `no longer only if ${was}` : `now only if ${now}${was && `; was if ${was}`}`)]
  }
  const values = changedValues(from, to).map(([number, a, b]) =>
    a && b ? `${number}=${a}→${b}` : `${a ? '-' : '+'}${number}=${a ?? b}`,
  )
  const more = values.length > MOST_CHANGED_VALUES ? [`and ${values.length - MOST_CHANGED_VALUES} more`] : []
  return [
    line('~', 'values'),
    ...wrapped(palette, '      ', [...values.slice(0, MOST_CHANGED_VALUES), ...more]).map(palette.faint),
  ]
}
