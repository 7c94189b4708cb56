import { describe, expect, test } from 'vitest'
import { CORRECTED_PACKETS } from './corrected-packets.ts'
import { bytes, decode, varint } from './harness.ts'

describe('a corrected packet is read as its sources write it', () => {
  for (const { name, id, releases, body, fields } of CORRECTED_PACKETS) {
    test.each(releases)(`${name} in %s`, (version) => {
      const record = decode(String(version), bytes(varint(id), body))
      expect(record).toMatchObject({ name, fields })
      expect(record.problems.filter(({ code }) => !code.startsWith('payload.'))).toEqual([])
    })
  }
})
