// Rebuilds a record's fields from its JSON, so that filters, masking and diff treat it as any other record.
import { field, type Field, type Kind } from '../../model/field.ts'
import { ABSENT, MASKED } from '../../model/fields.ts'
import { pathFinder } from '../../model/field-paths.ts'
import { eachTag, NBT_TYPES } from '../../model/nbt-tags.ts'
import type { JsonRecord, Value } from '../../model/json.ts'
import { Tape } from '../../model/tape.ts'
import { NO_BYTES } from '../../support/bytes.ts'

const FIRST_ROWS = 16
const LONG = /^(0|-?[1-9]\d{0,30})$/
const NOT_FINITE = /^(NaN|-?Infinity)$/
const HEX = /^[0-9a-f]*$/
const SEPARATOR = Buffer.alloc(1)

const tagged = new WeakMap<Field, readonly Field[]>()

/** What all versions declare at one path of a record. */
export class DeclaredPath {
  private readonly secrecy: Field['secrecy']
  private readonly children = new Map<string, DeclaredPath>()
  private readonly byKind = new Map<Kind, Field>()
  private readonly byLabel = new Map<string, Field>()

  constructor(
    private readonly name: string,
    private readonly forms: readonly Field[],
    inherited: Field['secrecy'] = 'public',
  ) {
    this.forms = forms.flatMap(withItems)
    const declares = (secrecy: string): boolean => this.forms.some((form) => form.secrecy === secrecy)
    this.secrecy = declares('secret') ? 'secret' : declares('suspect') ? 'suspect' : inherited
  }

  /** All the names that no version declares, as in NBT, share one path that has no name. */
  child(name: string): DeclaredPath {
    let child = this.children.get(name)
    if (child !== undefined) return child
    const forms = this.forms.flatMap(({ children }) => children).filter((form) => form.name === name && name !== '')
    if (forms.length === 0 && name !== '') return this.child('')
    this.children.set(name, (child = new DeclaredPath(name, forms, this.secrecy)))
    return child
  }

  declares(kind: Kind): boolean {
    return this.forms.some((form) => form.kind === kind)
  }

  field(kind: Kind): Field {
    let made = this.byKind.get(kind)
    if (made !== undefined) return made
    const isPublic = this.secrecy === 'secret' && kind !== 'text' && kind !== 'bytes'
    const idOf = this.forms.find((form) => form.idOf !== null)?.idOf ?? null
    const derived = this.forms.some((form) => form.derived)
    this.byKind.set(
      kind,
      (made = field(this.name, kind, { secrecy: isPublic ? 'public' : this.secrecy, idOf, derived })),
    )
    return made
  }

  /** An enum that shows this label. Its number is NaN, because that depends on the version, which JSON does not hold. */
  labelled(label: string): Field | undefined {
    if (this.byLabel.size === 0) {
      for (const known of this.forms.flatMap(({ labels }) => [...labels.values()])) {
        this.byLabel.set(known, field(this.name, 'enum', { labels: new Map([[NaN, known]]) }))
      }
    }
    return this.byLabel.get(label)
  }
}

function withItems(form: Field): Field[] {
  return form.kind === 'list' ? [form, ...form.children.flatMap(withItems)] : [form]
}

/** Throws a Fault past the limits of one record. The tape's source is its texts and bytes, in which masking looks for tokens. */
export function tapeOf(json: { [name: string]: Value }, root: DeclaredPath): Tape {
  const tape = new Tape(FIRST_ROWS)
  const source: Buffer[] = []
  let at = 0

  function add(value: Value, path: DeclaredPath): void {
    if (typeof value === 'string') return addString(value, path)
    if (typeof value === 'number') return tape.add(path.field('double'), at, at, value)
    if (typeof value === 'boolean') return tape.add(path.field('bool'), at, at, Number(value))
    if (value === null) return tape.add(path.field('null'), at, at, 0)
    tape.open(path.field(Array.isArray(value) ? 'list' : 'group'), at)
    if (Array.isArray(value)) for (const item of value) add(item, path)
    else addChildren(value, path)
    tape.close(at)
  }

  function addChildren(group: { [name: string]: Value }, path: DeclaredPath): void {
    for (const name in group) {
      tape.nameNext(name)
      if (name.includes('eyJ')) addToSource(Buffer.from(name))
      add(group[name], path.child(name))
    }
  }

  function addString(text: string, path: DeclaredPath): void {
    if (text === MASKED) return tape.add(path.field('masked'), at, at, 0)
    const isBytes = path.declares('bytes') && text.length % 2 === 0 && HEX.test(text)
    if (!isBytes && !path.declares('text')) {
      const label = path.labelled(text)
      if (label !== undefined) return tape.add(label, at, at, NaN)
      if (path.declares('long') && LONG.test(text)) return tape.addBig(path.field('long'), at, at, BigInt(text))
      if (NOT_FINITE.test(text)) return tape.add(path.field('double'), at, at, Number(text))
    }
    const bytes = Buffer.from(text, isBytes ? 'hex' : 'utf8')
    if (isBytes) tape.add(path.field('bytes'), at, at + bytes.length, at)
    else tape.addText(path.field('text'), at, at + bytes.length, text)
    addToSource(bytes)
  }

  function addToSource(bytes: Buffer): void {
    source.push(bytes, SEPARATOR)
    at += bytes.length + SEPARATOR.length
  }

  tape.reset(NO_BYTES)
  addChildren(json, root)
  tape.closeAll(at)
  if (at > 0) tape.source = Buffer.concat(source, at)
  return tape
}

/** Puts back what the record's `nbt` and `digests` say. Types that do not fit their values, after an edit, are dropped. */
export function addDetails(tape: Tape, { nbt = {}, digests = {} }: JsonRecord): void {
  const rowAt = pathFinder(tape)
  for (const [path, digest] of Object.entries(digests)) {
    if (rowAt(path) !== ABSENT) tape.setDetail(rowAt(path), digest)
  }
  for (const [path, { types, root }] of Object.entries(nbt)) {
    const top = rowAt(path)
    if (top === ABSENT) continue
    if (root !== undefined) tape.setDetail(top, root)
    const rows: number[] = []
    eachTag(tape, top, (row) => rows.push(row))
    if (rows.length !== types.length) continue
    rows.forEach((row, at) => tape.redeclare(row, asTag(tape.field(row), parseInt(types[at], 16))))
  }
}

function asTag(plain: Field, tag: number): Field {
  const variants = tagged.get(plain) ?? NBT_TYPES.map((type) => ({ ...plain, type }))
  tagged.set(plain, variants)
  return variants[tag] ?? plain
}
