import type { Fields, Kind } from '../../model/field.ts'
import { HASH_FINDINGS, type PacketNotes } from '../../model/log-entry.ts'
import { versionHintOf, type Problem } from '../../model/problem.ts'
import type { LayerRecord, RecordType } from '../../model/record.ts'
import { Recorder } from '../../records/recorder.ts'
import { idsOf, WITH_TOKENS } from '../../credentials/secrets.ts'
import { afterVarint } from '../../model/wire.ts'
import { readBody } from '../../protocols/game/layout/body.ts'
import { earlierFaultHint } from '../../protocols/game/decoder/hints.ts'
import type { Layout } from '../../protocols/game/layout/layout.ts'
import { contextOf, type PacketContext } from '../../protocols/game/layout/packet-context.ts'
import { GAME_PROBLEMS } from '../../protocols/game/problems.ts'
import { reportEnumsOutOfRange } from '../../rules/fields/field-rule.ts'
import { ReusedBuffer } from '../../support/bytes.ts'
import { memoised } from '../../support/memoised.ts'
import { chunkRewriter } from './chunks.ts'
import { Minimizer } from './minimizer.ts'
import { FILLER, PacketRewriter } from './packet-rewriter.ts'
import type { Pseudonyms } from './pseudonyms.ts'

const TOKEN_IDS = idsOf(WITH_TOKENS)
const NUMBER_KINDS: ReadonlySet<Kind> = new Set(['bool', 'integer', 'long', 'float', 'double', 'enum', 'flags'])
const TYPED_TEXT_TYPES = ['chat', 'whisper', 'announcement']
/** These problems are the same whether the body is real or filler. */
const PROBLEMS_OF_ANY_BODY: readonly string[] = [
  GAME_PROBLEMS.header.code,
  GAME_PROBLEMS.unknownId.code,
  GAME_PROBLEMS.tooOld.code,
  GAME_PROBLEMS.otherLayout.code,
]
/** The length, count or unknown value that a problem's message states, after any field path. */
const STATED_NUMBER = / (?:needs|least|type|is(?= \d+, and the game)|claims|value|of) (\d+)\b[^.]*$/
/** A larger number is taken for misread bytes, unless it is near the packet's length. */
const LARGEST_PLAUSIBLE_NUMBER = 999

/** Minimizing decodes a packet many times. The budget counts decoded values, at the start and for each byte sent. */
const [FIRST_BUDGET, BUDGET_PER_BYTE, VALUES_PER_ATTEMPT] = [2 ** 27, 1024, 50]
const OVER_BUDGET = Symbol('over budget')

/** The names of all fields that a type declares, at any depth. */
const namesOf = memoised(Infinity, (type: RecordType): ReadonlySet<string> => {
  const fields = new Set([...type.fields, ...(type.content ?? [])])
  for (const { children } of fields) for (const child of children) fields.add(child)
  return new Set([...fields].map(({ name }) => name))
})

export interface AnonymizedPacket {
  /** Borrowed until the next packet is anonymized. */
  readonly bytes: Buffer
  readonly notes: PacketNotes
}

/** Replaces everything in a game packet that may not stay. */
export class PacketAnonymizer {
  private readonly recorder = new Recorder(() => {})
  private readonly rewritten = new ReusedBuffer()
  private budget = FIRST_BUDGET
  private readonly keptPathsOf = memoised(Infinity, (name: string) =>
    this.keptFields.flatMap((path) => (path.startsWith(`${name}.`) ? path.slice(name.length + 1) : [])),
  )

  /** `keptFields` are paths such as `disconnect.message`. */
  constructor(
    private readonly pseudonyms: Pseudonyms,
    private readonly keptFields: readonly string[],
  ) {}

  anonymize(record: LayerRecord, wireBytes: number): AnonymizedPacket {
    this.budget += wireBytes * BUDGET_PER_BYTE
    const { protocol, version, lacksBody, wasRejected, encodedAs } = record.notes ?? {}
    const codes = record.problems().map(({ code }) => code)
    const context = contextOf(record)
    const findings = HASH_FINDINGS.filter((code) => codes.includes(code))
    const notes = {
      protocol,
      version,
      lacksBody,
      wasRejected,
      encodedAs,
      findings,
      versionHint: versionHintOf(record.problems()),
    }
    const bytes = this.rewritten.copyOf(record.shownBytes())
    const bodyStart = afterVarint(bytes, 0)
    if (context !== null) {
      if (this.rewrite(record, context, bytes, bodyStart)) return { bytes, notes }
    } else if (codes.some((code) => PROBLEMS_OF_ANY_BODY.includes(code))) {
      bytes.subarray(bodyStart).fill(FILLER)
      return { bytes, notes }
    }
    return { bytes: bytes.subarray(0, bodyStart), notes: { ...notes, lacksBody: true } }
  }

  /** Returns false if the budget ran out, in which case `bytes` must not be shown. */
  private rewrite(record: LayerRecord, context: PacketContext, bytes: Buffer, bodyStart: number): boolean {
    const fields = record.unmasked()
    if (fields === null) return false
    const { name } = record.type
    const { isWhole, chunks } = context
    const isSound = isWhole && (chunks === null ? !this.looksMisread(fields, record.bytes) : chunks.isExact)
    const minimizer = isSound ? null : new Minimizer(bytes, record.bytes)
    const options = {
      packetName: name,
      holdsTokens: TOKEN_IDS.has(record.header?.id ?? NaN),
      isTyped:
        record.side?.direction !== 's2c' || (name === 'text' && TYPED_TEXT_TYPES.includes(fields.textOf('type'))),
      keptPaths: minimizer === null ? this.keptPathsOf(name) : [],
      minimizer,
    }
    const rewriter = new PacketRewriter(bytes, record.bytes, options, this.pseudonyms)
    if (chunks === null) {
      rewriter.rewrite(fields)
      if (!isWhole) rewriter.rewriteUnread(record.bytesRead(), bytes.length)
    } else {
      // The fields around a chunk's payloads were read whole, even if a payload is malformed.
      minimizer?.exclude(0, bytes.length)
      const rewritePayload = chunkRewriter(rewriter, chunks, record.problems())
      new PacketRewriter(bytes, record.bytes, { ...options, minimizer: null }, this.pseudonyms).rewrite(
        fields,
        (row) => {
          const end = fields.end(row)
          if (!fields.name(row).endsWith('heightmap'))
            rewritePayload({ start: end - (fields.bytes(row)?.length ?? 0), end })
        },
      )
    }
    try {
      minimizer?.exclude(0, bodyStart)
      minimizer?.minimize(() => this.describeFault(record, context, rewriter))
      return true
    } catch (error) {
      if (error !== OVER_BUDGET) throw error
      return false
    }
  }

  /** A packet may fit its layout only by chance. The signs are a bool above 1, or numbers that spell a known name. */
  private looksMisread(fields: Fields, bytes: Buffer): boolean {
    let [lastFour, end] = [0, 0]
    for (let row = 0; row < fields.rows; row++) {
      const { kind, type, derived } = fields.field(row)
      if (kind === 'bool' && fields.number(row) > 1) return true
      // The row of an NBT number starts at its name, which is replaced anyway.
      if (derived || !NUMBER_KINDS.has(kind) || type.startsWith('nbt')) continue
      if (fields.start(row) > end) lastFour = 0
      for (let at = Math.max(end, fields.start(row)); at < fields.end(row); end = ++at) {
        lastFour = (lastFour << 8) | bytes[at]
        if (this.pseudonyms.isNameRun(lastFour)) return true
      }
    }
    return false
  }

  /** Decodes the rewritten bytes, and summarizes their problems. The summary quotes no text, so all text may change. */
  private describeFault(record: LayerRecord, context: PacketContext, rewriter: PacketRewriter): string {
    if (this.budget < 0) throw OVER_BUDGET
    const { bytes } = rewriter
    const attempt = this.recorder.begin(record.type, record.origin, record.side, bytes)
    const attemptContext: PacketContext = (attempt.context = Object.create(context))
    readBody(attempt, context.layout as Layout, afterVarint(bytes, 0))
    reportEnumsOutOfRange(attempt)
    const fields = attempt.unmasked()
    const plausibleNumberIn = (message: string): number => {
      const number = Number(STATED_NUMBER.exec(message)?.[1])
      return number <= Math.max(LARGEST_PLAUSIBLE_NUMBER, 8 * bytes.length) ? number : NaN
    }
    const describe = (problem: Problem): string =>
      `${problem.code} ${problem.offset} ${publicSteps(problem, record.type, rewriter)} ${plausibleNumberIn(problem.message)}`
    const hint = (fields && earlierFaultHint(fields)) ?? ''
    const parts = [...attempt.problems().map(describe), fields?.rows, hint.replace(/\d{4,}( items)?$/, '')]
    this.budget -= VALUES_PER_ATTEMPT + (fields?.rows ?? 0) + attemptContext.payloadValues + bytes.length / 64
    attempt.emit()
    return parts.join()
  }
}

/** The steps of a problem's path that must not change: the declared names, and a well-known NBT name at the end. */
function publicSteps({ field = '', offset = 0 }: Problem, type: RecordType, rewriter: PacketRewriter): string[] {
  const steps = field.split('.')
  const declared = steps.findIndex((step) => !namesOf(type).has(step.replace(/(\[\d+])+$/, '')))
  if (declared === -1) return steps
  // The name of a tag whose value is malformed ends at the fault, and its length precedes it.
  const last = steps[steps.length - 1]
  const before = rewriter.original.subarray(Math.max(0, offset - last.length - 2), offset - last.length)
  const isKnown = before.includes(last.length) && rewriter.isAllowedNbtName(last, false)
  return [...steps.slice(0, declared), isKnown ? last : '']
}
