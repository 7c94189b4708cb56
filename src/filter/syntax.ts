// What grammar.peggy makes of a filter.

/** A stretch of the filter's text. */
export interface TextRange {
  readonly start: number
  readonly end: number
}

/** A name, or an index into a list. */
export type PathStep = string | number

/** A name or an unquoted value. */
export interface BareWord extends TextRange {
  readonly kind: 'word'
  readonly text: string
  readonly steps: readonly PathStep[]
}

interface Quoted extends TextRange {
  readonly kind: 'string'
  readonly text: string
  readonly bytes: Buffer
}

export type FilterLiteral = BareWord | Quoted

/** `offset:length` or `offset-last`. With neither, it runs to the end. A negative place counts from the end. */
export interface ByteRange {
  readonly offset: number
  readonly length: number | null
  readonly last: number | null
}

export type Operand =
  | FilterLiteral
  | (TextRange & { readonly kind: 'call'; readonly name: string; readonly argument: Operand })
  | (TextRange & { readonly kind: 'mask'; readonly operand: Operand; readonly mask: Operand })
  | (TextRange & { readonly kind: 'slice'; readonly operand: BareWord; readonly ranges: readonly ByteRange[] })

export type Ordering = '==' | '!=' | '===' | '!==' | '<' | '<=' | '>' | '>='
export type Quantifier = 'any' | 'all'

export interface Comparison {
  readonly kind: 'comparison'
  readonly quantifier: Quantifier | null
  readonly left: Operand
  readonly operator: Ordering | 'contains' | 'matches'
  readonly right: Operand
}

export interface Membership {
  readonly kind: 'membership'
  readonly quantifier: Quantifier | null
  readonly left: Operand
  readonly members: readonly { readonly low: Operand; readonly high: Operand | null }[]
}

export type Expression =
  | { readonly kind: 'and' | 'or'; readonly tests: readonly Expression[] }
  | { readonly kind: 'not'; readonly test: Expression }
  | { readonly kind: 'presence'; readonly operand: Operand }
  | Comparison
  | Membership
