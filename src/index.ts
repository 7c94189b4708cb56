// The library. docs/library.md describes it.
export { decode, type DecodeOptions } from './api/decode.ts'
export { diff, type DiffOptions, type DiffResult } from './api/diff.ts'
export { dissect, type DissectOptions } from './api/dissect.ts'
export { encode, type PacketToEncode } from './api/encode.ts'
export { Trouble } from './support/trouble.ts'

export type { Difference, FieldChange } from './analysis/diff/difference.ts'
export type { DiffRules } from './analysis/diff/rules/options.ts'
export type { Progress, ReadOptions, Source, VersionOptions } from './api/options.ts'
export type { JsonRecord as DissectedRecord, Value } from './model/json.ts'
export type { Layer } from './model/layer.ts'
export type { Problem, Severity } from './model/problem.ts'
