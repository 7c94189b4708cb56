import { expect, test } from 'vitest'
import { createPalette } from '../../../src/output/palette.ts'
import { table } from '../../../src/output/text/table.ts'

test('a table aligns text to the left and figures to the right', () => {
  const rows = [
    ['move_player', 7, '0.4 ms', '10.0.0.1:19132'],
    ['text', 1200, '-', 'x'],
  ]
  expect(table(createPalette(false), ['Name', 'Count', 'Round trip', 'From'], rows).split('\n')).toEqual([
    'Name         Count  Round trip  From',
    'move_player      7      0.4 ms  10.0.0.1:19132',
    'text          1200           -  x',
  ])
})
