import { createReadStream, readFileSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { dissect, Trouble } from '../../src/index.ts'
import { Dissector } from '../../src/protocols/stack.ts'
import { records, sample, scratch } from '../helpers/cli.ts'
import { pcapFile } from '../helpers/frames.ts'
import { textPacket } from '../helpers/raknet-wire.ts'
import { Conversation } from '../helpers/raknet.ts'

const JOIN = sample('join.pcap')

async function collect(...args: Parameters<typeof dissect>) {
  const all = []
  for await (const record of dissect(...args)) all.push(record)
  return all
}

test.each(['join.pcap', 'lossy.pcap', 'old.pcap', 'plain.pcapng', 'nethernet.pcap'])(
  'the records of %s, kept to the end, are those that the command prints',
  async (name) => {
    expect(await collect(sample(name), { hex: true })).toEqual(records(sample(name), '-x'))
  },
)

test('it takes a stream, keys, layers and reveal', async () => {
  const stream = createReadStream(JOIN, { highWaterMark: 1000 })
  const got = await collect(stream, { keys: [sample('join.keys')], layers: ['game'], reveal: true })
  expect(got).toEqual(records(JOIN, '--layer', 'game', '--reveal'))
})

test('it yields the first records of a large chunk before it has read the last', async () => {
  const talk = new Conversation({ key: null }).open({})
  for (let line = 0; line < 500; line++) talk.send('s2c', textPacket('s2c', `line ${line}`))
  const frames = vi.spyOn(Dissector.prototype, 'frame')
  onTestFinished(() => frames.mockRestore())
  await dissect(pcapFile(talk.frames)).next()
  expect(frames.mock.calls.length).toBeGreaterThan(0)
  expect(frames.mock.calls.length).toBeLessThan(talk.frames.length / 2)
})

test('a stream of text is refused with the reason', async () => {
  await expect(collect(createReadStream(JOIN, 'utf8'))).rejects.toThrow('a stream must yield bytes')
})

test('leaving the loop closes the stream', async () => {
  const stream = createReadStream(JOIN, { highWaterMark: 1000 })
  for await (const record of dissect(stream)) if (record.layer === 'game') break
  expect(stream.destroyed).toBe(true)
})

test('a cut file yields what could be read, and then throws Trouble', async () => {
  const names = []
  const read = async () => {
    for await (const { name } of dissect(scratch('cut.pcap', readFileSync(JOIN).subarray(0, 400)))) names.push(name)
  }
  await expect(read()).rejects.toThrow(Trouble)
  expect(names).toEqual(['unconnected_ping', 'unconnected_pong'])
})

test('it takes the bytes of a file, and a filter', async () => {
  const got = await collect(readFileSync(JOIN), { keys: [sample('join.keys')], filter: 'disconnect' })
  expect(got.map(({ fields }) => fields?.message)).toEqual(['Server closed — à bientôt'])
})

test('the layers that were asked for hide no problem', async () => {
  const stalled = pcapFile(new Conversation({ key: null }).open().wait(20).close().frames)
  for (const layers of [['game'], ['raknet'], []]) {
    const problems = (await collect(stalled, { layers })).flatMap(({ problems }) => problems)
    expect(problems.map(({ code }) => code)).toContain('session.stalled_join')
  }
})

test('the problem of frames that give no record is yielded at the end', async () => {
  const otherLink = Buffer.from(readFileSync(JOIN))
  otherLink.writeUInt32LE(147, 20)
  expect(await collect(otherLink)).toMatchObject([{ name: 'gap', frame: 1, problems: [{ severity: 'warning' }] }])
})

test.each([
  [JOIN, { layer: ['game'] }, 'dissect has no option "layer"; did you mean layers?'],
  [JOIN, { layers: ['gmae'] }, 'there is no layer "gmae"; did you mean game?'],
  [JOIN, { keys: 'join.keys' }, "dissect's option keys takes a list of strings"],
  [JOIN, { filter: 'disconect' }, 'did you mean disconnect'],
  [42, {}, 'the input must be a path, a list of paths, bytes or a stream'],
])('a wrong call is refused: %#', async (source, options, message) => {
  const error = await collect(source, options).catch((thrown) => thrown)
  expect(error).toBeInstanceOf(Trouble)
  expect(error.message).toContain(message)
})

test('a signal stops a stream that has fallen silent', async () => {
  const stopper = new AbortController()
  async function* silentAfterItsStart() {
    yield readFileSync(JOIN).subarray(0, 4000)
    await new Promise(() => {})
  }
  const read = async () => {
    for await (const { frame } of dissect(silentAfterItsStart(), { signal: stopper.signal })) if (frame) stopper.abort()
  }
  await expect(read()).rejects.toMatchObject({ name: 'AbortError' })
})
