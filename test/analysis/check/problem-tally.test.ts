import { expect, test } from 'vitest'
import { LIMITS } from '../../../src/support/limits.ts'
import { NO_ORIGIN } from '../../../src/model/origin.ts'
import { recordType } from '../../../src/model/record.ts'
import { Recorder } from '../../../src/records/recorder.ts'
import { ProblemTally } from '../../../src/analysis/check/problem-tally.ts'

function tallyOf(fields: string[]) {
  const tally = new ProblemTally()
  const recorder = new Recorder((record) => tally.record(record), false)
  for (const field of fields) {
    const record = recorder.begin(recordType('udp', '', []), NO_ORIGIN, null, Buffer.alloc(0))
    record.report({ code: 'game.short', severity: 'error' }, `${field} is short`, 0, field)
    record.emit()
  }
  return tally
}

test('the items of a list share a group, which keeps the first message', () => {
  expect(tallyOf(['a[3].b[0]', 'a[10].b[1]', 'c']).sorted()).toMatchObject([
    { field: 'a[].b[]', count: 2, message: 'a[3].b[0] is short' },
    { field: 'c', count: 1 },
  ])
})

test('past the limit of groups, problems are still counted', () => {
  const tally = tallyOf(Array.from({ length: LIMITS.problemGroups + 5 }, (_, index) => `tag${index}`))
  expect(tally.isOverLimit).toBe(true)
  expect(tally.sorted().slice(LIMITS.problemGroups)).toMatchObject([{ code: 'game.short', field: null, count: 5 }])
})
