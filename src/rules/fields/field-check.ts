// A field check judges one packet by itself. All the checks of a packet run in one walk over its fields.
import { group, eachPath, ROOT, type Field, type Fields } from '../../model/field.ts'
import type { Direction } from '../../model/json.ts'
import { withoutTokens } from '../../credentials/masked-fields.ts'
import type { ProblemKind } from '../../model/problem.ts'
import type { RecordType } from '../../model/record.ts'
import { declaredPaths } from '../../model/registry.ts'
import { isWithin, pathPattern, type Interval } from '../../protocols/game/schema/bounds.ts'
import type { TrackedRecord } from '../../protocols/game/state/tracker.ts'
import { memoised } from '../../support/memoised.ts'
import { cut, LONGEST_NAME } from '../../support/text.ts'

/** What is wrong with a field, in words that follow its path. */
export type FieldFinding = string | false | Blame

/** Blames another field than the judged one: the field at `row`, or the absent `field` of the group at `row`. */
interface Blame {
  readonly row: number
  readonly field?: string
  readonly text: string
}

export interface FieldFault extends Blame {
  readonly check: Pick<FieldCheck, 'kind' | 'effect'>
}

export type Judge = (fields: Fields, row: number, memory: PacketMemory) => FieldFinding

export interface FieldCheck {
  readonly kind: ProblemKind
  /** A `pathPattern` of packet names. */
  readonly packets: string
  /**
   * A `pathPattern` of declared paths, or '' for the packet itself. After a `/` come names inside NBT, with `/` between
   * them and `*` for any one name.
   */
  readonly path: string
  readonly protocols?: Interval | undefined
  readonly sender?: Direction | undefined
  /** The check judges a list itself, and not each of its items. */
  readonly judgesList?: boolean
  /** A wrong value here spoils the reading of what follows, so the check also runs on a malformed packet. */
  readonly runsIfMalformed?: boolean
  /** What the receiver does about it. */
  readonly effect: string
  /** `forms` are the declarations at the path. */
  judgeFor(forms: readonly Field[], protocol: number): Judge
}

/** The checks at one path, and the paths below it that have checks. */
export interface CheckTree {
  readonly checks: { readonly check: FieldCheck; readonly judge: Judge }[]
  readonly below: Map<string, CheckTree>
  judgesItems: boolean
}

const ANY_NAME = '*'
const emptyTree = (): CheckTree => ({ checks: [], below: new Map(), judgesItems: false })

/** A protocol of 0 stands for one that is not known. */
export function checkTree(checks: readonly FieldCheck[], type: RecordType, protocol: number): CheckTree {
  const tree = emptyTree()
  const paths = declaredPaths(type.fields).set('', [group('', type.fields)])
  const matching = memoised(Infinity, (pattern: string) => [...paths.keys()].filter(pathPattern(pattern).test))
  for (const check of checks) {
    if (check.protocols && !isWithin(protocol, check.protocols)) continue
    const [declared, ...inNbt] = check.path.split('/')
    for (const path of paths.has(declared) ? [declared] : matching(declared)) {
      const steps = [...(path === '' ? [] : path.split('.')), ...inNbt]
      addCheck(tree, steps, check, check.judgeFor(paths.get(path) ?? [], protocol))
    }
  }
  return tree
}

function addCheck(tree: CheckTree, steps: readonly string[], check: FieldCheck, judge: Judge): void {
  let node = tree
  for (const step of steps) {
    if (!node.below.has(step)) node.below.set(step, emptyTree())
    node = node.below.get(step) as CheckTree
  }
  node.checks.push({ check, judge })
  node.judgesItems ||= !check.judgesList
}

/** Runs a tree of checks over some fields. A check reports only its first fault, and a field gets a second problem only if that is its first error. */
export class FieldWalk {
  readonly faults: FieldFault[] = []
  private readonly memory = new PacketMemory()
  private failed: Set<FieldCheck> | undefined

  constructor(
    private readonly fields: Fields,
    private readonly isWhole: boolean,
  ) {}

  visit(node: CheckTree, row: number = ROOT, isItem: boolean = false): this {
    const { fields } = this
    const { kind, open } = fields.field(row)
    // A registry has thousands of entries and is read before the code is optimized, where an iterator would allocate.
    for (let index = 0; index < node.checks.length; index++) {
      const { check, judge } = node.checks[index]
      if (check.judgesList ? !isItem : kind !== 'list') this.run(check, judge, row)
    }
    if (node.below.size === 0 && (kind !== 'list' || !node.judgesItems)) return this
    const any = open ? node.below.get(ANY_NAME) : undefined
    for (let child = row + 1, end = fields.next(row); child < end; child = fields.next(child)) {
      const next = kind === 'list' ? node : node.below.get(fields.name(child))
      if (next !== undefined) this.visit(next, child, kind === 'list')
      if (any !== undefined && kind !== 'list') this.visit(any, child)
    }
    return this
  }

  private run(check: FieldCheck, judge: Judge, row: number): void {
    if (!(this.isWhole || check.runsIfMalformed) || this.failed?.has(check)) return
    const verdict = judge(this.fields, row, this.memory)
    if (verdict) this.add(check, typeof verdict === 'string' ? { row, text: verdict } : verdict)
  }

  private add(check: FieldCheck, blame: Blame): void {
    this.failed = (this.failed ?? new Set()).add(check)
    const same = this.faults.find(({ row, field }) => row === blame.row && field === blame.field)
    if (same !== undefined && (same.check.kind.severity === 'error' || check.kind.severity !== 'error')) return
    this.faults.push({ check, ...blame })
  }
}

/** What the judges of one packet remember, each under a key of its own. */
export class PacketMemory {
  private values: Map<object, unknown> | undefined

  get<Value>(key: object, create: () => Value): Value {
    this.values ??= new Map()
    if (!this.values.has(key)) this.values.set(key, create())
    return this.values.get(key) as Value
  }
}

/** `entries[2].skin`, safe to print. */
export function pathOfRow(fields: Fields, row: number): string {
  let found = ''
  eachPath(
    fields,
    (other) => other === row,
    (_, path) => (found = path()),
  )
  return cut(withoutTokens(found), LONGEST_NAME)
}

/** Reports a problem on one field. The message is the field's path, and then `predicate`. */
export function reportField(
  record: TrackedRecord,
  kind: ProblemKind,
  row: number,
  predicate: string,
  absentField?: string,
): void {
  const fields = record.unmasked() as Fields
  const path = [row > ROOT && pathOfRow(fields, row), absentField].filter(Boolean).join('.')
  record.report(kind, `${path || record.type.name} ${predicate}`, row > ROOT ? fields.start(row) : undefined, path)
}
