// The library. docs/library.md describes it.
export { decode, type DecodeOptions } from './api/decode.ts'
export { diff, type DiffOptions, type DiffResult } from './api/diff.ts'
export { dissect, type DissectOptions } from './api/dissect.ts'
export { encode, type PacketToEncode } from './api/encode.ts'
export { check, type CheckOptions } from './api/check.ts'
export type {
  BadEnding,
  CheckedConnection,
  CheckResult,
  CheckRules,
  ProblemGroup,
  Suspect,
  UserRule,
} from './analysis/check/result.ts'
export { record, type RecordOptions, type RunningRecording } from './api/record.ts'
export { replay, type ReplayOptions, type ReplayResult } from './api/replay.ts'
export type { BisectResult, JoinOutcome, ReplayedJoin } from './replay/result.ts'
export { Trouble } from './support/trouble.ts'

export type { Difference, FieldChange } from './analysis/diff/difference.ts'
export type { DiffRules } from './analysis/diff/rules/options.ts'
export type { Progress, ReadOptions, Source, VersionOptions } from './api/options.ts'
export type { JsonRecord as DissectedRecord, Value } from './model/json.ts'
export type { Layer } from './model/json.ts'
export type { Problem, Severity } from './model/problem.ts'
