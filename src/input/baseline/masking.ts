// A baseline may have been written with --reveal. This masks its values as the game layer masks a tape.
import type { Field } from '../../model/field.ts'
import { isObject } from '../../model/is-object.ts'
import type { JsonRecord, Value } from '../../model/json.ts'
import type { Registry } from '../../model/registry.ts'
import { MASKED } from '../../model/fields.ts'
import { isSecretClaim } from '../../model/tokens/secrets.ts'
import { TOKEN_LAYOUTS } from '../../protocols/game/token-layouts.ts'

/** How a signed token starts, as text and as hex. */
const TOKEN_START = /eyJ|65794a/

const isSecret = (field: Field): boolean => field.secrecy === 'secret'
const isRun = ({ kind }: Field): boolean => kind === 'text' || kind === 'bytes'

export class BaselineMasking {
  private readonly holdsCredentials = new Map<string, boolean>()

  constructor(private readonly registry: Registry) {}

  /** `line` is the record's JSON, which quickly shows that most records hold no token. */
  mask(record: JsonRecord, line: string): void {
    const paths = this.registry.paths(record.name)
    const holdsCredentials = this.holdsCredentials.get(record.name) ?? [...paths.values()].flat().some(isSecret)
    this.holdsCredentials.set(record.name, holdsCredentials)
    if (record.fields === null || (!holdsCredentials && !TOKEN_START.test(line))) return
    const hasClaims = TOKEN_LAYOUTS.has(record.name)
    const mayBeMisread = holdsCredentials && record.sha256 !== undefined

    const isCredential = (text: string, name: string, path: string): boolean => {
      const forms = paths.get(path) ?? []
      if (forms.some(isSecret) || isSecretClaim(hasClaims ? name : '', text)) return true
      if (hasClaims) return false
      if (mayBeMisread && (forms.length === 0 || forms.some(isRun))) return true
      if (holdsCredentials && name === 'url' && text.includes('/')) return true
      return TOKEN_START.test(text) && isSecretClaim('', Buffer.from(text, 'hex').toString('latin1'))
    }
    const masked = (value: Value, name: string, path: string): Value => {
      if (typeof value === 'string') return isCredential(value, name, path) ? MASKED : value
      if (Array.isArray(value)) return value.map((item) => masked(item, name, path))
      return isObject(value) ? maskedGroup(value, `${path}.`) : value
    }
    const maskedGroup = (group: Record<string, Value>, prefix: string): Record<string, Value> =>
      Object.fromEntries(
        Object.entries(group).map(([name, value], index) => [
          hasClaims && isSecretClaim('', name) ? `${MASKED}#${index + 1}` : name,
          masked(value, name, prefix + name),
        ]),
      )
    record.fields = maskedGroup(record.fields, '')
  }
}
