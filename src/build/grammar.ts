// Compiles the grammar of display filters, so that peggy is not needed at run time.
import { readFileSync, writeFileSync } from 'node:fs'
import peggy from 'peggy'

const GRAMMAR = 'src/filter/grammar'

const DECLARATIONS = `import type { Expression, Operand, Span } from './syntax.ts'

export interface ParseOptions {
  readonly nesting: number
  readonly fail: (message: string, span: Span) => never
}

export function parse(text: string, options: ParseOptions & { startRule: 'Filter' }): Expression
export function parse(text: string, options: ParseOptions & { startRule: 'Column' }): Operand
`

const parser = peggy.generate(readFileSync(`${GRAMMAR}.peggy`, 'utf8'), {
  output: 'source',
  format: 'es',
  allowedStartRules: ['Filter', 'Column'],
})
writeFileSync(`${GRAMMAR}.js`, parser)
writeFileSync(`${GRAMMAR}.d.ts`, DECLARATIONS)
