// Plays a scripted session to the game layer. Each packet is a frame of its own, numbered from 1.
import { expect, test } from 'vitest'
import { NOWHERE } from '../../src/model/address.ts'
import { Connection } from '../../src/model/connection.ts'
import { NO_ORIGIN } from '../../src/model/origin.ts'
import type { Problem } from '../../src/model/problem.ts'
import { Recorder } from '../../src/records/recorder.ts'
import { withSessionFacts } from '../../src/protocols/login/session-facts.ts'
import { GameDissector } from '../../src/protocols/game/game-dissector.ts'
import { RULES } from '../../src/rules/rules.ts'
import { packet } from '../helpers/packet.ts'
import { bytes, varint } from '../protocols/game/harness.ts'

/** A packet from the server, or one from the client, seconds that pass, a gap, or a close of the transport. */
export type Step = Buffer | { client: Buffer } | number | 'gap' | 'client closes' | 'server closes'

export const client = (sent: Buffer): Step => ({ client: sent })
export const status = (value: number) => packet('play_status', { status: value })
export const SPAWN = status(3)
export const start = (protocol = 766, given = {}) => packet('start_game', { runtime_entity_id: 1, ...given }, protocol)
export const loggingIn = (protocol = 766) => client(packet('login', {}, protocol))

/** The same packet, for another player on a split screen. */
export function forSubClient(sent: Buffer, subClient: number): Buffer {
  const [id, size] = sent[0] < 0x80 ? [sent[0], 1] : [(sent[0] & 0x7f) | (sent[1] << 7), 2]
  return bytes(varint(id | (subClient << 12)), sent.subarray(size))
}

/** Every problem but the mark of a gap, as "frame code: message". The end of the connection is the last frame. */
export function play(steps: Step[], protocol = 766, fromStart = true): string[] {
  return problemsOf(steps, protocol, fromStart).map(({ frame, code, message }) => `${frame} ${code}: ${message}`)
}

export function problemsOf(steps: Step[], protocol = 766, fromStart = true): (Problem & { frame: number })[] {
  const found: (Problem & { frame: number })[] = []
  const recorder = new Recorder((record) => {
    for (const problem of record.problems()) {
      if (problem.code !== 'game.after_gap') found.push({ ...problem, frame: record.origin.stamp.number })
    }
  })
  const connection = new Connection(1, 'raknet', NOWHERE, NOWHERE)
  connection.assignRoles(connection.sides[0], 'c2s')
  const receiver = withSessionFacts(
    new GameDissector(recorder, { gameVersion: `${protocol}` }, RULES),
    protocol,
  ).receiverFor(connection, fromStart)
  let { stamp } = NO_ORIGIN
  let number = 0
  for (const step of steps) {
    if (typeof step === 'number') stamp = { ...stamp, elapsed: stamp.elapsed + step }
    else if (step === 'gap') receiver.gap(connection.sides[1])
    else if (typeof step === 'string') connection.closed = { sideIndex: step === 'client closes' ? 0 : 1, stamp }
    else {
      stamp = { ...stamp, number: ++number }
      const [side, sent] = 'client' in step ? [connection.sides[0], step.client] : [connection.sides[1], step]
      const origin = { ...NO_ORIGIN, stamp }
      receiver.packet({ origin, side, channel: null, number, frames: [number], bytes: sent, wireBytes: sent.length })
    }
  }
  receiver.end({ stamp, number: number + 1, endpoints: [NOWHERE, NOWHERE], closed: connection.closed })
  return found
}

/** A test that the steps give just one problem, which has these texts in it. */
export function flags(title: string, steps: Step[], expected: string | string[], protocol = 766): void {
  test(`flags ${title}`, () => {
    const found = play(steps, protocol)
    expect(found).toHaveLength(1)
    for (const text of [expected].flat()) expect(found[0]).toContain(text)
  })
}

export function allows(title: string, steps: Step[], protocol = 766): void {
  test(`allows ${title}`, () => expect(play(steps, protocol)).toEqual([]))
}

/** As `flags`, for a rule about what was never sent: a gap or a late start must silence it. */
export function flagsIfWhole(title: string, steps: Step[], expected: string | string[], protocol = 766): void {
  flags(title, steps, expected, protocol)
  test(`allows ${title}, after a gap or a late start`, () => {
    expect([play(steps.toSpliced(1, 0, 'gap'), protocol), play(steps, protocol, false)]).toEqual([[], []])
  })
}
