import { expect, test } from 'vitest'
import { Dissector } from '../../../src/protocols/stack.ts'
import { NOWHERE } from '../../../src/model/address.ts'
import { NO_ORIGIN } from '../../../src/model/origin.ts'
import { bytes, string } from './harness.ts'

/** An item_registry of 1.21.60 with one item: its name, id, not component based, version 0, and an empty compound. */
const registry = (name: string) => bytes('a201 01', string(name), '0500 00 00 0a0000')

test('a registry that is repeated gives the same fields, and one that differs gives its own', () => {
  const seen = []
  const dissector = new Dissector(
    (record) => seen.push([record.fields().object().itemstates[0].name, record.bytesRead()]),
    { gameVersion: '776' },
  )
  for (const name of ['x:apple', 'x:apple', 'x:melon', 'x:apple']) {
    const packet = registry(name)
    dissector.packet(NO_ORIGIN, dissector.connect('raknet', NOWHERE, NOWHERE).sides[1], packet)
    packet.fill(0)
  }
  expect(seen).toEqual(['x:apple', 'x:apple', 'x:melon', 'x:apple'].map((name) => [name, 18]))
})
