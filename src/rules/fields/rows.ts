// Rules as rows of data, whose conditions are display filters. known-causes.ts and a user's rules file hold such rows.
import { compileFilter } from '../../filter/filter.ts'
import { Vocabulary } from '../../filter/vocabulary.ts'
import { ABSENT, type Field, type Fields } from '../../model/field.ts'
import type { Direction } from '../../model/json.ts'
import type { ProblemKind, Severity } from '../../model/problem.ts'
import { recordType, type LayerRecord } from '../../model/record.ts'
import { Registry } from '../../model/registry.ts'
import { parseInterval } from '../../protocols/game/schema/bounds.ts'
import { bundledReleases } from '../../protocols/game/layout/releases.ts'
import { Trouble } from '../../support/trouble.ts'
import type { FieldCheck, Judge } from './field-check.ts'

export interface CauseRow {
  readonly code: string
  readonly severity: Severity
  /** The packets, and after a space the path of the groups that are tested one by one. Both are a `pathPattern`. */
  readonly in: string
  /** A display filter, in which `fields` is the group that is tested. A version that lacks one of its names is skipped. */
  readonly when: string
  /** The group's field that is at fault. */
  readonly field: string
  /** An interval, such as `898..`. The default is every protocol. */
  readonly protocols?: string
  /** The default is the server. */
  readonly sender?: Direction | 'both'
  /** What is wrong, in words that follow the field's name. */
  readonly fault: string
  /** What the receiver does. */
  readonly effect: string
  readonly cause: string
  readonly source: string
  /** The fields of a group that breaks the rule, and the changes that make it keep the rule. Tests are made from them. */
  readonly example: readonly [broken: object, mended: object]
}

type Condition = (fields: Fields, group: number) => boolean

export function rowCheck(row: CauseRow): FieldCheck {
  const [packets, path = ''] = row.in.split(' ')
  const { code, severity, cause, effect, sender = 's2c' } = row
  const protocols = row.protocols === undefined ? undefined : parseInterval(row.protocols)
  const kind: ProblemKind = {
    code,
    severity,
    cause,
    get meaning() {
      const place = `\`${packets.replace(/[{}]/g, '').replaceAll(',', '`, `')}\``
      return `In ${place}${versionsText(protocols)}: \`${row.field}\` ${row.fault}`
    },
    evidence: `${effect[0].toUpperCase()}${effect.slice(1)}: ${row.source}`,
  }
  return {
    kind,
    packets,
    path,
    protocols,
    effect,
    sender: sender === 'both' ? undefined : sender,
    judgeFor: (forms) => rowJudge(row, forms),
  }
}

function versionsText(protocols: readonly [number, number] | undefined): string {
  if (protocols === undefined) return ''
  const inside = bundledReleases().filter(({ protocol }) => protocol >= protocols[0] && protocol <= protocols[1])
  const [first, last] = [inside[0].version, inside[inside.length - 1].version]
  if (protocols[1] === Infinity) return `, from ${first}`
  return protocols[0] <= 1 ? `, up to ${last}` : first === last ? `, in ${first}` : `, from ${first} to ${last}`
}

/** Returns null if these forms lack a name of the filter. */
function conditionFor(when: string, forms: readonly Field[]): Condition | null {
  const members = forms.flatMap(({ kind, children }) => (kind === 'group' ? children : []))
  const type = recordType('game', 'group', members)
  const registry = new Registry([], { names: () => [type.name], typesNamed: () => [type] })
  // Inside NBT, the capture chooses the names.
  if (forms.some(({ open }) => open)) registry.isOpen = () => true
  try {
    const filter = compileFilter(when, new Vocabulary({ registry, problemCodes: [], infoOf: () => '', reveal: true }))
    return (fields, root) => filter.matches({ type, root, fields: () => fields } as unknown as LayerRecord)
  } catch (error) {
    if (error instanceof Trouble) return null
    throw error
  }
}

function rowJudge({ when, field, fault }: CauseRow, forms: readonly Field[]): Judge {
  let holds: Condition | null | undefined
  return (fields, group) => {
    if (holds === undefined) holds = conditionFor(when, forms)
    if (!holds?.(fields, group)) return false
    const row = field.split('.').reduce((parent, name) => fields.child(name, parent), group)
    return row === ABSENT ? { row: group, field, text: fault } : { row, text: fault }
  }
}
