// The flags that several commands share.
import type { Options } from 'yargs'
import { Trouble } from '../support/trouble.ts'
import type { ReadingOptions } from '../input/files/capture-reading.ts'
import { readingOptionsOf } from '../api/arguments.ts'

/** A flag that takes one value. Giving it two different values is an error. */
export function single<const Declared extends Options>(
  options: Declared,
): Declared & { type: 'string'; requiresArg: true; coerce: (value: string | string[]) => string } {
  return { ...options, type: 'string', requiresArg: true, coerce: onlyValue }
}

function onlyValue(given: string | string[]): string {
  const values = [...new Set([given].flat().map(String))]
  if (values.length > 1)
    throw new Trouble(`a flag that takes one value is given twice: "${values[0]}" and "${values[1]}"`)
  return values[0]
}

export function repeatable<const Declared extends Options>(
  options: Declared,
): Declared & { type: 'string'; coerce: (value: string | string[]) => string[] } {
  // yargs' own arrays do not take a lone dash for a value.
  return { ...options, type: 'string', requiresArg: true, coerce: (value) => [value].flat() }
}

/** How game packets are decoded. */
export const GAME_FLAGS = {
  'game-version': single({
    describe: 'Such as 1.21.50, or a protocol number, where none is stated',
    group: 'Decoding:',
  }),
  schema: single({
    describe: "A minecraft-data protocol.json, for a release newer than bedshark's",
    group: 'Decoding:',
  }),
  reveal: { type: 'boolean', describe: 'Show credentials', group: 'Decoding:' },
} as const

/** How a capture is read. */
export const CAPTURE_FLAGS = {
  keys: repeatable({ describe: 'A key log or a PEM private key (default: CAPTURE.keys)', group: 'Decoding:' }),
  ...GAME_FLAGS,
  anonymize: {
    type: 'boolean',
    describe: 'Replace addresses, names, ids, skins and all that people typed',
    group: 'Decoding:',
  },
  keep: repeatable({ describe: 'A field that --anonymize leaves, such as disconnect.message', group: 'Decoding:' }),
  d: repeatable({ describe: 'Read a port as RakNet: udp.port==N,raknet', group: 'Decoding:' }),
  c: single({ describe: 'Stop after this many frames', group: 'Decoding:' }),
  n: { type: 'boolean', hidden: true },
} as const

export const FILTER_FLAG = {
  filter: {
    ...single({ alias: 'Y', describe: 'A display filter, such as disconnect or "length > 1000"' }),
    coerce: allOf,
  },
} as const

/** Several filters must all hold. */
function allOf(given: string | string[]): string {
  const filters = [given].flat().filter((filter) => filter.trim() !== '')
  return filters.length === 1 ? filters[0] : filters.map((filter) => `(${filter})`).join(' && ')
}

export const COLOR_FLAG = {
  color: { type: 'boolean', describe: 'Colour, or --no-color (default: on a terminal)' },
} as const

/** `-T` with these formats, the first being the default, and the two short forms. */
export function formatFlags(formats: readonly string[]): Record<'format' | 'json' | 'ndjson', Options> {
  return {
    format: single({ alias: 'T', describe: `Output format: ${formats.join(', ')}` }),
    json: { type: 'boolean', describe: 'Short for -T json' },
    ndjson: { type: 'boolean', describe: 'Short for -T ndjson' },
  }
}

export function chosenFormat<Format extends string>(
  flags: Partial<Record<'format' | 'json' | 'ndjson', unknown>>,
  formats: readonly Format[],
): Format {
  const named = new Set([flags.format, flags.json && 'json', flags.ndjson && 'ndjson'].filter(Boolean).map(String))
  if (named.size > 1) throw new Trouble(`choose one format, not ${[...named].join(' and ')}`)
  return oneOf('-T', [...named][0] ?? formats[0], formats)
}

export function oneOf<Choice extends string>(flag: string, value: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === value.toLowerCase())
  if (choice === undefined) throw new Trouble(`${flag} takes ${choices.join(', ')}; not "${value}"`)
  return choice
}

export interface ReadingFlags {
  readonly keys?: string[] | undefined
  readonly gameVersion?: string | undefined
  readonly schema?: string | undefined
  readonly reveal?: boolean | undefined
  readonly anonymize?: boolean | undefined
  readonly keep?: string[] | undefined
  readonly d?: string[] | undefined
  readonly c?: string | undefined
}

export function readingOptions(flags: ReadingFlags): ReadingOptions {
  const { keys, gameVersion, schema, reveal, anonymize, keep, d, c } = flags
  if (keep && !anonymize) throw new Trouble('--keep names a field that --anonymize leaves: add --anonymize')
  if (reveal && anonymize) throw new Trouble('choose one of --reveal and --anonymize')
  if (c !== undefined && !/^0*[1-9]\d*$/.test(c)) throw new Trouble(`-c takes a number of frames above 0; not "${c}"`)
  return {
    ...readingOptionsOf({ keys, gameVersion, schema, reveal }),
    anonymize: anonymize ? { keptFields: keep?.flatMap((paths) => paths.split(',')) ?? [] } : undefined,
    raknetPorts: d?.flatMap(forcedPorts),
    frameLimit: c === undefined ? undefined : Number(c),
  }
}

function forcedPorts(rule: string): number[] {
  const match = /^udp\.port\s*==?\s*(\d+)(?:-(\d+))?\s*,\s*raknet$/i.exec(rule.trim())
  const [first, last] = [Number(match?.[1]), Number(match?.[2] ?? match?.[1])]
  if (!(first <= last && last <= 0xffff))
    throw new Trouble(`-d takes udp.port==N,raknet with a port up to 65535; not "${rule}"`)
  return Array.from({ length: last - first + 1 }, (_, index) => first + index)
}
