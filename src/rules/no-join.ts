import type { ProblemKind } from '../model/problem.ts'

/** It is about the whole capture, so no tracker raises it: `check` does. */
export const NO_JOIN: ProblemKind = {
  code: 'session.no_join',
  severity: 'error',
  meaning: 'Clients tried to join, and none got as far as `start_game`. Only `check` reports it',
  cause: 'The server is down, or refuses the version or the player',
  evidence: 'The ending of each connection, as `stats` gives it',
}
