import type { Value } from '../model/json.ts'
import type { LayerRecord } from '../model/record.ts'
import { FilterText } from './filter-text.ts'
import { itemsOf } from './occurrence.ts'
import { Operands } from './operands.ts'
import type { Vocabulary } from './vocabulary.ts'

interface CheckedColumn {
  readonly name: string
  values(record: LayerRecord): Value[]
  readonly caveats: readonly string[]
}

/** What `-e` prints: any operand of a filter. */
export function compileColumn(name: string, vocabulary: Vocabulary): CheckedColumn {
  const source = new FilterText(name)
  const operands = new Operands(source, vocabulary)
  const { read, show } = operands.term(source.operand())
  return {
    name,
    values: (record) => itemsOf(read(record)).map(({ value }) => show?.(value, record) ?? value),
    caveats: [...operands.caveats],
  }
}
