import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PNG } from 'pngjs'
import { expect, test } from 'vitest'
import { bedshark, BIN, scratch } from '../../helpers/cli.ts'
import { serverCapture } from '../../helpers/game-capture.ts'
import { listOf, little, sized, zigzag } from '../../helpers/game-packets.ts'
import { noise } from '../../helpers/nethernet-wire.ts'
import { bytes, string, varint } from '../../protocols/game/harness.ts'

const zip = noise('zip', 25)
const info = (id: string, hash = createHash('sha256').update(zip).digest()) =>
  bytes('52', string(id), little(4, 10), little(4, 3), little(8, zip.length), sized(hash), '00 06')
const piece = (id: string, index: number) =>
  bytes('53', string(id), little(4, index), little(8, 0), sized(zip.subarray(10 * index, 10 * index + 10)))
const form = (id: number, text: string) => bytes('64', varint(id), string(text))

function extract(name: string, packets: Buffer[], exchange = {}) {
  const folder = scratch(name)
  const run = bedshark(['extract', serverCapture(name, packets, exchange), '-o', folder])
  return { ...run, files: readdirSync(folder).sort(), read: (file: string) => readFileSync(join(folder, file)) }
}

test('a pack is put together in order, and a repeated form is saved once', () => {
  const { files, read, status, stderr } = extract('pack', [
    info('a_1.0'),
    ...[2, 0, 0, 1].map((at) => piece('a', at)),
    form(1, '{}'),
    form(2, '{}'),
  ])
  expect([status, stderr, files]).toEqual([0, '', ['form-1.json', 'pack-a_1.0.zip']])
  expect(read('pack-a_1.0.zip')).toEqual(zip)
})

test('an unfinished pack is not saved, and a wrong hash is told', () => {
  const { files, status, stderr } = extract('broken', [
    info('a'),
    piece('a', 0),
    info('b', noise('', 32)),
    ...[0, 1, 2].map((at) => piece('b', at)),
  ])
  expect([status, files]).toEqual([2, ['pack-b.wrong-hash.zip']])
  expect(stderr).toContain('pack a is left out: the capture has 10 of its 25 bytes')
  expect(stderr).toContain('pack b does not have the SHA-256')
})

test('an anonymized pack is left out, and is not blamed for its hash', () => {
  const capture = serverCapture('anonymous', [info('a'), ...[0, 1, 2].map((at) => piece('a', at))])
  const folder = scratch('anonymous')
  const { stderr } = bedshark(['extract', capture, '--anonymize', '-o', folder])
  expect(stderr).toMatch(/^bedshark: pack \w is left out: anonymizing has replaced its bytes/)
  expect(stderr).not.toContain('SHA-256')
  expect(readdirSync(folder)).toEqual([])
})

test('a sound copy of a pack is saved after a damaged one', () => {
  const pieces = [0, 1, 2].map((at) => piece('a', at))
  const damaged = Buffer.concat([pieces[2].subarray(0, -1), Buffer.of(~zip[24])])
  const { files, read, status } = extract('again', [info('a'), pieces[0], pieces[1], damaged, info('a'), ...pieces])
  expect([status, files]).toEqual([2, ['pack-a.wrong-hash.zip', 'pack-a.zip']])
  expect(read('pack-a.zip')).toEqual(zip)
})

test("a Login's skin keeps its pixels, transparent ones too", () => {
  const pixels = Buffer.from([1, 2, 3, 0, 5, 6, 7, 255])
  const clientData = {
    SkinData: pixels.toString('base64'),
    SkinImageWidth: 2,
    SkinImageHeight: 1,
    SkinGeometryData: btoa('{"a":1}'),
  }
  const { files, read } = extract('skin', [], { clientData })
  expect(files).toEqual([expect.stringMatching(/^geometry.*\.json$/), expect.stringMatching(/^skin.*\.png$/)])
  expect(PNG.sync.read(read(files[1]))).toMatchObject({ width: 2, height: 1, data: pixels })
})

test("a map's updates are painted over one another", () => {
  const update = (x: number, y: number, ...colours: number[]) =>
    bytes('43', zigzag(9), '02 00 00 000000 00', ...[colours.length, 1, x, y].map(zigzag), listOf(colours.map(varint)))
  const { read, status } = extract('map', [update(1, 2, 0xff030201, 0xff060504), update(2, 2, 0x80090807)])
  const at = 4 * (2 * 128)
  expect([...PNG.sync.read(read('map-9.png')).data.subarray(at, at + 12)]).toEqual([
    0, 0, 0, 0, 1, 2, 3, 255, 7, 8, 9, 128,
  ])
  expect(status).toBe(0)
})

test('no name leaves the folder, replaces a file or follows a link', () => {
  const id = '../../x\0'
  const packets = [info(id), ...[0, 1, 2].map((at) => piece(id, at)), form(1, '{}')]
  mkdirSync(scratch('safe'))
  writeFileSync(scratch('safe/form-1.json'), 'mine')
  symlinkSync(scratch('outside'), scratch('safe/form-1~2.json'))
  const { files, read } = extract('safe', packets)
  expect(files).toEqual(['form-1.json', 'form-1~2.json', 'form-1~3.json', 'pack-.._.._x_.zip'])
  expect([String(read('form-1.json')), existsSync(scratch('outside'))]).toEqual(['mine', false])
  expect(extract('safe', packets)).toMatchObject({ files, stdout: expect.stringContaining('already there') })
})

test.skipIf(process.platform === 'win32')('files are private, and a failed write leaves nothing of its file', () => {
  const capture = serverCapture('full', [form(1, '{}'), form(2, JSON.stringify('a'.repeat(9000)))])
  const folder = scratch('full')
  const { status } = spawnSync('sh', [
    '-c',
    'ulimit -f 2; exec "$@"',
    'sh',
    process.execPath,
    BIN,
    'extract',
    capture,
    '-o',
    folder,
  ])
  expect([status, readdirSync(folder)]).toEqual([2, ['form-1.json']])
  expect(statSync(join(folder, 'form-1.json')).mode & 0o777).toBe(0o600)
})
