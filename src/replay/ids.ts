// A server chooses its ids freely. Each recorded id is replaced by the id that the live server gave to the same thing.
import type { Field } from '../model/field.ts'
import { NUMBERS } from '../protocols/game/codec/numbers.ts'
import { isSigned, PacketOutput } from '../protocols/game/codec/packet-output.ts'
import type { NumberType } from '../protocols/game/schema/shape.ts'
import { type Introduction, IdFinder } from './id-finder.ts'
import type { Packet, PacketCodec } from './packet-codec.ts'
import type { Gate } from './played-role.ts'

export class IdMapping {
  /** The live server's introductions, by their `place`. */
  private readonly live = new Map<string, Introduction[]>()
  private readonly recordedCounts = new Map<string, number>()
  /** The latest introduction of each recorded id. */
  private readonly recorded = new Map<string, Introduction>()
  /** The live introduction that has been matched with each recorded one. */
  private readonly counterparts = new Map<Introduction, Introduction>()
  private readonly taken = new Set<Introduction>()
  private readonly finder: IdFinder

  constructor(codec: PacketCodec) {
    this.finder = new IdFinder(codec)
  }

  seeLive(packet: Packet): void {
    for (const [, introduction] of this.finder.introductionsIn(packet)) {
      const known = this.live.get(introduction.place) ?? []
      this.live.set(introduction.place, known)
      known.push({ ...introduction, index: known.length })
    }
  }

  seeRecorded(packet: Packet): void {
    for (const [id, introduction] of this.finder.introductionsIn(packet)) {
      const index = this.recordedCounts.get(introduction.place) ?? 0
      this.recordedCounts.set(introduction.place, index + 1)
      this.recorded.set(id, { ...introduction, index })
    }
  }

  /**
   * The gates that hold a client's packet until the live server has introduced its ids. With `mayRequire`, a form or a
   * window that never comes stalls the replay.
   */
  gatesFor(packet: Packet, mayRequire: boolean): Gate[] {
    return this.finder.idsIn(packet).ids.flatMap(({ id }) => {
      const recorded = this.recorded.get(id)
      if (recorded === undefined || this.counterparts.has(recorded)) return []
      const isRequired = mayRequire && isFormOrWindow(recorded)
      const isOpen = (): boolean => {
        const candidates = this.candidatesFor(recorded)
        const hasSame = recorded.kind !== 'stack' && candidates.some((live) => isAlike(live, recorded))
        return hasSame || (this.live.get(recorded.place)?.length ?? 0) > recorded.index
      }
      return [{ step: recorded.packet, isRequired, isOpen }]
    })
  }

  /**
   * Returns the packet with live ids, or the same bytes if no id changes. An id that the live server has not introduced
   * stays as recorded. Returns null if the packet answers a form or a window that never came, since servers kick for
   * that.
   */
  rewrite(packet: Packet): Buffer | null {
    const { fields, ids } = this.finder.idsIn(packet)
    let { bytes } = packet
    // Replace from the last id to the first, since a varint may change its length.
    for (const { id, row } of ids.reverse()) {
      const recorded = this.recorded.get(id)
      const live = recorded && this.counterpartOf(recorded)
      if (recorded !== undefined && live === undefined && isFormOrWindow(recorded)) return null
      const replacement = live && live.value !== recorded.value ? encodeId(fields.field(row), live.value) : null
      if (replacement === null) continue
      bytes = Buffer.concat([bytes.subarray(0, fields.start(row)), replacement, bytes.subarray(fields.end(row))])
    }
    return bytes
  }

  private counterpartOf(recorded: Introduction): Introduction | undefined {
    const candidates = this.candidatesFor(recorded)
    // A slot holds whatever the server last put there.
    if (recorded.kind === 'stack') return candidates.findLast((live) => isAlike(live, recorded)) ?? candidates.at(-1)
    const counterpart = this.counterparts.get(recorded) ?? candidates.sort((a, b) => byLikeness(recorded, a, b))[0]
    if (counterpart === undefined) return undefined
    this.counterparts.set(recorded, counterpart)
    this.taken.add(counterpart)
    return counterpart
  }

  private candidatesFor({ place }: Introduction): Introduction[] {
    return this.live.get(place)?.filter((live) => !this.taken.has(live)) ?? []
  }
}

function isFormOrWindow({ kind }: Introduction): boolean {
  return kind === 'form' || kind === 'window'
}

function distance({ position: from }: Introduction, { position: to }: Introduction): number {
  return (from && to && Math.hypot(...from.map((value, axis) => value - to[axis]))) || 0
}

function isAlike(a: Introduction, b: Introduction): boolean {
  return a.details === b.details && distance(a, b) === 0
}

/** Sorts candidates by distance, then by equal details, and then by how close they are in order of arrival. */
function byLikeness(recorded: Introduction, a: Introduction, b: Introduction): number {
  const differs = ({ details }: Introduction): number => Number(details !== recorded.details)
  const orderGap = ({ index }: Introduction): number => Math.abs(index - recorded.index)
  return distance(recorded, a) - distance(recorded, b) || differs(a) - differs(b) || orderGap(a) - orderGap(b)
}

/** Null if the field is too narrow for the value. */
function encodeId(declared: Field, id: string): Buffer | null {
  const [type, value] = [declared.type as NumberType, BigInt(id)]
  const { bits } = NUMBERS[type]
  if (BigInt.asIntN(bits, value) !== value) return null
  const out = new PacketOutput({})
  out.number(type, isSigned(type) ? value : BigInt.asUintN(bits, value))
  return out.bytes
}
