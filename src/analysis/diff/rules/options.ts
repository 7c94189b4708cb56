import { AMOUNT, BOOLEAN, listOf, STRING, type RuleTable } from '../../rules-file/rule-table.ts'
import { ENTITY_IDS, resolvePacket, resolvePacketOrField } from './names.ts'

/** What flags and a rules file can say. docs/diff.md describes each rule. */
export interface DiffRules {
  /** Packets and fields that are not compared. */
  readonly ignore?: readonly string[] | undefined
  /** Packets and fields whose kinds, flags and enums are compared, but not their values. */
  readonly shape?: readonly string[] | undefined
  /** Packets that may come in any order. */
  readonly unordered?: readonly string[] | undefined
  /** Packets that may come in any order, and any number of times. */
  readonly repeated?: readonly string[] | undefined
  /** Apart from the steps of the join, a packet keeps its order only among the packets of the same name. */
  readonly interleaved?: boolean | undefined
  /** How many chunks and sub-chunks may be in only one of the runs. */
  readonly unmatched_places?: number | undefined
  /** Seconds at the end of each connection whose packets the other run need not have. */
  readonly margin?: number | undefined
  /** Floats this close are equal. */
  readonly tolerance?: number | undefined
  /** Drops the default rules. */
  readonly strict?: boolean | undefined
  /** Only the packets that match this display filter are compared. */
  readonly filter?: string | undefined
  /** A display filter, or `spawn`. Each connection is compared up to its first match. */
  readonly until?: string | undefined
}

/** @internal */
export const DIFF_RULES: RuleTable<DiffRules> = {
  ignore: listOf('names', resolvePacketOrField),
  shape: listOf('names', (name, known) => (name === ENTITY_IDS ? name : resolvePacketOrField(name, known))),
  unordered: listOf('names', resolvePacket),
  repeated: listOf('names', resolvePacket),
  interleaved: BOOLEAN,
  unmatched_places: AMOUNT,
  margin: AMOUNT,
  tolerance: AMOUNT,
  strict: BOOLEAN,
  filter: STRING,
  until: STRING,
}
