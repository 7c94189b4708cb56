import { isObject } from '../../../model/is-object.ts'
import { packetNameFor } from '../../../protocols/game/packet-names.ts'
import { NOISE } from '../../../protocols/game/summary/noise.ts'
import type { Registry } from '../../../model/registry.ts'
import { suggestion } from '../../../support/text.ts'
import { Trouble } from '../../../support/trouble.ts'

/** What flags and a rules file can say. */
export interface DiffOptions {
  readonly ignore?: readonly string[] | undefined
  readonly unordered?: readonly string[] | undefined
  readonly repeated?: readonly string[] | undefined
  readonly tolerance?: number | undefined
  readonly strict?: boolean | undefined
  readonly filter?: string | undefined
}

const isNames = (value: unknown): boolean => Array.isArray(value) && value.every((name) => typeof name === 'string')

const RULE_KEYS: Readonly<Record<keyof DiffOptions, readonly [string, (value: unknown) => boolean]>> = {
  ignore: ['a list of names', isNames],
  unordered: ['a list of names', isNames],
  repeated: ['a list of names', isNames],
  tolerance: ['a number of 0 or more', isTolerance],
  strict: ['true or false', (value) => typeof value === 'boolean'],
  filter: ['a display filter in a string', (value) => typeof value === 'string'],
}

export function isTolerance(value: unknown): value is number {
  return typeof value === 'number' && value >= 0 && value < Infinity
}

/** Checks the parsed JSON of a rules file. */
export function optionsFromJson(json: unknown, registry: Registry): DiffOptions {
  if (!isObject(json)) {
    throw new Trouble('the rules must be a JSON object, such as {"ignore": ["noise"]}')
  }
  for (const [key, value] of Object.entries(json)) {
    if (!Object.hasOwn(RULE_KEYS, key)) {
      throw new Trouble(`there is no rule "${key}"${suggestion(key, Object.keys(RULE_KEYS))}`)
    }
    const [form, fits] = RULE_KEYS[key as keyof DiffOptions]
    if (!fits(value)) throw new Trouble(`"${key}" must be ${form}`)
  }
  return withCheckedNames(json, registry)
}

/** Lists are joined, and otherwise a flag wins. */
export function mergeOptions(file: DiffOptions, flags: DiffOptions): DiffOptions {
  return {
    ignore: [...(file.ignore ?? []), ...(flags.ignore ?? [])],
    unordered: [...(file.unordered ?? []), ...(flags.unordered ?? [])],
    repeated: [...(file.repeated ?? []), ...(flags.repeated ?? [])],
    tolerance: flags.tolerance ?? file.tolerance,
    strict: flags.strict ?? file.strict,
    filter: flags.filter ?? file.filter,
  }
}

/** The options with bedshark's own names for their packets. Throws Trouble for a name that is nobody's. */
export function withCheckedNames(options: DiffOptions, registry: Registry): DiffOptions {
  const known = registry.names('game')
  const own = (names: readonly string[] = []): string[] =>
    names.map((name) => name.replace(/^[^.]*/, (packet) => packetNameFor(packet, [...known, 'noise'])))
  const named = { ignore: own(options.ignore), unordered: own(options.unordered), repeated: own(options.repeated) }
  checkNames(named, registry)
  return { ...options, ...named }
}

function checkNames({ ignore = [], unordered = [], repeated = [] }: DiffOptions, registry: Registry): void {
  for (const name of unordered) checkPacket('unordered', name, registry)
  for (const name of repeated) checkPacket('repeated', name, registry)
  for (const name of ignore) {
    const [packet] = name.split('.')
    checkPacket('ignore', packet, registry)
    if (name === packet) continue
    const path = name.slice(packet.length + 1)
    if (/\[\d*\]/.test(path)) {
      throw new Trouble(`ignore: a path covers all items of a list; write ${name.replace(/\[\d*\]/g, '')}`)
    }
    const paths = registry.paths(packet)
    if (paths.has(path) || registry.isOpen(packet, path)) continue
    const known = [...paths.keys()].map((other) => `${packet}.${other}`)
    throw new Trouble(`ignore: ${packet} has no field "${path}"${suggestion(name, known)}`)
  }
}

export function withNoiseSpelledOut(names: readonly string[]): string[] {
  return names.flatMap((name) => (name === 'noise' ? [...NOISE] : name))
}

function checkPacket(option: string, name: string, registry: Registry): void {
  const known = [...registry.names('game'), 'noise']
  if (!known.includes(name)) throw new Trouble(`${option}: there is no game packet "${name}"${suggestion(name, known)}`)
}
