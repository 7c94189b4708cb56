// Recordings that are written as packet logs, and live ends that share no code with replay's endpoints.
import { beforeEach, vi, afterEach } from 'vitest'
import { decode, dissect, replay, type ReplayOptions, type Source } from '../../src/index.ts'
import { client, MODERN, server } from '../endpoint/harness.ts'
import * as mock from '../endpoint/mock-game.ts'
import { logLine } from '../helpers/log-files.ts'
import { packet } from '../helpers/packet.ts'
import { scratch } from '../helpers/scratch.ts'

export type Line = ['c2s' | 's2c', Buffer]
export const c2s = (name: string, fields = {}): Line => ['c2s', packet(name, fields)]
export const s2c = (name: string, fields = {}): Line => ['s2c', packet(name, fields)]
export const read = (bytes: Buffer): any => decode(bytes, { gameVersion: 766 })
export const packResponse = (response_status: string, resourcepackids: string[] = []) =>
  packet('resource_pack_client_response', { response_status, resourcepackids })
export const SPAWN = packet('play_status', { status: 'player_spawn' })

/** Keeps the server key out of the real configuration folder. */
export function useScratchHome() {
  beforeEach(() => ['HOME', 'XDG_CONFIG_HOME', 'APPDATA'].forEach((name) => vi.stubEnv(name, scratch('home'))))
  afterEach(() => void vi.unstubAllEnvs())
}

export const opening = (): Line[] => [
  ['c2s', mock.requestSettings(766)],
  ['s2c', mock.settings(MODERN.framing)],
  ['c2s', mock.login(766, new mock.Key())],
  ['s2c', mock.handshake(new mock.Key(), Buffer.alloc(16, 7))],
  ['c2s', Buffer.of(4)],
  ['s2c', mock.LOGIN_SUCCESS],
]

/** One line each millisecond, so that each is a batch. */
export const recordingOf = (lines: Line[], connection = 1) =>
  Buffer.from(
    lines
      .map(([direction, bytes], index) => logLine({ direction, bytes }, { connection, time: index / 1000 }))
      .join(''),
  )

/** A mock that gives its packets one at a time. */
export class End {
  private readonly unread: Buffer[] = []
  constructor(readonly game: mock.Game) {}

  send = (...packets: Buffer[]) => this.game.send(...packets)

  async nextBytes(): Promise<Buffer> {
    while (this.unread.length === 0) this.unread.push(...(await this.game.receive()))
    return this.unread.shift()!
  }

  /** The fields of the next packet with this name. */
  async next(name: string): Promise<any> {
    for (;;) {
      const record = read(await this.nextBytes())
      if (record.name === name) return record.fields
    }
  }
}

/** Replays the client against a mock server, which admits it and then follows `script`. */
export async function againstServer(
  recording: Source,
  script: (host: End) => Promise<unknown>,
  options: ReplayOptions = {},
) {
  const far = await server()
  const playing = replay(recording, { to: `127.0.0.1:${far.port}`, linger: 0, ...options })
  const game = new mock.Game(await far.accept(), MODERN)
  await game.admit()
  await script(new End(game))
  return playing
}

export async function connectTo(port: number, protocol = 766) {
  return new End(new mock.Game(await (await client(port)).connect(), { ...MODERN, protocol }))
}

/** Replays the server to a mock client, which joins and then follows `script`. A failed assertion in it is thrown. */
export async function toClient(
  recording: Source,
  script: (player: End) => Promise<unknown>,
  options: ReplayOptions = {},
) {
  const notices: string[] = []
  let played: Promise<unknown> | undefined
  const play = async (port: number) => {
    const player = await connectTo(port)
    await player.game.join()
    await script(player)
  }
  const result = await replay(recording, {
    client: ({ port }) => (played = play(port)),
    onNotice: (notice) => notices.push(notice),
    ...options,
  })
  await played
  return { ...result, notices }
}

export async function recordsIn(capture: Source | null, filter: string): Promise<any[]> {
  const records = []
  for await (const record of dissect(capture!, { filter })) records.push(record)
  return records
}
