// What grammar.peggy makes of a filter.

/** A stretch of the filter's text. */
export interface Span {
  readonly start: number
  readonly end: number
}

/** A name, or an index into a list. */
export type Step = string | number

/** A name or an unquoted value. */
export interface Word extends Span {
  readonly kind: 'word'
  readonly text: string
  readonly steps: readonly Step[]
}

interface Quoted extends Span {
  readonly kind: 'string'
  readonly text: string
  readonly bytes: Buffer
}

export type Literal = Word | Quoted

/** `offset:length` or `offset-last`. With neither, it runs to the end. A negative place counts from the end. */
export interface ByteRange {
  readonly offset: number
  readonly length: number | null
  readonly last: number | null
}

export type Operand =
  | Literal
  | (Span & { readonly kind: 'call'; readonly name: string; readonly argument: Operand })
  | (Span & { readonly kind: 'mask'; readonly operand: Operand; readonly mask: Operand })
  | (Span & { readonly kind: 'slice'; readonly operand: Word; readonly ranges: readonly ByteRange[] })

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
