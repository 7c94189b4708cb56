import { ABSENT } from '../../../model/field.ts'
import type { LayerRecord } from '../../../model/record.ts'
import { contextOf } from '../../../protocols/game/layout/packet-context.ts'
import { leadingRuntimeId } from '../../../rules/rule.ts'
import type { ConnectionLog } from '../connection-log.ts'
import type { Flow } from '../flow.ts'
import type { Moment } from '../moment.ts'
import { AFTERMATH_SECONDS, SETTLING_SECONDS, type PacketCount, type Pause, type PendingPause } from './pause.ts'
import { SilentPauses } from './silent-pauses.ts'
import { StreamPauses } from './stream-pauses.ts'

/** The client sends these only once the player is in the world. */
const SIGNS_OF_PLAY: ReadonlySet<string> = new Set([
  'set_local_player_as_initialized',
  'player_auth_input',
  'move_player',
])
const LOADING_SCREENS: ReadonlySet<string> = new Set(['start_game', 'change_dimension', 'transfer'])
const BATCH_CARRIERS: ReadonlySet<string> = new Set(['frame_set', 'data', 'i_data'])
/** Where the packets cannot be read, a client that has sent this many batches in a row, a tick apart, is playing. */
const STEADY_INPUTS = 20
const LONGEST_INPUT_INTERVAL = 0.15

export type PauseListener = (pause: Pause, after: PacketCount[]) => void

/** Watches one connection for pauses during play, and counts its movement corrections. */
export class ConnectionLag {
  isPlaying = false
  corrections = 0
  firstCorrection: number | null = null
  private readonly stream: StreamPauses
  private readonly silence: SilentPauses
  private pending: { readonly pause: PendingPause; readonly after: Map<string, PacketCount>; from?: number }[] = []
  private lastInput = -Infinity
  private steadyInputs = 0

  constructor(
    private readonly log: ConnectionLog,
    private readonly server: Flow,
    private readonly listener: PauseListener,
  ) {
    this.stream = new StreamPauses(server)
    this.silence = new SilentPauses(server, log.peerOf(server))
  }

  follow(record: LayerRecord, sender: Flow, now: Moment): void {
    if (this.pending.length > 0) this.settle(now.seconds)
    if (sender !== this.server) return this.fromClient(record, now)
    const { layer, name } = record.type
    const { isLogged, isSelective } = this.log.connection
    if (layer === 'game' && isCorrection(record)) {
      this.corrections++
      this.firstCorrection ??= now.frame
    }
    // In a selective log, the omitted packets would look like pauses.
    if (!this.isPlaying || isSelective || record.origin.stamp.seconds === null) return
    if (name === 'gap') return this.stream.gap()
    if (BATCH_CARRIERS.has(name)) this.stream.datagram(now)
    if (layer === 'raknet' || layer === 'sctp') this.addPending(this.silence.serverDatagram(now))
    if (name === 'batch' || (isLogged && layer === 'game')) this.addPending(this.stream.batch(record, now))
    if (layer === 'game') this.serverPacket(record, now)
  }

  /** Decides the cause of each pause that ended at least SETTLING_SECONDS before this time, and reports it. */
  settle(seconds: number): void {
    while (this.pending.length > 0 && seconds - this.pending[0].pause.end.seconds > SETTLING_SECONDS) {
      const [{ pause, after }, ...rest] = this.pending
      this.pending = rest
      this.listener({ start: pause.start, end: pause.end, ...pause.judge() }, [...after.values()])
    }
  }

  private fromClient({ type }: LayerRecord, now: Moment): void {
    if (type.layer === 'game') this.isPlaying ||= SIGNS_OF_PLAY.has(type.name)
    if (type.name !== 'batch') return
    if (this.isPlaying) return this.silence.clientBatch(now)
    this.steadyInputs = now.seconds - this.lastInput <= LONGEST_INPUT_INTERVAL ? this.steadyInputs + 1 : 0
    this.lastInput = now.seconds
    this.isPlaying = this.log.undecrypted > 0 && this.steadyInputs >= STEADY_INPUTS
  }

  private serverPacket(record: LayerRecord, now: Moment): void {
    const { name } = record.type
    if (LOADING_SCREENS.has(name)) this.stream.restart()
    this.stream.packet(record, now)
    for (const held of this.pending) {
      if (now.seconds - (held.from ??= now.seconds) > AFTERMATH_SECONDS) continue
      const packets = held.after.get(name) ?? { name, count: 0, bytes: 0 }
      packets.count++
      packets.bytes += record.length
      held.after.set(name, packets)
    }
  }

  private addPending(pause: PendingPause | null): void {
    if (pause !== null && this.log.termination === null) this.pending.push({ pause, after: new Map() })
  }
}

/** Servers that do not use `correct_player_move_prediction` send a `move_player` with the mode `reset`. */
function isCorrection(record: LayerRecord): boolean {
  const { name } = record.type
  if (name !== 'move_player') return name === 'correct_player_move_prediction'
  const id = String(leadingRuntimeId(record))
  const players = contextOf(record)?.tables.entities.localPlayers() ?? []
  if (!players.some(({ runtimeId }) => String(runtimeId) === id)) return false
  const fields = record.fields()
  const mode = fields?.child('mode') ?? ABSENT
  return mode !== ABSENT && fields?.value(mode) === 'reset'
}
