import { createHash, diffieHellman, generateKeyPairSync, type KeyObject } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { KeyStore } from '../../../src/protocols/keys/key-store.ts'
import { bedshark, sample, scratch } from '../../helpers/cli.ts'
import { noise } from '../../helpers/nethernet-wire.ts'
import { Conversation, dissect } from '../../helpers/raknet.ts'
import { truthOf } from '../../helpers/truth.ts'

const KEY = noise('key', 32).toString('hex')
const pair = (namedCurve = 'P-384') => generateKeyPairSync('ec', { namedCurve })
const pem = (key: KeyObject, type: 'pkcs8' | 'sec1' = 'pkcs8') => key.export({ format: 'pem', type }).toString()

describe('key logs as people save them', () => {
  test.each([
    `BEDROCK_KEY 10.0.0.1:5 ${KEY}`,
    `BEDROCK_KEY [fd00::1]:5 ${KEY}\n`,
    `\ufeff${KEY.toUpperCase()}\r\n\r\n`,
    `# ${'0'.repeat(64)}\r\tBEDROCK_KEY\t10.0.0.1:5\t${KEY}  \r`,
    `Attached\n[Key Candidate] [GCM] ${KEY}\nDone\n`,
    `{"key":"0x${KEY}"}`,
    `${KEY}\n${KEY}\n`,
    `CLIENT_RANDOM ${'1'.repeat(64)} ${'2'.repeat(96)}\n${KEY}\n`,
  ])('form %#', (text) => {
    const store = new KeyStore()
    store.addText(text)
    expect(store.batchKeys.map((key) => key.toString('hex'))).toEqual([KEY])
  })

  test.each([766, 560, 422])('the last of thousands of keys is found (protocol %i)', (protocol) => {
    const talk = new Conversation({ protocol }).open().play(1)
    const others = Array.from({ length: 5000 }, (_, index) => noise(`${index}`, 32).toString('hex'))
    expect(dissect(talk.frames, { keys: [...others, KEY].join('\n') })).toMatchObject({
      packets: talk.packets,
      codes: [],
    })
  })

  test('with no key, what is clear is shown and each closed batch says why', () => {
    const { game, problems, advice } = dissect(new Conversation().open().play(3).frames)
    const names = ['request_network_settings', 'network_settings', 'login', 'server_to_client_handshake']
    expect(game.map(({ name }) => name)).toEqual(names)
    expect(problems.map(({ code }) => code)).toEqual(Array(8).fill('batch.no_key'))
    expect(advice).toEqual([expect.stringContaining('--keys')])
  })
})

describe('private keys', () => {
  const [client, server, salt] = [pair(), pair(), noise('salt', 16)]
  const secret = diffieHellman({ privateKey: client.privateKey, publicKey: server.publicKey })
  const talk = new Conversation({ key: createHash('sha256').update(salt).update(secret).digest() })
  talk.open({ clientKey: client.publicKey, serverKey: server.publicKey, salt }).play(2)

  test.each([
    ["the client's", pem(client.privateKey)],
    ["the server's, in SEC 1", pem(server.privateKey, 'sec1')],
    ['the second of two', pem(pair().privateKey) + pem(server.privateKey)],
    ['indented, with CRLF and a title', `My key\n${pem(server.privateKey)}`.replaceAll('\n', '\r\n  ')],
  ])('%s', (_, keys) => {
    expect(dissect(talk.frames, { keys })).toMatchObject({ packets: talk.packets, codes: [] })
  })

  test("a stranger's is called wrong", () => {
    expect(dissect(talk.frames, { keys: pem(pair().privateKey) }).codes).toContain('batch.wrong_key')
  })

  test.each(['login', 'server_to_client_handshake'])('the right one is not called wrong when %s is lost', (packet) => {
    const keys = pem(server.privateKey)
    const { frame } = dissect(talk.frames).game.find(({ name }) => name === packet)!
    const { codes, advice } = dissect(talk.frames.toSpliced(frame - 1, 1), { keys })
    expect(codes).toEqual(['batch.gap', 'batch.no_exchange', 'raknet.missing'])
    expect(advice).toEqual([expect.stringContaining('pass a key log instead')])
  })

  test("the sample's opens the sample", () => {
    const keys = readFileSync(sample('join.server.pem'), 'utf8')
    const { game } = dissect(readFileSync(sample('join.pcap')), { keys, skim: true })
    expect(game).toHaveLength(truthOf(sample('join.pcap')).length)
  })
})

describe('a bad key file is one line of trouble, which shows no key', () => {
  const locked = { format: 'pem', type: 'pkcs8', cipher: 'aes-128-cbc', passphrase: 'secret' } as const
  test.each<[string, string | Buffer, string]>([
    ['nothing', '# keys\n', 'there is no key in it'],
    ['a digit missing', `${KEY}\nBEDROCK_KEY 10.0.0.1:5 ${KEY.slice(1)}\n`, 'line 2 has 63 hex digits, not 64'],
    ['a digit too many', `${KEY}0\r\n`, 'line 1 has 65 hex digits, not 64'],
    ['a wrong letter', `BEDROCK_KEY 10.0.0.1:5 O${KEY.slice(1)}\n`, 'line 1 is not 64 hex digits'],
    [
      'a capture with 64 hex digits in it',
      Buffer.concat([readFileSync(sample('join.pcap')), Buffer.from(` ${KEY} `)]),
      'not text',
    ],
    ['UTF-16 with no byte order mark', Buffer.from(KEY, 'utf16le'), 'not text'],
    ['records with a digest', `{"frame":1,"sha256":"${KEY}"}\n`, "bedshark's own output"],
    ['a locked private key', pair().privateKey.export(locked), 'passphrase'],
    ['another curve', pem(pair('P-256').privateKey), 'P-384'],
  ])('%s', (_, content, cause) => {
    const { status, stdout, stderr } = bedshark([sample('join.pcap'), '--keys', scratch('bad.keys', content)])
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' })
    expect(stderr.trimEnd().split('\n')).toEqual([expect.stringContaining(cause)])
    expect(stderr).not.toContain(KEY.slice(8, 24))
  })
})
