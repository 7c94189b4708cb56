import type { Direction } from '../model/json.ts'
import type { Stamp } from '../model/origin.ts'
import type { ProblemKind } from '../model/problem.ts'
import type { ConnectionEnd, GameState, TrackedRecord, Tracker } from '../protocols/game/state/tracker.ts'
import { firstPlayerOnly, SENDERS, wholeFields, type SessionRule } from './rule.ts'

const STALLED: ProblemKind = {
  code: 'session.stalled_join',
  severity: 'error',
  meaning: 'A step of the join never came, and the player stays on a loading screen',
  cause: 'The end that the message names left a packet out, or could not read the one before',
  evidence: "Each step awaits the last: gophertunnel's conn.go, ViaBedrock's BedrockProtocol",
}
const UNFINISHED: ProblemKind = {
  ...STALLED,
  code: 'session.unfinished_join',
  severity: 'warning',
  meaning: 'A step of the join had been awaited for some seconds when the connection or the capture ended',
  cause: 'A stall, a slow device, or a player who has yet to accept the packs',
}
/** This problem concerns the whole capture, so `check` raises it and no rule does. */
export const NO_JOIN: ProblemKind = {
  code: 'session.no_join',
  severity: 'error',
  meaning: 'A client tried to join, and did not spawn. Only `check` reports it',
  cause: 'The server is down or refuses the version or the player, or the client crashed while loading',
  evidence: 'The ending of each connection, as `stats` gives it',
}

const SLOW_SECONDS = 3
/** An end that hangs up after so long has given up waiting. */
const GIVING_UP_SECONDS = 5
/** While the connection stays open. A phone may take a long time to load a world. */
const STALL_SECONDS: Readonly<Record<Direction, number>> = { s2c: 10, c2s: 30 }

interface GameJoinStep {
  /** The packet, and the status that it must have. */
  readonly name: string
  readonly sender: Direction
  /** The step is awaited only after this other step. Null for a step that is never awaited. */
  readonly onlyAfter?: string | null
  /** For the steps by which `stats` tells how far a join got: the step's name in a sentence. */
  readonly words?: string
  /** What the other end must send next: `answer`, or a packet's name in a sentence. */
  readonly awaits?: string
}

const PACK_ANSWER = 'resource_pack_client_response'
const [ASK_SETTINGS, HANDSHAKE] = ['request_network_settings', 'server_to_client_handshake']

/** The game's steps, in the order in which a join takes them. */
export const JOIN_STEPS: readonly GameJoinStep[] = [
  { name: ASK_SETTINGS, sender: 'c2s', onlyAfter: null, words: 'Request Network Settings', awaits: 'answer' },
  { name: 'network_settings', sender: 's2c', onlyAfter: ASK_SETTINGS, words: 'Network Settings', awaits: 'Login' },
  { name: 'login', sender: 'c2s', words: 'Login', awaits: 'answer' },
  { name: HANDSHAKE, sender: 's2c', onlyAfter: null, words: 'the encryption handshake', awaits: 'answer' },
  {
    name: 'client_to_server_handshake',
    sender: 'c2s',
    onlyAfter: HANDSHAKE,
    words: 'the end of the encryption handshake',
  },
  { name: 'play_status login_success', sender: 's2c', onlyAfter: null },
  { name: 'resource_packs_info', sender: 's2c', words: 'the resource packs' },
  { name: PACK_ANSWER, sender: 'c2s' },
  { name: 'resource_pack_data_info', sender: 's2c', onlyAfter: `${PACK_ANSWER} send_packs` },
  { name: `${PACK_ANSWER} have_all_packs`, sender: 'c2s' },
  { name: 'resource_pack_stack', sender: 's2c' },
  { name: `${PACK_ANSWER} completed`, sender: 'c2s' },
  { name: 'start_game', sender: 's2c', words: 'Start Game' },
  { name: 'request_chunk_radius', sender: 'c2s' },
  { name: 'play_status player_spawn', sender: 's2c' },
  { name: 'set_local_player_as_initialized', sender: 'c2s', words: "the player's spawn" },
]
const START_GAME = JOIN_STEPS.findIndex(({ name }) => name === 'start_game')
const OWED_PIECE: GameJoinStep = { name: 'resource_pack_chunk_data', sender: 's2c' }
/** These packets are not steps, but they show that the join is moving. */
const PROGRESS: readonly string[] = ['resource_pack_chunk_request', OWED_PIECE.name, 'level_chunk', 'subchunk']
/** A client that sends these is past every loading screen. */
const IN_GAME: readonly string[] = ['set_local_player_as_initialized', 'text', 'command_request', 'modal_form_response']
const GOODBYES: readonly string[] = ['disconnect', 'transfer']

/** Says, when a connection ends during its join, which step was awaited and who owed it. */
export const STALLED_JOIN_RULE: SessionRule = {
  problems: [NO_JOIN, STALLED, UNFINISHED],
  packets: [...JOIN_STEPS.map(({ name }) => name.split(' ')[0]), ...PROGRESS, ...IN_GAME, ...GOODBYES],
  create: firstPlayerOnly((game) => new JoinProgress(game)),
}

class JoinProgress implements Tracker {
  private isOver = false
  private readonly taken = new Set<string>()
  private latest: { readonly name: string; readonly stamp: Stamp } | null = null
  private owedPieces = 0
  /** A Disconnect, a Transfer or a refusal. */
  private closed: ConnectionEnd['closed'] = null

  constructor(private readonly game: GameState) {}

  see(record: TrackedRecord): void {
    if (this.isOver || this.closed !== null) return
    const { name } = record.type
    const { stamp } = record.origin
    const by = record.side?.direction ?? 'c2s'
    if (IN_GAME.includes(name)) return void (this.isOver = by === 'c2s')
    let status = ''
    if (name === 'play_status' || name === PACK_ANSWER) {
      const fields = wholeFields(record)
      if (fields === null) return void (this.isOver = true)
      status = fields.textOf('status') || fields.textOf('response_status')
    }
    if (GOODBYES.includes(name) || /^(failed|refused)/.test(status)) return void (this.closed = { by, stamp })
    if (name === 'resource_pack_chunk_request') this.owedPieces++
    else if (name === OWED_PIECE.name) this.owedPieces--
    this.latest = { name: `${name} ${status}`.trimEnd(), stamp }
    this.taken.add(name).add(this.latest.name)
  }

  end(end: ConnectionEnd): void {
    const { latest } = this
    const step = this.awaited()
    if (this.isOver || !this.game.hasSeenAll || latest === null || step === undefined) return
    // A capture of one direction lacks every answer. In a log, a lone first step was not answered, or more would follow.
    const senders = JOIN_STEPS.filter(({ name }) => this.taken.has(name)).map(({ sender }) => sender)
    if (new Set(senders).size < 2 && !(end.logEnd && senders.length === 1 && senders[0] === 'c2s')) return
    const closed = this.closed ?? end.closed
    const waited = (closed?.stamp ?? end.logEnd ?? end.stamp).elapsed - latest.stamp.elapsed
    // A log has no line for time that passes in silence, so one that stops where the server owes the world may hide a stall.
    const mayHideStall =
      end.logEnd !== undefined && closed === null && step.sender === 's2c' && JOIN_STEPS.indexOf(step) >= START_GAME
    if ((waited < SLOW_SECONDS && !mayHideStall) || this.closed?.by === step.sender) return
    const hasGivenUp = closed !== null && closed.by !== step.sender
    // The game asks the player before it downloads packs.
    const patience = hasGivenUp ? GIVING_UP_SECONDS : step.name === PACK_ANSWER ? Infinity : STALL_SECONDS[step.sender]
    const owed = `${SENDERS[step.sender]} owed ${step.name} after ${latest.name} in frame ${latest.stamp.number}`
    if (waited < SLOW_SECONDS) return end.report(UNFINISHED, step.sender, `${owed}; the log ends without it`)
    const outcome = closed ? `${SENDERS[closed.by]} hung up in frame ${closed.stamp.number}` : 'it had not come'
    // A log does not show a player who cancels, so a client has stalled only while its connection had traffic.
    const proven = step.sender === 'c2s' && closed === null ? end.stamp.elapsed - latest.stamp.elapsed : waited
    end.report(
      proven >= patience ? STALLED : UNFINISHED,
      step.sender,
      `${owed}; ${waited.toFixed(1)} s later ${outcome}`,
    )
  }

  /** The first step that is missing, of those that the client has not gone past. */
  private awaited(): GameJoinStep | undefined {
    const { taken } = this
    const furthest = JOIN_STEPS.findLastIndex(({ name, sender }) => sender === 'c2s' && taken.has(name))
    // Some bots ask for a radius before the game starts.
    const step = JOIN_STEPS.slice(Math.min(furthest + 1, START_GAME)).find(
      ({ name, onlyAfter }) => !taken.has(name) && onlyAfter !== null && (!onlyAfter || taken.has(onlyAfter)),
    )
    return this.owedPieces > 0 && step?.name.endsWith('have_all_packs') ? OWED_PIECE : step
  }
}
