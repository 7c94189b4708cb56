import { describe, expect, test } from 'vitest'
import { handshakeMessage, SUITES } from '../../helpers/nethernet-dtls.ts'
import { hex, join as concat } from '../../helpers/nethernet-wire.ts'
import { Join } from '../../helpers/nethernet.ts'
import { dissect } from './dissect.ts'

const text = (words: string) => Buffer.from(words)
const talk = (join: Join) => join.open().send('c2s', text('one')).send('s2c', text('two'))

describe('opens', () => {
  test.each(SUITES)('suite %i', (suite) => {
    const join = talk(new Join({ suite }))
    const { texts, codes } = dissect(join.frames, join.keyLog)
    expect([texts, codes]).toEqual([['one', 'two'], []])
  })

  test('DTLS 1.3 past the wrap of a short sequence number, and past key updates', () => {
    const join = new Join({ suite: 0x1301 }).open()
    const sent = Array.from({ length: 900 }, (_, index) => `batch ${index}`)
    join.dtls.c2s.shortHeaders = true
    sent.forEach((words, index) => {
      if (index > 600 && index % 50 === 0) join.datagram('c2s', join.dtls.c2s.updateKeys())
      join.send('c2s', text(words))
    })
    const { texts, codes, named } = dissect(join.frames, join.keyLog)
    expect([texts, codes]).toEqual([sent, []])
    expect(named('key_update').map(({ fields }) => fields.epoch)).toEqual([3, 4, 5, 6, 7])
  })

  test('what comes after a key that arrives while the capture is read', () => {
    const join = new Join().check().handshake().associate()
    const keysAt = join.frames.length + 1
    join.openChannels().send('c2s', text('read'))
    const { texts, codes } = dissect(join.frames, join.keyLog, { keysAt })
    expect([texts, codes]).toEqual([['read'], ['dtls.no_key', 'dtls.no_key']])
  })

  test('an alert, and shows a clear one without keys', () => {
    const join = new Join().check().handshake()
    join.datagram('s2c', join.dtls.s2c.clear(21, hex('022a'))).datagram('c2s', join.dtls.c2s.seal(21, hex('0100')))
    const summaries = (keyLog: string) =>
      dissect(join.frames, keyLog)
        .named('alert')
        .map(({ summary }) => summary)
    expect(summaries(join.keyLog)).toEqual(['fatal, bad_certificate', 'warning, close_notify'])
    expect(summaries('')).toEqual(['fatal, bad_certificate'])
  })
})

describe.each([0xc02b, 0x1301])('an undecrypted record of suite %i', (suite) => {
  const join = talk(new Join({ suite }))
  const wrongSecrets = join.keyLog.replace(/.{8}$/gm, '00000000')

  test.each([
    ['there is no key log', join.frames, '', 'dtls.no_key'],
    ['the log is of another run', join.frames, new Join({ suite, name: 'other' }).keyLog, 'dtls.wrong_key'],
    ['the secret is wrong', join.frames, wrongSecrets, 'dtls.wrong_key'],
    ['the hellos are missing', join.frames.toSpliced(4, 2), join.keyLog, 'dtls.no_handshake'],
  ])('says so when %s, with one line of advice', (_, frames, keyLog, code) => {
    const { codes, advice, batches, records, connections } = dissect(frames, keyLog)
    expect(codes).toEqual(Array(6).fill(code))
    expect([advice.length, batches]).toEqual([1, []])
    expect(records.every(({ connection, direction }) => connection === 1 && direction !== null)).toBe(true)
    expect(connections).toMatchObject([{ transport: 'webrtc', encrypted: true }])
  })

  test('earns one line of advice when a log that is of no use arrives later', () => {
    expect(dissect(join.frames, new Join({ name: 'other' }).keyLog, { keysAt: 9 }).advice).toHaveLength(1)
  })

  test('is known for a copy, with and without keys', () => {
    const twice = join.frames.flatMap((frame) => [frame, frame])
    const copies = (keyLog: string) => dissect(twice, keyLog).codes.filter((code) => code !== 'dtls.no_key')
    expect([copies(''), copies(join.keyLog)]).toEqual(Array(2).fill(Array(6).fill('dtls.copy')))
    expect(dissect(twice, join.keyLog).texts).toEqual(['one', 'two'])
  })

  test('that fails authentication is a problem on that record, and its sound copy is read', () => {
    const damaged = Buffer.from(join.frames.at(-2)!)
    damaged[damaged.length - 20] ^= 1
    const { records, texts } = dissect(join.frames.toSpliced(-2, 0, damaged), join.keyLog)
    expect(records.filter(({ problems }) => problems.length > 0)).toMatchObject([
      { frame: 11, problems: [{ code: 'dtls.auth_failed', severity: 'error' }] },
    ])
    expect(texts).toEqual(['one', 'two'])
  })

  test('that the capture cut is not malformed', () => {
    const frames = join.frames.map((bytes) => ({ bytes: bytes.subarray(0, 72), wireLength: bytes.length }))
    expect(dissect(frames, join.keyLog).codes).toContain('capture.cut')
    expect(dissect(frames, join.keyLog).codes).not.toContain('dtls.malformed')
  })
})

test('an unsupported suite is named', () => {
  const join = talk(new Join({ suite: 0xc00a }))
  expect(dissect(join.frames, join.keyLog).records.at(-1)!.problems).toMatchObject([
    { code: 'dtls.unsupported_suite', message: expect.stringContaining('TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA') },
  ])
})

test('bytes that break DTLS are errors, and the records before them are read', () => {
  const join = new Join().open()
  join.datagram('s2c', concat(join.dtls.s2c.clear(22, handshakeMessage(14, hex(''))), hex('ffff')))
  join.datagram('s2c', join.dtls.s2c.clear(22, handshakeMessage(3, hex('fefd 09 00'))))
  join.datagram('s2c', join.dtls.s2c.clear(23, hex('00')))
  join.datagram('s2c', join.dtls.s2c.seal(23, hex('00')).subarray(0, -1))
  const { records } = dissect(join.frames, join.keyLog)
  expect(records.slice(-5).map(({ name, problems }) => [name, ...problems.map(({ code }) => code)])).toEqual([
    ['server_hello_done'],
    ['unknown_record', 'dtls.malformed'],
    ['hello_verify_request', 'dtls.malformed'],
    ['unknown_record', 'dtls.malformed'],
    ['unknown_record', 'dtls.malformed'],
  ])
})

describe.each([0xc02b, 0x1301])('on live input with suite %i', (suite) => {
  const join = new Join({ suite }).open().send('c2s', Buffer.from('one')).send('s2c', Buffer.from('two')).check()
  const read = (secondsPerFrame: number, keyLog: string) => {
    const frames = join.frames.map((bytes, index) => ({ bytes, time: index * secondsPerFrame }))
    return dissect(frames, keyLog, { keysAt: frames.length, isLive: true })
  }

  test('a key that comes seconds late opens the records that waited', () => {
    expect(read(0.5, join.keyLog)).toMatchObject({ texts: ['one', 'two'], codes: [], fromStart: [true] })
  })

  test('records whose key comes too late, or never, are shown undecrypted', () => {
    for (const { texts, codes } of [read(3, join.keyLog), read(0.5, '')]) {
      expect([texts, codes]).toEqual([[], Array(6).fill('dtls.no_key')])
    }
  })
})
