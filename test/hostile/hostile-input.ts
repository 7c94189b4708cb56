// An input that is built to hurt, and the capture that holds it among ordinary traffic.
import { hashedStart } from '../helpers/game-packets.ts'
import { noise } from '../helpers/nethernet-wire.ts'
import { Join } from '../helpers/nethernet.ts'
import { batchPayload, textPacket } from '../helpers/raknet-wire.ts'
import { Conversation } from '../helpers/raknet.ts'

export interface HostileInput {
  /** The usual number of its units, such as datagrams or connections. The script also writes ten times as many. */
  size: number
  /** Enough units to meet `codes`, for the test. */
  testSize: number
  /** The problem codes that it must lead to. With none, it must lead to no problem at all. */
  codes: string[]
  frames(size: number): Iterable<Buffer>
  keys?(size: number): string
}

/** The bystanders' addresses. Their packets must be read whatever surrounds them. */
export const BYSTANDERS = { raknet: '198.51.100.1:50000', nethernet: '198.51.100.2:50000' }
export const START_GAME = hashedStart()
const FRAMES_PER_ROUND = 20_000
const SECONDS_PER_FRAME = 0.00002

/** A different address for each number. */
export const stranger = (index: number) => `10.${(index >> 16) & 255}.${(index >> 8) & 255}.${index & 255}:40000`

export function* times<Item>(count: number, make: (index: number) => Item | Item[]): Generator<Item> {
  for (let index = 0; index < count; index++) yield* [make(index)].flat() as Item[]
}

/** Takes the frames that a scripted connection has made so far. */
export const drain = ({ frames }: Conversation | Join): Buffer[] =>
  frames.splice(0).map((frame) => (Buffer.isBuffer(frame) ? frame : frame.bytes))

/** Two encrypted connections, one of each transport, open before the input and play on during it and after it. */
export class HostileCapture {
  /** The game packets that each bystander's server has sent in play, in hex. */
  readonly played: string[] = []
  readonly keys: string
  private readonly raknet = new Conversation({ client: BYSTANDERS.raknet, key: noise('bystander', 32) })
  private readonly nethernet = new Join({ client: BYSTANDERS.nethernet, name: 'bystander', ufrags: ['by01', 'by02'] })

  constructor(
    private readonly input: Pick<HostileInput, 'frames' | 'keys'>,
    private readonly size: number,
  ) {
    this.keys = (input.keys?.(size) ?? '') + this.raknet.keyLog + this.nethernet.keyLog
  }

  *frames(): Generator<{ bytes: Buffer; time: number }> {
    let time = this.raknet.time
    for (const bytes of this.untimed()) yield { bytes, time: (time += SECONDS_PER_FRAME) }
  }

  private *untimed(): Generator<Buffer> {
    yield* [...drain(this.raknet.open().send('s2c', START_GAME)), ...drain(this.nethernet.open())]
    let [waiting, count] = [[] as Buffer[], 0]
    for (const frame of this.input.frames(this.size)) {
      if (count++ % FRAMES_PER_ROUND === 0) {
        yield* waiting
        // The last piece of each message comes a round later, so that the bystanders always hold some bytes.
        const rounds = this.round()
        waiting = rounds.flatMap((frames) => frames.splice(-2))
        yield* rounds.flat()
      }
      yield frame
    }
    yield* [...waiting, ...this.round().flat()]
  }

  private round(): Buffer[][] {
    const packet = textPacket('s2c', noise(`round ${this.played.length}`, 3000).toString('base64'))
    this.played.push(packet.toString('hex'))
    this.nethernet.send('s2c', batchPayload([packet], 'deflate', true)).acknowledge('s2c')
    return [drain(this.raknet.send('s2c', packet)), drain(this.nethernet)]
  }
}
