// What every layer declares, gathered for those that need it all: filters, diff, and the tests of the docs.
import { BATCH_TYPES } from './batch/batch-record.ts'
import { BATCH_PROBLEMS } from './batch/problems.ts'
import { COMMON_PROBLEMS, type Problem, type ProblemKind } from '../model/problem.ts'
import { Registry } from '../model/registry.ts'
import type { GameOptions } from './game/game-dissector.ts'
import { gameTypes } from './game/game-types.ts'
import { GAME_PROBLEMS } from './game/problems.ts'
import { NET_PROBLEMS } from './net/problems.ts'
import { NET_TYPES } from './net/udp.ts'
import { NETHERNET_PROBLEMS } from './nethernet/problems.ts'
import { NETHERNET_TYPES } from './nethernet/record-types.ts'
import { RAKNET_PROBLEMS } from './raknet/problems.ts'
import { RAKNET_TYPES } from './raknet/raknet-dissector.ts'

export const PROBLEM_KINDS: readonly ProblemKind[] = [
  COMMON_PROBLEMS,
  NET_PROBLEMS,
  RAKNET_PROBLEMS,
  NETHERNET_PROBLEMS,
  BATCH_PROBLEMS,
  GAME_PROBLEMS,
].flatMap((kinds): ProblemKind[] => Object.values(kinds))

export function createRegistry(options: GameOptions): Registry {
  return new Registry([...NET_TYPES, ...RAKNET_TYPES, ...NETHERNET_TYPES, ...BATCH_TYPES], gameTypes(options))
}

const KINDS_BY_CODE = new Map(PROBLEM_KINDS.map((kind) => [kind.code, kind]))

export function kindOf({ code }: Problem): ProblemKind | undefined {
  return KINDS_BY_CODE.get(code)
}

/** What the user can do about these problems, a line for each code. */
export function adviceFor(problems: readonly Problem[]): string[] {
  return problems.flatMap((problem) => kindOf(problem)?.advice ?? []).sort()
}
