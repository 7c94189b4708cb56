import { getSystemErrorMap } from 'node:util'
import { Trouble } from '../../support/trouble.ts'

/** The error as one line that starts with the file's name. A programming error is returned as it is. */
export function fileTrouble(name: string, error: unknown): unknown {
  if (error instanceof Trouble) return new Trouble(`${name}: ${error.message}`)
  const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)
  if (cause === undefined) return error
  return new Trouble(`${name}: ${cause[0] === 'EISDIR' ? 'it is a directory, not a file' : cause[1]}`)
}
