import type { WorkBudget } from '../../support/work-budget.ts'
import type { Delivery } from '../../model/handover.ts'
import { LIMITS } from '../../support/limits.ts'
import { COMMON_PROBLEMS } from '../../model/problem.ts'
import type { RecordType } from '../../model/record.ts'
import type { RecordBuilder } from '../../model/record-builder.ts'
import type { Recorder } from '../../model/recorder.ts'
import { readBody } from './body.ts'
import type { Header } from './header.ts'
import { UNKNOWN_PACKET, type Layout } from './layout.ts'
import { GAME_PROBLEMS } from './problems.ts'
import type { Packet, Release } from './releases.ts'
import type { Elimination } from './version/elimination.ts'
import type { Reading } from './version/reading.ts'
import { Trial } from './version/trial.ts'

/** Makes the record of a game packet, and shows no more of it than the connection's version makes certain. */
export class PacketRecorder {
  private readonly trial: Trial
  private readonly rival: Trial
  private current!: RecordBuilder

  constructor(
    private readonly recorder: Recorder,
    private readonly values: WorkBudget,
  ) {
    this.trial = new Trial(values)
    this.rival = new Trial(values)
  }

  record(delivery: Delivery, bytes: Buffer, header: Header | null, reading: Reading, afterGap: boolean): void {
    const recorder = (this.current = this.recorder.begin(UNKNOWN_PACKET, delivery.origin, delivery.side, bytes))
    recorder.channel = delivery.channel
    if (afterGap) recorder.report(GAME_PROBLEMS.afterGap, 'packets before this one in its direction could not be read')
    if (header === null) {
      const reason = bytes.length === 0 ? 'the packet is empty' : 'the header is not a varint of up to 14 bits'
      recorder.report(GAME_PROBLEMS.header, `${reason} (byte 0)`, 0)
    } else {
      recorder.header = { id: header.id, sender: header.sender, target: header.target }
      if (reading.kind === 'known') this.known(header, reading.release)
      else if (reading.kind === 'nearest') this.nearest(header, reading.release, reading.protocol)
      else if (reading.kind === 'open') this.open(header, reading.elimination)
      else recorder.report(GAME_PROBLEMS.tooOld, reading.reason)
    }
    recorder.emit()
  }

  private known({ id, size }: Header, { packets, version }: Release): void {
    const layout = packets[id]?.layout()
    if (layout === undefined) return this.current.report(GAME_PROBLEMS.unknownId, `${version} has no packet ${id}`)
    this.defer(layout.type, () => this.read(layout, size))
  }

  private nearest({ id, size }: Header, release: Release, protocol: number): void {
    const { current: recorder, trial } = this
    const say = (outcome: string): void => {
      const nearest = `${release.version} (protocol ${release.protocol})`
      recorder.report(
        GAME_PROBLEMS.nearestSchema,
        `protocol ${protocol} has no schema; the nearest, ${nearest}, ${outcome}`,
      )
    }
    const layout = release.packets[id]?.layout()
    if (layout === undefined) return say(`has no packet ${id}`)
    this.defer(layout.type, () => {
      if (!trial.fits(layout, recorder.bytes, size)) return say('gave the name but does not fit the bytes')
      say('gave the name and the fields')
      this.read(layout, size)
    })
  }

  private open({ id, size }: Header, elimination: Elimination): void {
    const recorder = this.current
    if (this.isAffordable) elimination.observe(id, recorder.bytes, size, this.trial)
    const packets = elimination.packets(id)
    if (packets.length === 0) {
      return recorder.report(
        GAME_PROBLEMS.unknownId,
        `no possible version (${elimination.describe()}) has a packet ${id}`,
      )
    }
    const reportDoubt = (verb: string): void => {
      const message = `the possible versions (${elimination.describe()}) ${verb} this packet differently`
      recorder.report(GAME_PROBLEMS.versionUnknown, `${message}: choose one with --game-version`)
    }
    if (packets.some(({ name }) => name !== packets[0].name)) return reportDoubt('name')
    const layout = packets[packets.length - 1].layout()
    this.defer(layout.type, () => {
      if (packets.length === 1 || this.allAgree(packets, size)) return this.read(layout, size)
      reportDoubt('read')
      if (!packets.some((packet) => this.trial.fits(packet.layout(), recorder.bytes, size))) {
        recorder.report(GAME_PROBLEMS.invalid, `${layout.type.name} fits none of the possible versions`)
      }
    })
  }

  private allAgree(packets: readonly Packet[], start: number): boolean {
    const { bytes } = this.current
    this.trial.fits(packets[packets.length - 1].layout(), bytes, start)
    return packets.slice(0, -1).every((packet) => {
      this.rival.fits(packet.layout(), bytes, start)
      return this.rival.agreesWith(this.trial)
    })
  }

  private defer(type: RecordType, decode: () => void): void {
    this.current.type = type
    if (this.isAffordable) return this.current.defer(decode)
    const limit = `the limit of ${LIMITS.decodedValuesPerByte} values for each byte of the capture`
    this.current.report(COMMON_PROBLEMS.recordLimit, `${type.name} is not decoded: earlier packets used up ${limit}`)
  }

  /** A packet has about one value to a byte at most. */
  private get isAffordable(): boolean {
    return this.values.left >= Math.min(this.current.bytes.length, LIMITS.values)
  }

  private read(layout: Layout, start: number): void {
    readBody(this.current, this.trial.choose(layout, this.current.bytes, start), start)
    this.values.spend(this.current.unmasked()?.rows ?? 0)
  }
}
