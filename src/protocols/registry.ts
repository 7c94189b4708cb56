// Look-ups into what the layers declare.
import type { Problem, ProblemKind } from '../model/problem.ts'
import { Registry } from '../model/registry.ts'
import type { GameOptions } from './game/game-dissector.ts'
import { gameTypes } from './game/game-types.ts'
import type { Release } from './game/layout/releases.ts'
import { DECLARATIONS, PROBLEM_KINDS } from './stack.ts'

export { PROBLEM_KINDS }

const KINDS_BY_CODE = new Map(PROBLEM_KINDS.map((kind) => [kind.code, kind]))

export function createRegistry(options: GameOptions, only?: Release): Registry {
  return new Registry(
    DECLARATIONS.flatMap(([types]) => types),
    gameTypes(options, only),
  )
}

export function kindOf({ code }: Problem): ProblemKind | undefined {
  return KINDS_BY_CODE.get(code)
}

/** What the user can do about these problems, a line for each code. */
export function adviceFor(problems: readonly Problem[]): string[] {
  return problems.flatMap((problem) => kindOf(problem)?.advice ?? []).sort()
}
