import { LIMITS } from '../support/limits.ts'
import { cut } from '../support/text.ts'
import { Trouble } from '../support/trouble.ts'
import { parse, type ParseOptions } from './grammar.js'
import type { Expression, Operand, TextRange } from './syntax.ts'

/** Characters shown on each side of a fault's start. */
const CONTEXT = 70

/** The text of a filter or of an `-e` name. This class parses the text, and reports faults with a caret under their place. */
export class FilterText {
  constructor(private readonly text: string) {
    if (text.length > LIMITS.filterCharacters) {
      throw new Trouble(`the filter has ${text.length} characters, over the limit of ${LIMITS.filterCharacters}`)
    }
  }

  expression(): Expression {
    return parse(this.text, { ...this.options(), startRule: 'Filter' })
  }

  operand(): Operand {
    return parse(this.text, { ...this.options(), startRule: 'Column' })
  }

  /** A part of the text, short enough for a message. */
  excerpt({ start, end }: TextRange): string {
    return cut(this.text.slice(start, end), CONTEXT)
  }

  /** Throws the message, with the text and a caret under the fault. */
  fail(message: string, { start, end }: TextRange): never {
    const text = this.text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (unseen) => ' '.repeat(unseen.length))
    const before = start > CONTEXT ? `…${text.slice(start - CONTEXT, start)}` : text.slice(0, start)
    const underlined = widthOf(text.slice(start, Math.min(end, start + CONTEXT)))
    const caret = ' '.repeat(widthOf(before)) + '^'.padEnd(underlined, '~')
    throw new Trouble(message, [before + cut(text.slice(start), CONTEXT), caret])
  }

  private options(): ParseOptions {
    return { nesting: LIMITS.filterNesting, fail: (message, span) => this.fail(message, span) }
  }
}

function widthOf(text: string): number {
  return [...text].length
}
