import { MASKED } from '../model/field.ts'
import { LAYERS, type Layer } from '../model/json.ts'
import type { LayerRecord } from '../model/record.ts'
import type { RecordPart, Registry } from '../model/registry.ts'
import { CONTENT_FIELDS } from '../protocols/game/content/content-fields.ts'
import { packetNameFor } from '../protocols/game/schema/packet-names.ts'
import { NOISE } from '../protocols/game/summary/noise.ts'
import { cut, LONGEST_NAME, suggestion } from '../support/text.ts'
import { fieldsAt } from './field-search.ts'
import { frameAliases } from './frame-aliases.ts'
import { idTerms } from './ids.ts'
import { payloadAliases } from './payload-aliases.ts'
import { PROTOCOLS } from './protocols.ts'
import { raknetAliases } from './raknet-aliases.ts'
import { oneProblem, recordKeys } from './record-keys.ts'
import type { PathStep } from './syntax.ts'
import { headerTerm, NOTHING, type RecordTest, type Requirements, type Term } from './term.ts'
import { typeOf, ValueType } from './value-type.ts'

/** What the rest of the program declares. */
interface Declarations {
  readonly registry: Registry
  readonly problemCodes: readonly string[]
  /** The Info column of the list. */
  readonly infoOf: (record: LayerRecord) => string
  readonly reveal: boolean
}

export interface VocabularyEntry {
  readonly name: string
  readonly type: string
}

/** In place of a record's name: a record of any name. */
const ANY_RECORD = 'fields'
/** In place of a record's name: the content of any record. */
const CONTENT = 'content'
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i
const RECORDS = typeOf('bool', 'records')

/** Every name that a filter or `-e` takes. Layouts are compiled only for the records whose fields are named. */
export class Vocabulary {
  private readonly registry: Registry
  private readonly recordNames: readonly string[]
  private fixedTerms: ReadonlyMap<string, Term> | undefined

  constructor(private readonly declarations: Declarations) {
    this.registry = declarations.registry
    this.recordNames = this.registry.names()
  }

  /** Made on first use, since the conditions of the session rules name only fields. */
  private get fixed(): ReadonlyMap<string, Term> {
    if (this.fixedTerms !== undefined) return this.fixedTerms
    const { registry, problemCodes, infoOf, reveal } = this.declarations
    const fixed: Record<string, Term> = {
      ...recordKeys(() => this.recordNames, problemCodes),
      ...Object.fromEntries(
        Object.entries(PROTOCOLS).map(([name, [picks, layers]]) => [name, picker(picks, this.inLayers(layers))]),
      ),
      noise: picker(({ type }) => type.layer === 'game' && NOISE.has(type.name), namedAs([...NOISE])),
      ...idTerms(),
      ...frameAliases(infoOf),
      ...payloadAliases(reveal),
      ...raknetAliases(registry, this.inLayers(['raknet', 'control'])),
    }
    return (this.fixedTerms = new Map(Object.entries(fixed)))
  }

  find(steps: readonly PathStep[]): Term | null {
    const [head, ...path] = this.withOwnName(steps)
    const fixed = head === ANY_RECORD ? undefined : this.fixed.get(steps.join('.'))
    if (fixed !== undefined) return fixed
    if (head === 'problems') return oneProblem(this.fixed.get(pathOf(steps)), path)
    if (head === CONTENT) return this.fieldTerm([...CONTENT_FIELDS.keys()], path, CONTENT)
    const owners = this.ownersOf(head)
    if (owners.length === 0) return null
    if (path.length === 0 && head !== ANY_RECORD) return picker(({ type }) => type.name === head, namedAs(owners))
    if (path[0] === CONTENT && CONTENT_FIELDS.has(String(head))) return this.fieldTerm(owners, path.slice(1), CONTENT)
    return this.fieldTerm(owners, path) ?? this.flagTerm(owners, path)
  }

  /** Why `find` gave nothing, with the nearest right name. */
  explain(steps: readonly PathStep[]): string {
    const [head] = this.withOwnName(steps)
    const [name, path] = [pathOf(steps), pathOf(steps.slice(1))]
    if (name.length > LONGEST_NAME) return `nothing is called ${cut(name, LONGEST_NAME)}`
    const contentNames = (): string[] => this.contentEntries().map((entry) => entry.name)
    if (head === CONTENT) return `no content has ${path}${suggestion(name, contentNames())}`
    const owners = this.ownersOf(head)
    if (owners.length > 0) {
      const paths = new Set(owners.flatMap((owner) => this.pathsNear(owner, path).map((known) => `${head}.${known}`)))
      const near = suggestion(name, [...paths])
      return `${head === ANY_RECORD ? 'no record has a' : `${head} has no`} field ${path}${near}`
    }
    const asField = this.fieldTerm(this.recordNames, steps) === null ? '' : `, or ${ANY_RECORD}.${name}`
    const heads = [ANY_RECORD, ...this.recordNames].map((record) => (path === '' ? record : `${record}.${path}`))
    const known = heads.filter((near) => path === '' || this.find(near.split('.')) !== null)
    const near = suggestion(name, [...this.fixed.keys(), ...known])
    return `nothing is called ${name}${near.replace(/\?$/, `${asField}?`)}`
  }

  /** The names, with their types. Fields are given only for the records that `wantsFields`. */
  entries(wantsFields: (record: string) => boolean = () => true): VocabularyEntry[] {
    const entries = [...this.fixed].map(([name, { type }]) => ({ name, type: typeNames(type) }))
    for (const record of this.recordNames) {
      if (!this.fixed.has(record)) entries.push({ name: record, type: typeNames(RECORDS) })
      if (!wantsFields(record)) continue
      for (const [path, forms] of this.registry.paths(record)) {
        entries.push({ name: `${record}.${path}`, type: typeNames(new ValueType(forms)) })
      }
    }
    return wantsFields(CONTENT) ? [...entries, ...this.contentEntries()] : entries
  }

  /** For completion. Layouts are compiled only for the record whose name the prefix already holds. */
  namesStartingWith(prefix: string): string[] {
    const entries = this.entries((record) => prefix.startsWith(`${record}.`))
    return entries.map(({ name }) => name).filter((name) => name.startsWith(prefix))
  }

  private contentEntries(): VocabularyEntry[] {
    const paths = new Map([...CONTENT_FIELDS.keys()].flatMap((record) => [...this.registry.paths(record, CONTENT)]))
    return [...paths].map(([path, forms]) => ({ name: `${CONTENT}.${path}`, type: typeNames(new ValueType(forms)) }))
  }

  namesIn(layer: string): string[] {
    return this.registry.names(layer as Layer)
  }

  inLayers(layers: readonly string[] = LAYERS): Requirements {
    return new Map([...namedAs(layers.flatMap((layer) => this.namesIn(layer))), ['layer', layers]])
  }

  /** Takes Mojang's and gophertunnel's names for packets too. */
  private withOwnName([head, ...path]: readonly PathStep[]): PathStep[] {
    return [typeof head === 'string' && head !== ANY_RECORD ? packetNameFor(head, this.recordNames) : head, ...path]
  }

  private ownersOf(head: PathStep): readonly string[] {
    return head === ANY_RECORD ? this.recordNames : this.recordNames.filter((name) => name === head)
  }

  private fieldTerm(owners: readonly string[], steps: readonly PathStep[], part: RecordPart = 'fields'): Term | null {
    const types = new Map<string, ValueType>()
    for (const owner of owners) {
      const type = this.typeAt(owner, steps, part)
      if (type !== null) types.set(owner, type)
    }
    if (types.size === 0) return null
    const all = [...types.values()]
    const isId = all.some(({ forms }) => forms.some(({ idOf }) => idOf !== null))
    const sibling = part === CONTENT ? 'name' : `${steps.at(-1)}_name`
    const named = isId ? this.fieldTerm(owners, [...steps.slice(0, -1), sibling], part) : null
    const forms = all.flatMap((type) => type.forms)
    const type = new ValueType(
      forms,
      all.some(({ isOpen }) => isOpen),
    )
    const isPacketId = forms.every(({ idOf }) => idOf === 'packet')
    return {
      named: named === null ? undefined : isPacketId ? { ...named, choices: () => this.namesIn('game') } : named,
      type,
      requires: namedAs([...types.keys()]),
      whyNever: ({ text }) =>
        type.isOnly('uuid') && text !== MASKED && !UUID.test(text) ? 'is a UUID, with its dashes' : null,
      needsBody: true,
      read(record) {
        const type = types.get(record.type.name)
        return type === undefined ? NOTHING : fieldsAt(record, steps, type, part)
      },
    }
  }

  private typeAt(record: string, steps: readonly PathStep[], part: RecordPart): ValueType | null {
    if (steps.length === 0) return typeOf('group')
    const path = pathOf(steps)
    const forms = this.registry.paths(record, part).get(path)
    const isOpen = this.registry.isOpen(record, path, part)
    if (forms === undefined && !isOpen) return null
    const indexesOnlyLists = steps.every((step, depth) => {
      if (typeof step === 'string') return true
      const above = pathOf(steps.slice(0, depth))
      const lists = this.registry.paths(record, part).get(above)
      return lists?.some(({ kind, open }) => kind === 'list' || open) || this.registry.isOpen(record, above, part)
    })
    return indexesOnlyLists ? new ValueType(forms ?? [], isOpen) : null
  }

  /** `input_data.sneaking`: whether one flag of a set is set. */
  private flagTerm(owners: readonly string[], steps: readonly PathStep[]): Term | null {
    const flag = steps.at(-1)
    const flags = this.fieldTerm(owners, steps.slice(0, -1))
    if (!flags?.type.declares('flags') || !flags.type.labels().includes(String(flag))) return null
    const type = typeOf('bool')
    return {
      type,
      requires: flags.requires,
      needsBody: true,
      isCondition: true,
      read(record) {
        const found = flags.read(record)
        const isSet = found.some(({ value }) => (Array.isArray(value) ? value.includes(String(flag)) : value === flag))
        return found.length === 0 ? NOTHING : [{ value: isSet, type }]
      },
    }
  }

  /** The record's paths, and the flags of a set that the wrong path leads into. */
  private pathsNear(record: string, wrong: string): string[] {
    const paths = this.registry.paths(record)
    const parent = wrong.slice(0, wrong.lastIndexOf('.'))
    const flags = (paths.get(parent) ?? []).flatMap((form) => form.flags.map(({ name }) => `${parent}.${name}`))
    return [...paths.keys(), ...flags]
  }
}

function picker(picks: RecordTest, requires: Requirements): Term {
  return { ...headerTerm(RECORDS, picks), isCondition: true, requires }
}

function namedAs(names: readonly string[]): Requirements {
  return new Map([['name', names]])
}

/** Lists are transparent in the registry's paths. */
function pathOf(steps: readonly PathStep[]): string {
  return steps.filter((step) => typeof step === 'string').join('.')
}

function typeNames({ forms }: ValueType): string {
  const items = forms
    .filter(({ kind, open }) => kind !== 'list' || open)
    .map(({ kind, type }) => (kind === 'enum' || kind === 'flags' ? kind : type))
  const names = [...new Set(items)].join(' or ')
  return forms.some(({ kind, open }) => kind === 'list' && !open) ? `list of ${names}` : names
}
