import type { Members, Names, Type } from './notation.ts'

/**
 * BDS bytes of Mojang's own client and server
 * GT  Sandertv/gophertunnel
 * MJ  Mojang/bedrock-protocol-docs
 * CP  CloudburstMC/Protocol, and forks of it
 * PM  pmmp/BedrockProtocol, and forks of it
 * ES  EndstoneMC/bedrock-protocol and EndstoneMC/protocol-docs
 * PG  bedrock-mc/protocolgen
 * MD  minecraft-data itself, in another release
 */
export type Authority = 'BDS' | 'GT' | 'MJ' | 'CP' | 'PM' | 'ES' | 'PG' | 'MD'

/** Replaces a type. A change from one number type to another also fits a mapper, whose names stay. */
interface TypeChange {
  readonly was: Type
  readonly is: Type
}

/** Replaces members that follow one another. */
interface MembersChange {
  readonly was: Members
  readonly is: Members
}

/** Changes the number type of one enum field. Other fields that use the same mapper keep their number type. */
interface EncodingChange {
  readonly was: string
  readonly encodedAs: string
}

/** Changes the names of a mapper or of flags. */
export interface NamesChange {
  /** Enough of the old names to recognise the fault. Null means that the number has none. */
  readonly had: Names
  /** Renumbers consecutive names, before `names` are set. */
  readonly shift?: { readonly first: number; readonly last?: number; readonly by: number }
  /** Null removes a name. */
  readonly names?: Names
  /** The names hold only if the next two bytes are this lu16. */
  readonly namedBefore?: number
}

export type Correction = (TypeChange | MembersChange | EncodingChange | NamesChange) & {
  /** A type's name, then as many names of fields or cases as it takes to single out one place in it. */
  readonly at: string
  /** The first and the last protocol number. If either is left out, the range is open at that end. */
  readonly from?: number
  readonly to?: number
  /** The one release that the correction is for, where a protocol number has two layouts. */
  readonly version?: string
  /** Named types that the new form needs. */
  readonly defines?: Members
  /** Mojang's bytes need no second source. */
  readonly sources: readonly ['BDS'] | readonly [Authority, Authority, ...Authority[]]
}

/** In place of a member's type, on both sides: the member keeps the type that it has. */
export const AS_IT_IS = 'as it is'
