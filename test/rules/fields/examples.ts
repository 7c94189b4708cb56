// Builds a packet that has a given value at a given path, so that tests can be generated from the rules' tables.
import type { Field } from '../../../src/model/field.ts'
import { declaredPaths } from '../../../src/model/registry.ts'
import { isWithin, pathPattern, type Interval } from '../../../src/protocols/game/schema/bounds.ts'
import { bundledReleases } from '../../../src/protocols/game/layout/releases.ts'
import { packet } from '../../helpers/packet.ts'
import { client, problemsOf, type Step } from '../script.ts'

export interface Place {
  readonly name: string
  readonly path: string
  readonly protocol: number
  /** The declarations at each step of the path, starting with the packet. */
  readonly forms: readonly (readonly Field[])[]
}

/** The declared fields that two patterns match, in each release of an interval, the newest first. */
export function* placesOf(packets: string, path: string, protocols: Interval = [0, Infinity]): Generator<Place> {
  for (const { protocol, packets: all } of bundledReleases().toReversed()) {
    if (!isWithin(protocol, protocols)) continue
    for (const found of all) {
      if (!found || !pathPattern(packets).test(found.name)) continue
      const { fields } = found.layout().type
      const paths = declaredPaths(fields).set('', [{ kind: 'group', children: fields } as Field])
      for (const match of [...paths.keys()].filter(pathPattern(path).test)) {
        const steps = match === '' ? [] : match.split('.')
        const forms = ['', ...steps.map((_, depth) => steps.slice(0, depth + 1).join('.'))].map((at) => paths.get(at)!)
        yield { name: found.name, path: match, protocol, forms }
      }
    }
  }
}

export const isList = (forms: readonly Field[]) => forms.some(({ kind, open }) => kind === 'list' && !open)

type Choice = readonly [depth: number, values: object]

/** Values of the enums, bools and flags beside the path, of which one or two may decide whether the path is present. */
function choicesAt({ forms, path }: Place): Choice[] {
  const steps = path.split('.')
  return forms.flatMap((at, depth) => {
    const siblings = at
      .flatMap(({ kind, children }) => (kind === 'group' ? children : []))
      .filter(({ name }) => name !== steps[depth])
    const valuesOf = ({ kind, labels, flags, idOf }: Field): unknown[] =>
      kind === 'enum'
        ? [...labels.values()].slice(0, 40)
        : kind === 'bool'
          ? [true]
          : kind === 'flags'
            ? [flags.map(({ name }) => name)]
            : idOf === 'item'
              ? [1]
              : []
    const texts = [
      { descriptor_type: 'name' },
      { descriptor_type: 'molang' },
      { descriptor_type: 'item_tag' },
      { sub_chunk_count: 2 ** 32 - 2 },
    ]
    return [
      ...siblings.flatMap((field) => valuesOf(field).map((value): Choice => [depth, { [field.name]: value }])),
      ...texts.filter((text) => siblings.some(({ name }) => name in text)).map((text): Choice => [depth, text]),
    ]
  })
}

/** The fields that count a list. */
const COUNTS = { records: 'records_count', missing: 'misses', have: 'haves', enum_values: 'values_len' }

/** `items` stand at the path: as its items if it is a list, and otherwise one in each item of the nearest list above. */
function nest(
  { forms, path }: Place,
  items: readonly unknown[],
  choices: readonly Choice[],
  top: object,
): Record<string, unknown> {
  const steps = path === '' ? [] : path.split('.')
  const chosen = (depth: number): object =>
    Object.assign({}, ...choices.filter(([at]) => at === depth).map(([, values]) => values))
  let values = items.map((item) => (item?.constructor === Object ? { ...chosen(steps.length), ...item } : item))
  for (let depth = steps.length - 1; depth >= 0; depth--) {
    const [name, members] = [steps[depth], forms[depth].flatMap(({ children }) => children).map(({ name }) => name)]
    const counted = members.includes(COUNTS[name]) ? { [COUNTS[name]]: values.length } : {}
    const verified = name === 'records' && members.includes('verified') ? { verified: values.map(() => true) } : {}
    values = (isList(forms[depth + 1]) ? [values] : values).map((value) => ({
      ...chosen(depth),
      ...counted,
      ...verified,
      [name]: value,
    }))
  }
  return { ...top, ...(values[0] as object) }
}

/** Returns a function that plays a packet with these items at the place and gives its problems, or null if no packet can have them. */
export function senderAt(place: Place, sample: readonly unknown[], sender = 's2c', top: object = {}) {
  const build = (items: readonly unknown[], choices: readonly Choice[]): Step => {
    const sent = packet(place.name, nest(place, items, choices, top), place.protocol)
    return sender === 'c2s' ? client(sent) : sent
  }
  const fits = (choices: readonly Choice[]): boolean => {
    try {
      return Boolean(build(sample, choices))
    } catch (error) {
      // The encoder refuses a field that the packet's other values rule out. The refusal's path tells how deep the packet got.
      lastRefusal = (error as Error).message
      return false
    }
  }
  let lastRefusal = ''
  const all = choicesAt(place)
  const search = (chosen: readonly Choice[]): readonly Choice[] | null => {
    if (fits(chosen)) return chosen
    const seen = new Set([lastRefusal])
    const progress: Choice[] = []
    for (const choice of chosen.length < 5 ? all : []) {
      if (chosen.some(([depth, values]) => depth === choice[0] && Object.keys(choice[1])[0] in values)) continue
      if (fits([...chosen, choice])) return [...chosen, choice]
      if (seen.size < seen.add(lastRefusal).size) progress.push(choice)
    }
    for (const choice of progress.slice(0, 3)) {
      const found = search([...chosen, choice])
      if (found) return found
    }
    return null
  }
  const choices = search([])
  return choices && ((items: readonly unknown[]) => problemsOf([build(items, choices)], place.protocol))
}

/** The first of these places at which a packet can hold the sample. */
export function firstSender(
  places: Iterable<Place>,
  sample: (place: Place) => readonly unknown[],
  sender = 's2c',
  top = {},
) {
  let tried = 0
  for (const place of places) {
    const send = senderAt(place, sample(place), sender, top)
    if (send) return { place, send }
    if (++tried === 12) break
  }
  throw new Error(`none of ${tried} places can hold the example`)
}
