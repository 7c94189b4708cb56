import { isObject } from '../../model/is-object.ts'
import { suggestion } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'

/** What a rules file for `check` can say. */
export interface CheckOptions {
  readonly ignore?: readonly string[]
  readonly fail_on?: string
  readonly filter?: string
}

const KEYS: readonly (keyof CheckOptions)[] = ['ignore', 'fail_on', 'filter']

/** Checks the form of a rules file's parsed JSON. `path` names the file in messages. */
export function checkOptionsFrom(json: unknown, path: string): CheckOptions {
  const refuse = (reason: string): never => {
    throw new Trouble(`${path}: ${reason}`)
  }
  if (!isObject(json)) return refuse('the rules must be a JSON object, such as {"ignore": ["raknet.spare"]}')
  for (const [key, value] of Object.entries(json)) {
    if (!KEYS.some((known) => known === key)) refuse(`check has no rule "${key}"${suggestion(key, KEYS)}`)
    const isCodes = Array.isArray(value) && value.every((item) => typeof item === 'string')
    if (key === 'ignore' && !isCodes) refuse('"ignore" must be a list of problem codes')
    if (key !== 'ignore' && typeof value !== 'string') refuse(`"${key}" must be a string`)
  }
  return json
}
