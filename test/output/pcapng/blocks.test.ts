// The expected bytes are worked out from the pcapng specification.
import { expect, test } from 'vitest'
import { interfaceBlock, packetBlock, secretsBlock, sectionBlock } from '../../../src/output/pcapng/blocks.ts'

const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex')

test('a section names its application, and an interface its link type', () => {
  expect(sectionBlock('ab')).toEqual(
    hex('0a0d0d0a 28000000 4d3c2b1a 0100 0000 ffffffffffffffff 0400 0200 61620000 00000000 28000000'),
  )
  expect(interfaceBlock(101)).toEqual(hex('01000000 14000000 6500 0000 00000000 14000000'))
})

test('a packet has a time of 64 bits, both lengths, padding and comments', () => {
  const packet = { interfaceId: 1, microseconds: 2 ** 32 + 2, bytes: hex('ff'), originalLength: 9, comments: ['é'] }
  expect(packetBlock(packet)).toEqual(
    hex('06000000 30000000 01000000 01000000 02000000 01000000 09000000 ff000000 0100 0200 c3a90000 00000000 30000000'),
  )
})

test('a long comment is cut before a character, not inside it', () => {
  const block = packetBlock({ microseconds: 0, bytes: hex(''), comments: ['é'.repeat(40_000)] })
  expect([block.readUInt16LE(30), block.length]).toEqual([65_534, 32 + 65_536 + 8])
})

test('secrets are a TLS key log', () => {
  expect(secretsBlock('k\n')).toEqual(hex('0a000000 18000000 4b534c54 02000000 6b0a0000 18000000'))
})
