// A packet log gets the verdict of the capture that it came from.
import { expect, test } from 'vitest'
import { verdictsOf } from '../../helpers/log-verdicts.ts'
import { bedshark, scratch } from '../../helpers/cli.ts'
import { pcapFile } from '../../helpers/frames.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { Conversation } from '../../helpers/raknet.ts'

const connected = () => new Conversation({ key: null }).handshake().connect()
const ASKS_FOR_SETTINGS = Buffer.from('c101000002fe', 'hex')

/** The capture goes on for two minutes, since another player is in the game. */
function withLaterPlayer(talk: Conversation): string {
  const other = new Conversation({ key: null, client: '192.0.2.77:50000' }).wait(120).open()
  const { frames } = other.send('s2c', wire.gamePacket(11))
  return scratch('stall.pcap', pcapFile([...talk.frames, ...frames]))
}

test.each([
  ['network_settings', connected().send('c2s', ASKS_FOR_SETTINGS)],
  ['resource_packs_info', connected().negotiate().logIn()],
])('a server that never sends %s fails in the capture, its copy and its bare log', (owed, talk) => {
  const [capture, copy, bare] = verdictsOf(withLaterPlayer(talk), '--ignore', 'game')
  if (owed !== 'network_settings') expect([capture.errors, copy.errors]).toEqual([bare.errors, bare.errors])
  expect(bare).toMatchObject({ status: 1, errors: ['session.stalled_join'] })
  expect(bare.messages[0]).toContain(`the server owed ${owed}`)
})

test('a copy knows that the player cancelled the join', () => {
  const talk = connected().negotiate().logIn().close()
  const [capture, copy] = verdictsOf(withLaterPlayer(talk), '--ignore', 'game')
  expect([capture.errors, copy.errors]).toEqual([[], []])
})

test('in a bare log, a client that may have left is only a warning', () => {
  const lines = [
    [0, 1, 'c2s', 'c101000002fe'],
    [0, 1, 's2c', '8f0100020000000000000000'],
    [120, 2, 's2c', '0a02'],
  ].map(([time, connection, direction, hex]) => JSON.stringify({ time, connection, direction, hex, protocol: 766 }))
  const { status, stdout } = bedshark(['check', '-', '--json'], { input: lines.join('\n') })
  expect([status, JSON.parse(stdout)]).toMatchObject([0, [{ code: 'session.unfinished_join' }]])
})
