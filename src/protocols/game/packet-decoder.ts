import type { Fields } from '../../model/fields.ts'
import { COMMON_PROBLEMS } from '../../model/problem.ts'
import type { RecordBuilder } from '../../model/record-builder.ts'
import type { RecordType } from '../../model/record.ts'
import { WITH_TYPED_TEXT } from '../../model/secret-packets.ts'
import { LIMITS } from '../../support/limits.ts'
import { WorkBudget } from '../../support/work-budget.ts'
import type { Header } from '../envelope/header.ts'
import { earlierFaultHint, otherVersionHint } from './hints.ts'
import { KnownRegistries } from './known-registries.ts'
import type { Layout } from './layout.ts'
import { GAME_PROBLEMS } from './problems.ts'
import type { Packet, Release } from './releases.ts'
import type { Elimination } from './version/elimination.ts'
import type { SchemaChoice } from './version/schema-choice.ts'
import { Trial } from './version/trial.ts'
import { contextOf } from './packet-context.ts'
import { CHUNK_CONTENT } from './content/chunk-content.ts'
import { describeReleases } from './version/version-ranges.ts'

/** What a value of a chunk costs, in plain values: it is checked, named, and shown as several. */
const PAYLOAD_WEIGHT = 8
/** What a byte of text costs where it is searched for passwords and read as a form. */
const TEXT_WEIGHT = 4
/** What a hint costs, besides the values that it reads: the packet is tried in every other version. */
const HINT_VALUES = 500

/**
 * Gives a game packet's record its name and fields, as far as the connection's version makes them certain.
 * Decoding waits for a listener to ask only where that cannot change a limit or the run's advice.
 */
export class PacketDecoder {
  /** A few compressed bytes can hold millions of values, so their number is limited by the bytes sent. */
  private readonly values = new WorkBudget(LIMITS.decodedValues, LIMITS.decodedValuesPerByte)
  private readonly registries = new KnownRegistries()
  private readonly trial = new Trial(this.values)
  private readonly rival = new Trial(this.values)
  /** Hints are worked out only when asked for, so they have a budget of their own, which decides nothing else. */
  private readonly hints = new WorkBudget(LIMITS.decodedValues, LIMITS.decodedValuesPerByte)
  private readonly hintTrial = new Trial(this.hints)

  decode(record: RecordBuilder, header: Header, choice: SchemaChoice, wireBytes: number): void {
    this.values.refill(wireBytes)
    this.hints.refill(wireBytes)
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
    const say = (outcome: string): void => {
      const nearest = `${release.version} (protocol ${release.protocol})`
      record.report(
        GAME_PROBLEMS.nearestSchema,
        `protocol ${protocol} has no schema; the nearest, ${nearest}, ${outcome}`,
      )
    }
    const layout = release.packets[id]?.layout()
    if (layout === undefined) return say(`has no packet ${id}`)
    if (!this.admit(record, layout)) return
    if (!this.trial.fits(layout, record.bytes, size)) return say('gave the name but does not fit the bytes')
    say('gave the name and the fields')
    this.read(record, layout, size)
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
      ...new Set((fitting.length > 0 ? fitting : having).map((release) => release.packets[id] as Packet)),
    ]
    const shown = fitting.at(-1) ?? having[having.length - 1]
    const layout = (shown.packets[id] as Packet).layout()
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

  private allAgree(packets: readonly Packet[], bytes: Buffer, start: number): boolean {
    this.trial.fits(packets[packets.length - 1].layout(), bytes, start)
    return packets.slice(0, -1).every((packet) => {
      this.rival.fits(packet.layout(), bytes, start)
      return this.rival.agreesWith(this.trial)
    })
  }

  /**
   * Defers decoding where that cannot exhaust the budget: the packet's bytes as sent allow the most values that it
   * could hold. The budget is charged that many at once.
   */
  private readWhenAsked(record: RecordBuilder, layout: Layout, start: number, wireBytes: number): void {
    const values = record.bytes.length * weightOf(layout.type)
    // A payload's values are known only once it is opened, and a blob is read by what was announced just before it.
    const mayWait = layout.alternative === null && layout.type.content !== CHUNK_CONTENT
    if (mayWait && values <= wireBytes * LIMITS.decodedValuesPerByte) {
      this.values.spend(values)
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

  private canAfford({ bytes, type }: RecordBuilder): boolean {
    return this.values.left >= Math.min(bytes.length * weightOf(type), LIMITS.values)
  }

  private read(record: RecordBuilder, layout: Layout, start: number): void {
    this.readAndExplain(record, this.trial.choose(layout, record.bytes, start), start)
    const payloadValues = PAYLOAD_WEIGHT * (contextOf(record)?.payloadValues ?? 0)
    const textValues = isTypedText(layout.type) ? TEXT_WEIGHT * record.bytes.length : 0
    this.values.spend((record.unmasked()?.rows ?? 0) + payloadValues + textValues)
  }

  private readAndExplain(record: RecordBuilder, layout: Layout, start: number): void {
    this.registries.read(record, layout, start)
    record.explainError(({ code }) => {
      if (!code.startsWith('game.') || this.hints.left < HINT_VALUES) return null
      this.hints.spend(HINT_VALUES)
      const { bytes, header, side } = record
      const protocol = side?.connection.protocol ?? null
      const hints = [
        otherVersionHint(bytes, header?.id ?? 0, start, layout, protocol, this.hintTrial),
        earlierFaultHint(record.unmasked() as Fields),
      ]
      return hints.filter(Boolean).join('; ') || null
    })
  }
}

function isTypedText({ name }: RecordType): boolean {
  return Object.hasOwn(WITH_TYPED_TEXT, name)
}

/** About the most values that one byte of such a packet costs. */
function weightOf(type: RecordType): number {
  return type.content === CHUNK_CONTENT ? PAYLOAD_WEIGHT : isTypedText(type) ? TEXT_WEIGHT : 1
}
