// Finds the request that a packet answers, within one connection.
import type { Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { parseForm } from '../../protocols/game/content/forms.ts'
import { cut, quote } from '../../support/text.ts'

export interface Answer {
  /** The request, for people: `/shop`. */
  readonly request?: string | undefined
  /** What is compared in place of the tick or timestamp that the packet repeats. */
  readonly echo?: string
  /** It is a `set_time` that a command caused, and not one from the server's timer. */
  readonly setsClock?: true
}

type Handler = (fields: Fields, seconds: number, isFromServer: boolean) => Answer | undefined

const LONGEST_REQUEST = 60
const MOST_PENDING = 256
const MOST_PENDING_PROBES = 64
/** A packet that does not say what it answers is named after the player's last action, if it follows within this time. */
const PROMPT_SECONDS = 2
const CHAT = 'the chat line'
const TICKS_PER_SECOND = 20
/** How far the time of day may run ahead of the capture's clock, in ticks, before it counts as having been set. */
const CLOCK_SLACK = 100
const CLOCK_COMMAND = /^\/?\S*(time|day|night)/i
/** The game multiplies a probe's timestamp before it sends it back. The factor depends on the version and the platform. */
const PROBE_FACTORS = [1n, 1000n, 1_000_000n]

export class Exchanges {
  /** What each pending id stands for. */
  private readonly requests = new Map<string, string>()
  private inputs = 0
  private action = { request: '', seconds: -Infinity, isAnswered: false }
  /** The latest command that may set the time of day, until it has done so. */
  private clockCommand: string | undefined
  private clock: { time: number; seconds: number } | null = null
  /** The timestamps of the server's and the client's probes that still await an answer. */
  private readonly probes: [bigint[], bigint[]] = [[], []]

  private readonly handlers = new Map<string, Handler>(
    Object.entries<Handler>({
      command_request: (fields, seconds) => {
        const command = cut(fields.textOf('command'), LONGEST_REQUEST)
        this.remember(originOf(fields), command)
        this.act(command, seconds)
        if (CLOCK_COMMAND.test(command)) this.clockCommand = command
        return undefined
      },
      command_output: (fields) => ({ request: this.requests.get(originOf(fields)) }),
      text: (fields, seconds, isFromServer) => {
        if (!isFromServer) return this.act(`${CHAT} ${quote(fields.textOf('message'), LONGEST_REQUEST)}`, seconds)
        const request = this.action.isAnswered ? undefined : this.lastAction(seconds)
        this.action.isAnswered = true
        return { request }
      },
      modal_form_request: (fields, seconds) => {
        const title = quote(parseForm(fields.textOf('data'))?.title ?? '', LONGEST_REQUEST)
        this.remember(`form ${fields.textOf('form_id')}`, `the form ${title}`)
        return { request: this.lastCommand(seconds) }
      },
      modal_form_response: (fields, seconds) => {
        const request = this.requests.get(`form ${fields.textOf('form_id')}`)
        this.act(request ?? 'a form', seconds)
        return { request }
      },
      item_stack_response: (fields) => {
        const ids = fields.children(fields.child('responses')).map((row) => fields.textOf('request_id', row))
        return { request: cut(`stack request ${ids.join(', ')}`, LONGEST_REQUEST) }
      },
      disconnect: (_, seconds) => ({ request: this.lastCommand(seconds) }),
      player_auth_input: (fields) => this.remember(`tick ${fields.textOf('tick')}`, `input ${++this.inputs}`),
      correct_player_move_prediction: (fields) => {
        const request = this.requests.get(`tick ${fields.textOf('tick')}`)
        return { request, echo: request ?? 'no tick that the client sent' }
      },
      network_stack_latency: (fields, _, isFromServer) => ({ echo: this.probe(fields, isFromServer) }),
      set_time: (fields, seconds) => this.setTime(fields.numberOf('time'), seconds),
    }),
  )

  /** Must be given every game packet of the connection, in order. */
  see(record: LayerRecord): Answer | undefined {
    const handler = this.handlers.get(record.type.name)
    const fields = handler && record.fields()
    if (!handler || !fields) return undefined
    return handler(fields, record.origin.stamp.elapsed, record.side?.direction === 's2c')
  }

  private remember(id: string, request: string): undefined {
    const { requests } = this
    // Half are dropped at once, since finding the oldest entry of a Map is slow after many deletions.
    if (requests.size >= 2 * MOST_PENDING)
      for (const old of [...requests.keys()].slice(0, MOST_PENDING)) requests.delete(old)
    requests.delete(id)
    requests.set(id, request)
  }

  private act(request: string, seconds: number): undefined {
    this.action = { request, seconds, isAnswered: false }
  }

  private lastAction(seconds: number): string | undefined {
    return seconds - this.action.seconds <= PROMPT_SECONDS ? this.action.request : undefined
  }

  /** The last action, unless it is a chat line, which seldom causes a form or a kick. */
  private lastCommand(seconds: number): string | undefined {
    return this.action.request.startsWith(CHAT) ? undefined : this.lastAction(seconds)
  }

  /** The server's timer may send a `set_time` between a command and its answer. The answer is the one where the time jumps. */
  private setTime(time: number, seconds: number): Answer | undefined {
    const { clock, clockCommand } = this
    this.clock = { time, seconds }
    const latest = clock === null ? NaN : clock.time + (seconds - clock.seconds) * TICKS_PER_SECOND + CLOCK_SLACK
    const isRunningOn = clock !== null && time >= clock.time && time <= latest
    if (isRunningOn || clockCommand === undefined) return undefined
    this.clockCommand = undefined
    return { request: clockCommand, setsClock: true }
  }

  private probe(fields: Fields, isFromServer: boolean): string {
    const timestamp = BigInt(fields.textOf('timestamp') || 0)
    const [own, awaited] = isFromServer ? this.probes : this.probes.toReversed()
    const index = awaited.findIndex((sent) =>
      PROBE_FACTORS.some((factor) => BigInt.asUintN(64, sent * factor - timestamp) === 0n),
    )
    if (index !== -1) {
      awaited.splice(0, index + 1)
      return index === 0 ? 'the answer to a probe' : 'the answer to a probe, after a probe that got none'
    }
    if (fields.numberOf('needs_response') === 0) return 'the timestamp of no probe'
    if (own.push(timestamp) > MOST_PENDING_PROBES) own.shift()
    return 'a probe'
  }
}

function originOf(fields: Fields): string {
  const origin = fields.child('origin')
  return `command ${fields.textOf('uuid', origin)} ${fields.textOf('request_id', origin)}`
}
