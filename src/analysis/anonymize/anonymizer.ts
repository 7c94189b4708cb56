import { NOWHERE } from '../../model/address.ts'
import type { ClearPacket, GameLayer, GameReceiver, PacketLayer, PacketReceiver } from '../../model/clear-packet.ts'
import { Connection, type ConnectionView, type SideView } from '../../model/connection.ts'
import type { Fields } from '../../model/fields.ts'
import type { Origin } from '../../model/origin.ts'
import type { ProblemLog } from '../../model/problem-log.ts'
import type { LayerRecord, RecordListener } from '../../model/record.ts'
import { Recorder } from '../../model/recorder.ts'
import { BLANK } from '../../model/tokens/blanking.ts'
import { withSessionFacts } from '../../protocols/envelope/session-facts.ts'
import { GameDissector, givenProtocolOf, type GameOptions } from '../../protocols/game/game-dissector.ts'
import { contextOf } from '../../protocols/game/packet-context.ts'
import { RULES } from '../../rules/rules.ts'
import { PACKETS_WITH_NAMES } from './allowed.ts'
import { anonymizeFields, anonymizeProblem } from './lower-records.ts'
import { PacketAnonymizer } from './packet.ts'
import { Pseudonyms } from './pseudonyms.ts'

/**
 * Stands at the seam. It decodes each game packet, rewrites its bytes, and has those decoded again by a game layer of
 * their own. So fields, names, content, summaries and problems can tell nothing that the rewritten bytes do not.
 */
export class Anonymizer implements GameLayer {
  private readonly pseudonyms = new Pseudonyms()
  private readonly twins = new WeakMap<ConnectionView, Connection>()
  private readonly packets: PacketAnonymizer
  private readonly recorder: Recorder
  private readonly before: GameDissector
  private readonly after: PacketLayer
  private onOriginal: RecordListener = () => {}
  private original: LayerRecord | undefined

  constructor(
    private readonly listener: RecordListener,
    options: GameOptions,
    keptFields: readonly string[],
  ) {
    this.packets = new PacketAnonymizer(this.pseudonyms, keptFields)
    this.recorder = new Recorder((record) => listener(Object.assign(record, { original: this.original })))
    this.before = new GameDissector(new Recorder((record) => this.onOriginal(record)), options, RULES)
    this.after = withSessionFacts(new GameDissector(this.recorder, options, RULES), givenProtocolOf(options))
  }

  /** Those of the rewritten game packets. */
  get problems(): ProblemLog {
    return this.recorder.problems
  }

  receiverFor(connection: ConnectionView, fromStart: boolean): GameReceiver {
    const before = this.before.receiverFor(connection, fromStart)
    const after = this.after.receiverFor(this.twinOf(connection), fromStart)
    return {
      packet: (packet) => {
        this.onOriginal = (record) => this.passOn(record, packet, after)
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
        this.original = undefined
        before.end()
        after.end(ending && { ...ending, endpoints: ending.endpoints.map((end) => this.pseudonyms.endpoint(end)) })
      },
    }
  }

  /** For a first reading of the input. Anonymizing a packet also teaches the names and hosts in it. */
  learnNames(record: LayerRecord): void {
    if (PACKETS_WITH_NAMES.has(record.type.name) && contextOf(record)?.isWhole) this.packets.anonymize(record, 0)
  }

  /** The listener for the records below the game. */
  lower(original: LayerRecord): void {
    const { number, parent, frames, type, channel, length } = original
    const shown = original.fields()
    const fields: Fields | null = shown && anonymizeFields(shown, this.pseudonyms)
    const problems = original.problems().map(anonymizeProblem)
    const bytes = Buffer.alloc(original.bytes.length, BLANK)
    const bytesRead = original.bytesRead()
    const record: LayerRecord = {
      ...{ original, number, parent, frames, type, channel, length, bytes, header: null, context: null, passwords: [] },
      origin: this.originOf(original.origin),
      side: original.side && this.sideOf(original.side),
      fields: () => fields,
      unmasked: () => fields,
      content: () => null,
      shownBytes: () => bytes,
      problems: () => problems,
      bytesRead: () => bytesRead,
      keep: () => record,
    }
    this.listener(record)
  }

  private passOn(record: LayerRecord, packet: ClearPacket, receiver: PacketReceiver): void {
    this.original = record
    const route = { origin: this.originOf(packet.origin), side: this.sideOf(packet.side) }
    receiver.packet({ ...packet, ...route, ...this.packets.anonymize(record, packet.wireBytes) })
  }

  private originOf(origin: Origin): Origin {
    const { stamp, carrier, parent } = origin
    const [source, destination] = [origin.source, origin.destination].map((end) => this.pseudonyms.endpoint(end))
    return { stamp, source, destination, carrier, parent }
  }

  private sideOf({ connection, index }: SideView): SideView {
    return this.twinOf(connection).sides[index]
  }

  /** It follows the connection's transport, and has a player and a version of its own. */
  private twinOf(connection: ConnectionView): Connection {
    const known = this.twins.get(connection)
    if (known !== undefined) return known
    const hide = this.pseudonyms.endpoint.bind(this.pseudonyms)
    const twin = new Connection(connection.number, connection.transport, NOWHERE, NOWHERE)
    this.twins.set(connection, twin)
    for (const key of ['transport', 'compression', 'encrypted', 'mtu', 'isLogged', 'isSelective', 'closed'] as const) {
      follow(twin, key, () => connection[key])
    }
    follow(twin, 'proxiedFor', () => connection.proxiedFor && hide(connection.proxiedFor))
    follow(twin, 'alsoSeenAs', () => connection.alsoSeenAs?.map(hide) ?? null)
    follow(twin, 'sameAs', () => connection.sameAs && this.twinOf(connection.sameAs))
    for (const side of connection.sides) {
      follow(twin.sides[side.index], 'endpoint', () => hide(side.endpoint))
      follow(twin.sides[side.index], 'direction', () => side.direction)
    }
    return twin
  }
}

/** The lower layers go on learning about a connection after its last record. */
function follow<Target>(target: Target, key: keyof Target, get: () => unknown): void {
  Object.defineProperty(target, key, { get })
}
