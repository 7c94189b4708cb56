// The proxy's RakNet on a clock of the test's own, with datagrams worked out from the protocol.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Reliability } from '../../src/endpoint/raknet/reliability.ts'
import type { Message } from '../../src/endpoint/raknet/wire.ts'

const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex')
const spaced = (...datagrams: string[]) => datagrams.map((text) => text.replaceAll(' ', ''))

function leg(longest = 576) {
  const [sent, delivered] = [[] as Buffer[], [] as Message[]]
  const end = new Reliability(
    longest,
    (datagram) => sent.push(datagram),
    (message) => delivered.push(message),
  )
  const flush = (now: number) => (
    end.acknowledge(),
    end.sendDue(now),
    sent.splice(0).map((datagram) => datagram.toString('hex'))
  )
  return { end, delivered, flush }
}

test('each reliability is sent with its own counters, and without its ACK receipt', () => {
  const { end, flush } = leg()
  for (const reliability of [0, 7, 1, 4, 2]) end.sender.push({ reliability, channel: 2, content: hex('fe') })
  const frames = [
    '00 0008 fe',
    '60 0008 000000 000000 02 fe',
    '20 0008 000000 010000 02 fe',
    '80 0008 010000 010000 010000 02 fe',
    '40 0008 020000 fe',
  ]
  expect(flush(0)).toEqual(spaced(`84 000000 ${frames.join('')}`))
})

test('a gap is asked for at once, and what follows it waits', () => {
  const { end, delivered, flush } = leg()
  end.receive(hex('84 020000 60 0008 010000 010000 00 bb'), 0)
  expect(flush(0)).toEqual(spaced('a0 0001 00 000000 010000', 'c0 0001 01 020000'))
  expect(delivered).toEqual([])
  end.receive(hex('84 030000 60 0008 000000 000000 00 aa 60 0008 010000 010000 00 bb'), 0)
  expect(delivered.map(({ content }) => content)).toEqual([hex('aa'), hex('bb')])
})

test('a stale sequenced message is dropped, and so is the copy of an unreliable one', () => {
  const { end, delivered } = leg()
  const datagrams = [
    '84 000000 20 0008 010000 000000 00 bb',
    '84 010000 20 0008 000000 000000 00 aa',
    '84 020000 00 0008 cc',
    '84 020000 00 0008 cc',
  ]
  for (const datagram of datagrams) end.receive(hex(datagram), 0)
  expect(delivered.map(({ content }) => content)).toEqual([hex('bb'), hex('cc')])
})

test('counters go on past their wrap', () => {
  const { end, delivered, flush } = leg()
  for (const number of ['000060', '0000c0', 'ffffff', '000000'])
    end.receive(hex(`84 ${number} 40 0008 ${number} aa`), 0)
  expect(delivered).toHaveLength(4)
  expect(flush(0).at(-1)).toBe(spaced('c0 0004 01 000060 01 0000c0 01 ffffff 01 000000')[0])
})

test('the retransmission timer follows the round trip', () => {
  const { end, flush } = leg()
  const send = (now: number) => (end.sender.push({ reliability: 2, channel: 0, content: hex('aa') }), flush(now))
  send(0)
  end.receive(hex('c0 0001 00 000000 ffff00'), 150)
  send(1000)
  expect(flush(1400)).toEqual([])
  expect(flush(1500)).toEqual(spaced('84 020000 40 0008 010000 aa'))
})

test('ordered messages survive any loss, copying and reordering', () => {
  const fates = fc.array(fc.constantFrom('pass', 'pass', 'lose', 'copy', 'delay'), { maxLength: 200, size: 'max' })
  const lengths = fc.array(fc.integer({ min: 1, max: 3000 }), { minLength: 1, maxLength: 20 })
  const property = fc.property(lengths, fates, (lengths, fates) => {
    const ends = [leg(), leg()]
    const contents = lengths.map((length, index) => Buffer.alloc(length, `${index} and `))
    for (const content of contents) ends[0].end.sender.push({ reliability: 3, channel: 0, content })
    let delayed: [number, string][] = []
    const left = [...fates]
    for (let now = 0; !ends[0].end.sender.isDrained; now += 100) {
      const due = [
        ...ends.flatMap(({ flush }, from) => flush(now).map((text): [number, string] => [1 - from, text])),
        ...delayed,
      ]
      delayed = []
      for (const [to, text] of due) {
        const fate = left.pop() ?? 'pass'
        if (fate === 'delay' || fate === 'copy') delayed.push([to, text])
        if (fate === 'pass' || fate === 'copy') ends[to].end.receive(hex(text), now)
      }
    }
    expect(ends[1].delivered.map(({ content }) => content.toString())).toEqual(contents.map(String))
    expect(ends[1].end.receiver.isWhole).toBe(true)
  })
  fc.assert(property, { seed: 1, numRuns: 60 })
})
