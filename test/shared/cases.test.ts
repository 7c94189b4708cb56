// The pasted forms, the hints and the key search, on the shared cases.
import { execFileSync } from 'node:child_process'
import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { packetNameFor } from '../../src/protocols/game/schema/packet-names.ts'
import { bundledReleases } from '../../src/protocols/game/layout/releases.ts'
import { bedshark, parseLines, records, scratch, shared } from '../helpers/cli.ts'
import { pcapFile } from '../helpers/frames.ts'
import { Conversation } from '../helpers/raknet.ts'

const pasted = (name: string, ...flags: string[]) =>
  parseLines(
    bedshark(['decode', '-', '--ndjson', ...flags], { input: readFileSync(shared(`cases/paste/${name}`)) }).stdout,
  )
const errorsOf = (name: string) =>
  records(shared(`cases/sessions/${name}.pcap`)).flatMap(({ problems }) =>
    problems.filter(({ code }) => /^game\./.test(code)),
  )

test.each(readdirSync(shared('cases/paste')).filter((name) => name.endsWith('.txt')))(
  '%s is the command /list',
  (name) => {
    expect(pasted(name)).toMatchObject([
      { name: 'command_request', length: 47, fields: { command: '/list', version: 'latest' } },
    ])
  },
)

test('a body with no header', () => {
  expect(pasted('item_stack_request-body-only.hex', '--packet', '147', '--game-version', '1.26.45')).toMatchObject([
    { name: 'item_stack_request', problems: [] },
  ])
})

test('a server that lags an update is found', () => {
  expect(errorsOf('jsprismarine').find(({ message }) => message.startsWith('update_attributes')).message).toContain(
    'reads exactly as 1.21.20',
  )
})

test('a field that is left out is traced to within 100 bytes', () => {
  const [{ message }] = errorsOf('bug-startgame')
  const tree = bedshark([shared('cases/sessions/good.pcap'), '-Y', 'start_game', '-V', '-x']).stdout
  const fault = Number(/(\d+) \+1 +hardcore/.exec(tree)![1])
  const named = Number(/may begin at \S+ \(byte (\d+)\)/.exec(message)![1])
  expect(Math.abs(named - fault)).toBeLessThan(100)
})

test('every joiner of a busy server is decrypted', () => {
  const game = records(shared('cases/verdicts/busy.pcap'), '--layer', 'game')
  const joiners = new Set(game.filter(({ name }) => name === 'login').map(({ connection }) => connection))
  expect(game.filter(({ connection }) => joiners.has(connection))).toHaveLength(1270)
})

test("gophertunnel's name for each packet finds it", () => {
  const known = [
    ...new Set(bundledReleases().flatMap(({ packets }) => packets.flatMap((packet) => packet?.name ?? []))),
  ]
  const wrong = readdirSync(shared('vectors/gophertunnel')).flatMap((file) => {
    const bytes = readFileSync(shared(`vectors/gophertunnel/${file}`))
    return parseLines(String(file.endsWith('.gz') ? gunzipSync(bytes) : bytes)).filter(
      ({ id, name }) => !bundledReleases().some(({ packets }) => packets[id]?.name === packetNameFor(name, known)),
    )
  })
  // Old gophertunnel has the ids of these two the wrong way round.
  expect([...new Set(wrong.map(({ id }) => id))].sort()).toEqual([130, 131])
})

test('the pieces of tcpdump -C 1 give the packets of the whole, and the last gives its own', () => {
  const talk = new Conversation({ step: 0.0005 }).open()
  for (let round = 0; round < 720; round++)
    talk.send('c2s', talk.nextPacket('c2s')).send('s2c', talk.nextPacket('s2c', 5000))
  const whole = scratch('whole.pcap', pcapFile(talk.frames))
  copyFileSync(scratch('whole.keys', talk.keyLog), scratch('split.keys'))
  execFileSync('tcpdump', ['-r', whole, '-w', scratch('split.pcap'), '-C', '1', '-Z', 'root'], { stdio: 'ignore' })
  const pieces = readdirSync(dirname(whole))
    .filter((name) => name.startsWith('split.pcap'))
    .sort()
    .map((name) => scratch(name))
  const packets = (...files: string[]) => records(...files, '--layer', 'game', '-x', '--reveal').map(({ hex }) => hex)
  expect(pieces.length).toBeGreaterThan(3)
  expect(packets(...pieces)).toEqual(packets(whole))

  const earlier = Math.max(...records(...pieces.slice(0, -1), '--layer', 'udp').map(({ frame }) => frame))
  const own = records(whole, '--layer', 'batch').filter(({ fields }) => fields.frames[0] > earlier)
  expect(packets(pieces.at(-1)!)).toEqual(packets(whole).slice(-own.length))
})
