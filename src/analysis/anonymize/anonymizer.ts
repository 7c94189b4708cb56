import { NOWHERE } from '../../model/address.ts'
import type { ClearPacket, GameLayer, GameReceiver, PacketLayer } from '../../model/clear-packet.ts'
import { Connection, type ConnectionView, type SideView } from '../../model/connection.ts'
import { HASH_FINDINGS } from '../../model/log-entry.ts'
import type { Origin } from '../../model/origin.ts'
import type { ProblemLog } from '../../model/problem.ts'
import type { LayerRecord, RecordListener } from '../../model/record.ts'
import { Recorder } from '../../records/recorder.ts'
import { idsOf } from '../../credentials/secrets.ts'
import { readHeader } from '../../protocols/login/header.ts'
import { withSessionFacts } from '../../protocols/login/session-facts.ts'
import { GameDissector, givenProtocolOf, type GameOptions } from '../../protocols/game/game-dissector.ts'
import { contextOf } from '../../protocols/game/layout/packet-context.ts'
import { RULES } from '../../rules/rules.ts'
import { WITH_NAMES } from './allowed.ts'
import { anonymizeLowerRecord } from './lower-records.ts'
import { PacketAnonymizer } from './packet.ts'
import { Pseudonyms } from './pseudonyms.ts'

const IDS_WITH_NAMES = idsOf(WITH_NAMES)
/** The rules that check hashes. They must run on the original bytes, since rewriting changes every hash. */
const HASH_RULES = RULES.filter(({ problems }) => problems.some(({ code }) => HASH_FINDINGS.includes(code)))

/**
 * Takes the game layer's place. It decodes each game packet, rewrites the packet's bytes, and has a second game layer
 * decode the new bytes. Fields, summaries and problems can therefore show nothing that the rewritten bytes do not hold.
 */
export class Anonymizer implements GameLayer {
  private readonly pseudonyms = new Pseudonyms()
  private readonly anonymousConnections = new WeakMap<ConnectionView, Connection>()
  private readonly packets: PacketAnonymizer
  private readonly recorder: Recorder
  private readonly before: GameDissector
  private readonly after: PacketLayer
  private onDecoded: RecordListener = () => {}

  /** `onOriginal`, if there is one, is given each record before `listener` is given the anonymized one. */
  constructor(
    private readonly listener: RecordListener,
    options: GameOptions,
    keptFields: readonly string[],
    private readonly onOriginal: RecordListener | null,
  ) {
    this.packets = new PacketAnonymizer(this.pseudonyms, keptFields)
    this.recorder = new Recorder(listener)
    const originals = new Recorder((record) => this.onDecoded(record))
    this.before = new GameDissector(originals, options, onOriginal === null ? HASH_RULES : RULES)
    this.after = withSessionFacts(new GameDissector(this.recorder, options, RULES), givenProtocolOf(options))
  }

  /** The problems of the rewritten game packets. */
  get problems(): ProblemLog {
    return this.recorder.problems
  }

  receiverFor(connection: ConnectionView, fromStart: boolean): GameReceiver {
    const before = this.before.receiverFor(connection, fromStart)
    const after = this.after.receiverFor(this.connectionOf(connection), fromStart)
    return {
      packet: (packet) => {
        this.onDecoded = (record) => after.packet(this.rewritten(record, packet))
        before.packet(packet)
      },
      gap: (side) => {
        before.gap(side)
        after.gap(this.sideOf(side))
      },
      learn: (facts, overruledProtocol) => {
        before.learn(facts, overruledProtocol)
        // The other facts are learnt again, from the rewritten packets.
        if (facts.protocols) after.narrow(...facts.protocols)
      },
      end: (ending) => {
        this.onDecoded = (record) => this.onOriginal?.(record)
        before.end(ending)
        after.end(ending && { ...ending, endpoints: ending.endpoints.map((end) => this.pseudonyms.endpoint(end)) })
      },
    }
  }

  /** The game layer for a first reading of the input, which only learns the names and hosts in it. */
  nameLearner(options: GameOptions): GameLayer {
    const learn: RecordListener = (record) => {
      // Anonymizing a packet also records the names in it.
      if (Object.hasOwn(WITH_NAMES, record.type.name) && contextOf(record)?.isWhole) this.packets.anonymize(record, 0)
    }
    const game = new GameDissector(new Recorder(learn), options)
    return {
      receiverFor(connection, fromStart) {
        const receiver = game.receiverFor(connection, fromStart)
        const packet: GameReceiver['packet'] = (clear) => {
          // While the version is unknown, every packet helps to find it. A user's schema may have other ids.
          const { protocol } = connection
          const mayMatter = protocol === null || options.schema !== undefined
          if (mayMatter || IDS_WITH_NAMES.has(readHeader(clear.bytes, protocol)?.id ?? NaN)) receiver.packet(clear)
        }
        return { ...receiver, packet }
      },
    }
  }

  /** The listener for the records below the game layer. */
  lowerRecord(original: LayerRecord): void {
    this.onOriginal?.(original)
    const side = original.side && this.sideOf(original.side)
    this.listener(anonymizeLowerRecord(original, this.originOf(original.origin), side, this.pseudonyms))
  }

  private rewritten(
    record: LayerRecord,
    { origin, side, channel, number, frames, wireBytes }: ClearPacket,
  ): ClearPacket {
    this.onOriginal?.(record)
    const { bytes, notes } = this.packets.anonymize(record, wireBytes)
    return { origin: this.originOf(origin), side: this.sideOf(side), channel, number, frames, bytes, wireBytes, notes }
  }

  private originOf({ stamp, source, destination, carrier, parent }: Origin): Origin {
    const { endpoint } = this.pseudonyms
    return { stamp, source: endpoint(source), destination: endpoint(destination), carrier, parent }
  }

  private sideOf({ connection, index }: SideView): SideView {
    return this.connectionOf(connection).sides[index]
  }

  /** The anonymous connection mirrors the real one's transport, and learns its own player and version. */
  private connectionOf(real: ConnectionView): Connection {
    const known = this.anonymousConnections.get(real)
    if (known !== undefined) return known
    const { endpoint } = this.pseudonyms
    const anonymous = new Connection(real.number, real.transport, NOWHERE, NOWHERE)
    this.anonymousConnections.set(real, anonymous)
    for (const key of ['transport', 'compression', 'encrypted', 'mtu', 'isLogged', 'isSelective', 'closed'] as const) {
      mirror(anonymous, key, () => real[key])
    }
    mirror(anonymous, 'proxiedFor', () => real.proxiedFor && endpoint(real.proxiedFor))
    mirror(anonymous, 'alsoSeenAs', () => real.alsoSeenAs?.map(endpoint) ?? null)
    mirror(anonymous, 'sameAs', () => real.sameAs && this.connectionOf(real.sameAs))
    for (const side of real.sides) {
      mirror(anonymous.sides[side.index], 'endpoint', () => endpoint(side.endpoint))
      mirror(anonymous.sides[side.index], 'direction', () => side.direction)
    }
    return anonymous
  }
}

/** Defines a getter, because the lower layers go on learning about a connection after its last record. */
function mirror<Target>(target: Target, key: keyof Target, get: () => unknown): void {
  Object.defineProperty(target, key, { get })
}
