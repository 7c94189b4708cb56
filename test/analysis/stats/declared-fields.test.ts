import { expect, test } from 'vitest'
import { DeclaredFields } from '../../../src/analysis/stats/declared-fields.ts'
import { stored } from '../../helpers/stored.ts'

test('a field that is absent gives NaN, and a name that the record does not declare throws', () => {
  const fields = DeclaredFields.of(stored({ layer: 'raknet', name: 'frame_set', fields: { sequence: 7 } }))
  expect([fields.number('sequence'), fields.number('resends')]).toEqual([7, NaN])
  expect(() => fields.number('resend')).toThrow('"resend"')
})
