import { expect, test } from 'vitest'
import { field } from '../../src/model/field.ts'
import { NO_ORIGIN } from '../../src/model/origin.ts'
import { recordType } from '../../src/model/record.ts'
import { Recorder } from '../../src/records/recorder.ts'
import { RAKNET_PROBLEMS } from '../../src/protocols/raknet/problems.ts'
import { SAMPLES, TOKENS } from './corpus.ts'
import { Examiner } from './examiner.ts'

const key = /[0-9a-f]{64}/.exec(SAMPLES[0].keys)![0]

test.each([
  ['an undeclared field', 'nonsense', 4, '', /is not declared/],
  ['a field past the end', 'message', 5, '', /lies outside/],
  ['a token', 'message', 4, TOKENS[0], /token or key/],
  ['a key', 'message', 4, key, /token or key/],
])('the fuzzer would notice %s', (_, name, end, text, complaint) => {
  const recorder = new Recorder(new Examiner().record, false)
  const record = recorder.begin(recordType('game', 'disconnect', []), NO_ORIGIN, null, Buffer.alloc(4))
  record.read(RAKNET_PROBLEMS, ({ tape }) => tape.addText(field(name, 'text'), 0, end, text))
  expect(() => record.emit()).toThrow(complaint)
})
