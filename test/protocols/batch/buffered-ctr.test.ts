import { createDecipheriv } from 'node:crypto'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { BufferedCtr } from '../../../src/protocols/batch/buffered-ctr.ts'
import { noise } from '../../helpers/nethernet-wire.ts'

test("it gives what Node's AES-CTR gives, for batches of any sizes", () => {
  const decipher = () => createDecipheriv('aes-256-ctr', noise('key', 32), noise('iv', 16))
  const ciphertext = noise('ciphertext', 10_000)
  const property = fc.property(fc.array(fc.oneof(fc.nat(600), fc.nat(10_000)), { maxLength: 30 }), (sizes) => {
    const [ours, theirs] = [new BufferedCtr(decipher()), decipher()]
    return sizes.every((size) =>
      ours.update(ciphertext.subarray(0, size)).equals(theirs.update(ciphertext.subarray(0, size))),
    )
  })
  expect(fc.check(property, { seed: 1, numRuns: 100 }).counterexample).toBeNull()
})
