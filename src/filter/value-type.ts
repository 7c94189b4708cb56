import { field, type Field, type Kind } from '../model/field.ts'

const NOUNS: Readonly<Partial<Record<Kind, string>>> = {
  integer: 'a number',
  long: 'a number',
  float: 'a number',
  double: 'a number',
  bool: 'true or false',
  enum: 'an enum',
  flags: 'a set of flags',
  text: 'text',
  bytes: 'bytes',
  group: 'a group of fields',
}

/** What a name may hold: every form that it has, in any version. */
export class ValueType {
  private readonly kinds: ReadonlySet<Kind>
  /** The capture chooses the type, as in NBT, so no value can be ruled out. */
  readonly isOpen: boolean

  constructor(
    readonly forms: readonly Field[],
    isBelowOpenField: boolean = false,
  ) {
    this.kinds = new Set(forms.map(({ kind }) => kind))
    this.isOpen = isBelowOpenField || forms.some(({ open }) => open)
  }

  declares(...kinds: Kind[]): boolean {
    return kinds.some((kind) => this.kinds.has(kind))
  }

  mayBeNumber(): boolean {
    return this.isOpen || this.declares('integer', 'long', 'float', 'double', 'bool', 'enum', 'flags')
  }

  mayBeText(): boolean {
    return this.isOpen || this.declares('text')
  }

  /** Whether a form has this name for people, such as `address`. */
  isCalled(type: string): boolean {
    return this.forms.some((form) => form.type === type)
  }

  /** Whether every value has this type. */
  isOnly(type: string): boolean {
    return !this.isOpen && this.isCalled(type) && this.forms.every((form) => form.type === type || form.kind === 'list')
  }

  /** The names of the type's enum values and flags. */
  labels(): string[] {
    return [
      ...new Set(this.forms.flatMap(({ labels, flags }) => [...labels.values(), ...flags.map(({ name }) => name)])),
    ]
  }

  /** Whether the value is a bare IP address, without a port. */
  isIp(): boolean {
    return this.isCalled('ipv4') || this.isCalled('ipv6')
  }

  /** For a message: "a number or text". */
  describe(): string {
    if (this.isCalled('records')) return 'a kind of record'
    if (this.isIp()) return `an IPv${this.isCalled('ipv4') ? 4 : 6} address`
    return [...new Set([...this.kinds].flatMap((kind) => NOUNS[kind] ?? []))].join(' or ') || 'without a value'
  }
}

export function typeOf(kind: Kind, type: string = kind): ValueType {
  return new ValueType([field('', kind, { type })])
}
