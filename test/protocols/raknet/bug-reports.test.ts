// Inputs that broke other tools, or servers.
import { expect, test } from 'vitest'
import { bedshark, scratch } from '../../helpers/cli.ts'
import { pcapFile, udpFrame } from '../../helpers/frames.ts'
import { hex, join, noise, uint } from '../../helpers/nethernet-wire.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { CLIENT, Conversation, dissect, SERVER } from '../../helpers/raknet.ts'

test('a security cookie in Open Connection Reply 1, then plain frame sets; also a capture that starts at Request 2', () => {
  const talk = new Conversation({ cookie: 0x04abcdef, key: null }).open().play(2)
  for (const [start, cookies] of [
    [0, 2],
    [2, 1],
  ]) {
    const { records, packets, codes } = dissect(talk.frames.slice(start))
    expect(records.filter(({ fields }) => fields?.cookie === 0x04abcdef)).toHaveLength(cookies)
    expect(records.filter(({ fields }) => fields?.encrypted)).toEqual([])
    expect({ packets, codes }).toEqual({ packets: talk.packets, codes: [] })
  }
})

test('NewIncomingConnection with 10 addresses, or IPv6 entries in an IPv4 connection', () => {
  const ten = Array(10).fill('10.0.0.1:5')
  for (const addresses of [ten, ['[fe80::1]:7', ...ten, '[fe80::2]:8']]) {
    const { records, codes } = dissect(
      new Conversation().handshake().post('c2s', wire.newIncoming(SERVER, addresses)).frames,
    )
    expect(records.find(({ layer }) => layer === 'control')!.fields.system_addresses).toEqual(addresses)
    expect(codes).toEqual([])
  }
})

test('a Login of several MB in more than 512 pieces; a server batch of 1,000 packets', () => {
  const talk = new Conversation().open({ clientData: { SkinData: noise('skin', 2_000_000).toString('base64') } })
  talk.send('s2c', ...Array.from({ length: 1000 }, (_, index) => wire.textPacket('s2c', `${index}`)))
  const { records, packets } = dissect(talk.frames, { keys: talk.keyLog })
  const batches = records.filter(({ name }) => name === 'batch')
  expect(batches[2].fields.frames.length).toBeGreaterThan(1600)
  expect(batches.at(-1)!.fields.packets).toBe(1000)
  expect(packets).toEqual(talk.packets)
  expect(records.flatMap(({ problems }) => problems)).toMatchObject([{ code: 'session.split_pieces' }])
})

test.each([true, false])(
  'NetworkSettings with algorithm 0xffff, then batches with the 0xff marker: %s',
  (hasMarker) => {
    for (const key of [null, noise('key', 32)]) {
      const talk = new Conversation({ compression: 'none', key }).handshake().connect().negotiate()
      const send = (direction: 'c2s' | 's2c', packet: Buffer) =>
        talk.post(direction, talk.batch(direction, [packet], 'none', hasMarker))
      send('c2s', wire.login(766))
      if (key !== null) send('s2c', wire.serverHandshake()).encrypt()
      // Bare packets of these lengths start with a byte that is a marker.
      for (const packet of [wire.textPacket('s2c', 'x'.repeat(251)), wire.gamePacket(4)]) {
        send('s2c', packet)
        send('c2s', packet)
      }
      expect(dissect(talk.frames, { keys: talk.keyLog })).toMatchObject({ packets: talk.packets, codes: [] })
    }
  },
)

test.each(['lost', 'resent', 'late'])('an encrypted stream with one batch %s', (fate) => {
  const talk = new Conversation().open().play(1)
  const [frame] = talk.framesOf('s2c', talk.batch('s2c', [talk.nextPacket('s2c')]))
  if (fate === 'resent') talk.transmit('s2c', frame)
  talk.play(2)
  if (fate !== 'lost') talk.transmit('s2c', frame)
  const { s2c } = talk.play(1).packets
  expect(dissect(talk.frames, { keys: talk.keyLog }).packets.s2c).toEqual(fate === 'lost' ? s2c.toSpliced(-4, 1) : s2c)
})

test('one key file for several connections; a wrong key', () => {
  const talks = [1, 2, 3].map((port) =>
    new Conversation({ client: `192.0.2.11:${port}`, key: noise(`${port}`, 32) }).open().play(3),
  )
  // Each hint names the wrong connection, as behind a proxy, and the third key is not there.
  const keys = [1, 2].map((port) => `BEDROCK_KEY 192.0.2.11:${port + 1} ${noise(`${port}`, 32).toString('hex')}\n`)
  const { game, records, advice } = dissect(
    talks.flatMap(({ frames }) => frames),
    { keys: keys.join('') },
  )
  expect([1, 2, 3].map((number) => game.filter(({ connection }) => connection === number).length)).toEqual([12, 12, 4])
  const problems = records.flatMap(({ connection, problems }) => problems.map(({ code }) => `${connection} ${code}`))
  expect(problems).toEqual(['3 batch.unverified', ...Array(7).fill('3 batch.wrong_key')])
  expect(advice).toEqual([expect.stringContaining('keys given are wrong')])
})

test("a 33-byte pong with no text; a `;` in the server's name; empty and missing pong fields; a GUID above 2^63", () => {
  const statuses = [undefined, 'MCPE;a;b;766;1.21.50;1;2;9;c;d;Creative;1;', 'MCPE;;766;1.21.50;;']
  const frames = statuses.map((status) => udpFrame(SERVER, CLIENT, wire.pong(status)))
  const { records, codes } = dissect(frames)
  expect(codes).toEqual([])
  expect(records[0]).toMatchObject({ length: 33, fields: { server_guid: '9223372036854775809' } })
  expect(records[0].fields).not.toHaveProperty('status')
  expect(records[1].fields.server).toMatchObject({ name: 'a;b', protocol: 766, subtitle: 'c;d', game_mode: 'Creative' })
  expect(records[2].fields.server).toEqual({ edition: 'MCPE', name: '', protocol: 766, version: '1.21.50' })
  const lines = bedshark([scratch('pongs.pcap', pcapFile(frames))])
    .stdout.trimEnd()
    .split('\n')
  expect(lines.slice(-3).map((line) => line.split('unconnected_pong')[1].trim())).toEqual([
    '',
    '"a;b", 1.21.50, protocol 766, 1/2 players',
    '"", 1.21.50, protocol 766',
  ])
})

test("another game's traffic, with RakNet's magic under other ids or with other payloads", () => {
  const strangeId = new Conversation().datagram('c2s', join(hex('09'), wire.MAGIC, uint(8, 1)))
  const strangePong = new Conversation().datagram('s2c', join(wire.pong(), 'Other Game|4|8'))
  const lookalike = (talk: Conversation) => {
    talk.next.c2s.order++
    return talk.send('c2s', talk.nextPacket('c2s'))
  }
  const oldVersion = lookalike(new Conversation().handshake(6).connect())
  const ownIds = lookalike(
    ['86', '87', '88'].reduce((talk, id) => talk.post('c2s', hex(id)), new Conversation().handshake()),
  )
  for (const { frames } of [strangeId, strangePong, oldVersion, ownIds]) {
    const { records, problems } = dissect(frames)
    expect(records.length).toBeGreaterThanOrEqual(frames.length)
    expect(records.filter(({ layer, fields }) => layer === 'batch' || layer === 'game' || fields?.server)).toEqual([])
    expect(problems.filter(({ severity }) => severity !== 'note')).toEqual([])
  }
})
