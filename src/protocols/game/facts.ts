import { count } from '../../support/count.ts'
import type { Field } from '../../model/field.ts'
import { phrase, type Phrase } from '../../model/phrase.ts'
import { quote } from '../../support/quote.ts'
import type { Describe, SummaryLine } from '../../model/record.ts'
import { ABSENT, type Tape } from '../../model/tape.ts'

type Form = 'value' | 'known' | 'quoted' | 'point' | 'column' | 'items' | 'mention'

/** One part of a packet's summary. It is left out if the packet lacks the field. */
export interface Fact {
  readonly form: Form
  readonly label: Phrase
  /** The first of these fields that is there counts, since versions name some differently. */
  readonly names: readonly string[]
}

export function fact(form: Form, words: string, ...names: string[]): Fact {
  return { form, label: phrase(words), names }
}

const CLOSING = phrase(')')

export function describeBy(allFacts: readonly Fact[], fields: readonly Field[]): Describe {
  const declared = (name: string): string | [] => fields.find((field) => field.name === name)?.name ?? []
  const facts = allFacts.map(({ form, label, names }): Fact => ({ form, label, names: names.flatMap(declared) }))
  return (tape, line) => {
    for (let place = 0; place < facts.length; place++) {
      const next = facts[place]
      let row = ABSENT
      for (let index = 0; index < next.names.length && row === ABSENT; index++) row = tape.child(next.names[index])
      if (row !== ABSENT) show(next, tape, row, line)
    }
    return undefined
  }
}

function show({ form, label }: Fact, tape: Tape, row: number, line: SummaryLine): void {
  switch (form) {
    case 'value':
      if (tape.fields[row].kind !== 'text' || tape.value(row) !== '') line.fact().phrase(label).value(tape, row)
      return
    case 'point':
      return showPoint(label, tape, row, line)
    case 'known':
      if (tape.value(row) !== 'unknown') line.fact().phrase(label).value(tape, row)
      return
    case 'items':
      if (tape.fields[row].kind === 'list') line.fact().text(count(tape.childCount(row), label.text))
      return
    case 'quoted':
      return void line.fact().text(quote(String(tape.value(row))))
    case 'column':
      return void line.fact().phrase(label).value(tape, tape.child('x')).fact().value(tape, row).phrase(CLOSING)
    case 'mention':
      return void line.fact().phrase(label)
  }
}

function showPoint(label: Phrase, tape: Tape, row: number, line: SummaryLine): void {
  const { nexts } = tape
  for (let child = row + 1; child < nexts[row]; child = nexts[child]) {
    line.fact()
    if (child === row + 1) line.phrase(label)
    line.value(tape, child)
  }
  if (nexts[row] > row + 1) line.phrase(CLOSING)
}
