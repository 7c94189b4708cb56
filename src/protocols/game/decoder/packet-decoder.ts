import type { ConnectionView } from '../../../model/connection.ts'
import type { Fields } from '../../../model/field.ts'
import { COMMON_PROBLEMS } from '../../../model/problem.ts'
import type { RecordBuilder } from '../../../records/recorder.ts'
import { LIMITS } from '../../../support/limits.ts'
import { count } from '../../../support/text.ts'
import { WorkBudget } from '../../../support/work-budget.ts'
import type { Header } from '../../login/header.ts'
import { earlierFaultHint, otherVersionHint } from './hints.ts'
import { KnownRegistries } from './known-registries.ts'
import type { Layout } from '../layout/layout.ts'
import { GAME_PROBLEMS } from '../problems.ts'
import type { PacketDefinition, Release } from '../layout/releases.ts'
import type { Elimination } from '../version/elimination.ts'
import type { SchemaChoice } from '../version/schema-choice.ts'
import { Trial } from '../version/trial.ts'
import { contextOf, PacketContext } from '../layout/packet-context.ts'
import { CHUNK_CONTENT } from '../content/chunk-content.ts'
import { describeReleases } from '../version/version-ranges.ts'

/** What a value of a chunk costs, in plain values: it is checked, named, and shown as several. */
const PAYLOAD_WEIGHT = 8
/** What a hint costs, besides the values that it reads: the packet is tried in every other version. */
const HINT_VALUES = 500

/**
 * Gives a game packet's record its name and fields, as far as the connection's version makes them certain.
 * Decoding waits for a listener to ask only where that cannot change a limit or the run's advice.
 */
export class PacketDecoder {
  /** A few compressed bytes can hold millions of values, so their number is limited by the bytes sent. */
  readonly values = new WorkBudget(LIMITS.decodedValues, LIMITS.decodedValuesPerByte)
  private readonly registries = new KnownRegistries()
  private readonly trial = new Trial(this.values)
  private readonly rival = new Trial(this.values)
  /** The connections that have had the note that their protocol has no schema. */
  private readonly noted = new WeakSet<ConnectionView>()
  /** Hints are worked out only when asked for, so their allowance is apart from the budget, and decides nothing else. */
  private readonly hints = new WorkBudget(LIMITS.hintValues, 0)
  private readonly hintTrial = new Trial(this.hints)

  decode(record: RecordBuilder, header: Header, choice: SchemaChoice, wireBytes: number): void {
    this.values.refill(wireBytes)
    if (choice.kind === 'known') this.decodeKnown(record, header, choice.release, wireBytes)
    else if (choice.kind === 'nearest') this.decodeByNearest(record, header, choice.release, choice.protocol)
    else if (choice.kind === 'open') this.decodeByElimination(record, header, choice.elimination, wireBytes)
    else if (choice.kind === 'newest_fit') this.decodeByNewestFit(record, header, choice.releases)
    else record.report(GAME_PROBLEMS.tooOld, choice.reason)
  }

  private decodeKnown(
    record: RecordBuilder,
    { id, size }: Header,
    { packets, version }: Release,
    wireBytes: number,
  ): void {
    const layout = packets[id]?.layout()
    if (layout === undefined) record.report(GAME_PROBLEMS.unknownId, `${version} has no packet ${id}`)
    else this.readWhenAsked(record, layout, size, wireBytes)
  }

  private decodeByNearest(record: RecordBuilder, { id, size }: Header, release: Release, protocol: number): void {
    const connection = record.side?.connection
    if (connection !== undefined && !this.noted.has(connection)) {
      this.noted.add(connection)
      const nearest = `${release.version} (protocol ${release.protocol})`
      record.report(
        GAME_PROBLEMS.nearestSchema,
        `protocol ${protocol} has no schema, so the nearest is used: ${nearest}`,
      )
    }
    const reportMisfit = (outcome: string, offset?: number): void =>
      record.report(GAME_PROBLEMS.otherLayout, `the nearest schema, ${release.version}, ${outcome}`, offset)
    const layout = release.packets[id]?.layout()
    if (layout === undefined) return reportMisfit(`has no packet ${id}`)
    if (!this.admit(record, layout)) return
    if (this.trial.fits(layout, record.bytes, size)) return this.read(record, layout, size)
    // An odd value suggests that a field was added in the middle, and then the later fields would be misread.
    const { completeFields } = this.trial
    if (completeFields === null || earlierFaultHint(completeFields) !== null) {
      return reportMisfit('gives the name but does not fit the bytes')
    }
    noteLayout(record, layout)
    record.read(GAME_PROBLEMS, (cursor) => {
      cursor.offset = size
      layout.read(cursor, record)
      const rest = `${count(cursor.left, 'byte')} after them`
      reportMisfit(`gives these fields, but not the ${rest} (byte ${cursor.offset})`, cursor.offset)
    })
  }

  private decodeByElimination(
    record: RecordBuilder,
    { id, size }: Header,
    elimination: Elimination,
    wireBytes: number,
  ): void {
    if (this.canAfford(record)) elimination.observe(id, record.bytes, size, this.trial)
    const packets = elimination.packets(id)
    if (packets.length === 0) {
      return record.report(
        GAME_PROBLEMS.unknownId,
        `no possible version (${elimination.describe()}) has a packet ${id}`,
      )
    }
    const reportDoubt = (verb: string): void => {
      const message = `the possible versions (${elimination.describe()}) ${verb} this packet differently`
      record.report(GAME_PROBLEMS.versionUnknown, `${message}: choose one with --game-version`)
    }
    if (packets.some(({ name }) => name !== packets[0].name)) return reportDoubt('name')
    const layout = packets[packets.length - 1].layout()
    if (packets.length === 1) return this.readWhenAsked(record, layout, size, wireBytes)
    if (!this.admit(record, layout)) return
    if (this.allAgree(packets, record.bytes, size)) return this.read(record, layout, size)
    reportDoubt('read')
    if (!packets.some((packet) => this.trial.fits(packet.layout(), record.bytes, size))) {
      record.report(GAME_PROBLEMS.invalid, `${layout.type.name} fits none of the possible versions`)
    }
  }

  /** For pasted bytes, where there are no other packets to tell the version. */
  private decodeByNewestFit(record: RecordBuilder, { id, size }: Header, releases: readonly Release[]): void {
    const having = releases.filter(({ packets }) => packets[id] !== undefined)
    if (having.length === 0) return record.report(GAME_PROBLEMS.unknownId, `no version has a packet ${id}`)
    const fitting = this.trial.fitting(having, id, record.bytes, size)
    const packets = [
      ...new Set((fitting.length > 0 ? fitting : having).map((release) => release.packets[id] as PacketDefinition)),
    ]
    const shown = fitting.at(-1) ?? having[having.length - 1]
    const layout = (shown.packets[id] as PacketDefinition).layout()
    if (!this.admit(record, layout)) return
    const isSame = packets.every(({ name }) => name === layout.type.name) && this.allAgree(packets, record.bytes, size)
    if (!isSame || (fitting.length > 0 && fitting.length < having.length)) {
      const fits = fitting.length === 0 ? 'no version exactly' : describeReleases(fitting, releases)
      const doubt = isSame
        ? ''
        : `${fitting.length > 0 ? ', which give different values' : ''}: choose with --game-version`
      record.report(GAME_PROBLEMS.versionAssumed, `shown as ${shown.version}; it fits ${fits}${doubt}`)
    }
    this.read(record, layout, size)
  }

  private allAgree(packets: readonly PacketDefinition[], bytes: Buffer, start: number): boolean {
    this.trial.fits(packets[packets.length - 1].layout(), bytes, start)
    return packets.slice(0, -1).every((packet) => {
      this.rival.fits(packet.layout(), bytes, start)
      return this.rival.agreesWith(this.trial)
    })
  }

  /** Defers decoding where the packet's own bytes, as sent, pay for the most values that it could hold. */
  private readWhenAsked(record: RecordBuilder, layout: Layout, start: number, wireBytes: number): void {
    // A payload's values are known only once it is opened, and a blob is read by what was announced just before it.
    const mayWait = layout.alternative === null && layout.type.content !== CHUNK_CONTENT
    if (mayWait && mostValuesOf(record) <= wireBytes * LIMITS.decodedValuesPerByte) {
      this.values.spend(record.bytes.length)
      record.type = layout.type
      record.defer((asked) => this.readAndExplain(asked, layout, start))
    } else if (this.admit(record, layout)) {
      this.read(record, layout, start)
    }
  }

  /** Names the record, and says whether the budget allows decoding it. */
  private admit(record: RecordBuilder, { type }: Layout): boolean {
    record.type = type
    if (this.canAfford(record)) return true
    const limit = `the limit of ${LIMITS.decodedValuesPerByte} values for each byte of the capture`
    record.report(COMMON_PROBLEMS.recordLimit, `${type.name} is not decoded: earlier packets used up ${limit}`)
    return false
  }

  private canAfford(record: RecordBuilder): boolean {
    return this.values.left >= mostValuesOf(record)
  }

  private read(record: RecordBuilder, layout: Layout, start: number): void {
    this.readAndExplain(record, this.trial.choose(layout, record.bytes, start), start)
    const payloadValues = PAYLOAD_WEIGHT * (contextOf(record)?.payloadValues ?? 0)
    this.values.spend((record.unmasked()?.rows ?? 0) + payloadValues)
  }

  private readAndExplain(record: RecordBuilder, layout: Layout, start: number): void {
    noteLayout(record, layout)
    this.registries.read(record, layout, start)
    if (record.problemsSoFar().length > 0) this.explain(record, layout, start)
  }

  private explain(record: RecordBuilder, layout: Layout, start: number): void {
    record.explainError(({ code }) => {
      if (!code.startsWith('game.') || this.hints.left < HINT_VALUES) return null
      this.hints.spend(HINT_VALUES)
      const { bytes, header, side } = record
      const protocol = side?.connection.protocol ?? null
      const hints = [
        record.notes?.versionHint ?? otherVersionHint(bytes, header?.id ?? 0, start, layout, protocol, this.hintTrial),
        earlierFaultHint(record.unmasked() as Fields),
      ]
      return hints.filter(Boolean).join('; ') || null
    })
  }
}

function mostValuesOf({ bytes }: RecordBuilder): number {
  return Math.min(bytes.length * LIMITS.valuesPerByte, LIMITS.values)
}

function noteLayout({ context }: RecordBuilder, layout: Layout): void {
  if (context instanceof PacketContext) context.layout = layout
}
