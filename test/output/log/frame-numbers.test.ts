import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { FrameNumbers } from '../../../src/output/log/frame-numbers.ts'
import { bedshark, records, scratch } from '../../helpers/cli.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { noise } from '../../helpers/nethernet-wire.ts'
import { chatPacket } from '../../helpers/chat-log.ts'
import { Conversation } from '../../helpers/raknet.ts'
import { bytes } from '../../protocols/game/harness.ts'

/** Each frame of a pcapng file as text, in Wireshark's order. */
function framesIn(path: string) {
  const file = readFileSync(path)
  const frames = []
  for (let at = 0; at < file.length; at += file.readUInt32LE(at + 4)) {
    if (file.readUInt32LE(at) === 6) frames.push(file.toString('utf8', at, at + file.readUInt32LE(at + 4)))
  }
  return frames
}

test('a packet has the number of its frame in the file, and messages and comments cite that number', () => {
  const talk = new Conversation({ key: null }).open()
  talk.send('s2c', bytes('ff07', noise('three frames', 300_000)))
  talk.send('s2c', bytes('0a 02'), chatPacket('blamed'))
  // packet_violation_warning: malformed, terminating, about packet 9, with no reason.
  talk.send('c2s', bytes('9c01 00 04 12 00'))
  const path = scratch('numbered.pcapng')
  bedshark([scratch('numbered.pcap', pcapFile(talk.frames)), '-w', path])

  const frames = framesIn(path)
  const numberOf = (text: string) => frames.findIndex((frame) => frame.includes(text)) + 1
  const [text, warning] = records(path, '-Y', 'text || packet_violation_warning')
  expect([text.frame, warning.frame]).toEqual([numberOf('s2c text'), numberOf('c2s packet_violation_warning')])
  const { severity, code, message } = warning.problems.find(({ message }: any) => message.includes('last sent'))
  expect(message).toContain(`last sent in frame ${text.frame}`)
  expect(frames[warning.frame - 1]).toContain(`${severity} ${code}: ${message}`)
  expect(records(path, '-c', String(text.frame), '--layer', 'game').at(-1).name).toBe('text')
})

test.each([
  ['the text of frame 7', 'the text of frame 3'],
  ['set_time came in frame 7', 'set_time came in one of frames 1 to 2'],
  ['since frame 9', 'since frame 4'],
  ['frame 8 is truncated', 'frame 8 of the original capture is truncated'],
  ['frame 19 of the original capture', 'frame 19 of the original capture'],
])('"%s" becomes "%s"', (message, cited) => {
  const numbers = new FrameNumbers()
  for (const packet of ['7 set_time', '7 set_time', '7 text', '9 text']) {
    const [number, name] = packet.split(' ')
    numbers.add({ origin: { stamp: { number: Number(number) } }, type: { name } } as any)
    numbers.written++
  }
  expect(numbers.cite(message)).toBe(cited)
})
