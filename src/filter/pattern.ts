export type Matcher = (value: string) => boolean

/** V8 compiles a pattern only when it is used, once for Latin-1 text and once for any other. */
const TRIAL_VALUES = ['', '\u0100']

/**
 * The pattern of `matches`. It ignores case unless it starts with `(?-i)`, as in Wireshark. Unicode mode refuses what
 * JavaScript would misread, such as `\A`; it also refuses escaped punctuation, which is therefore given by its code.
 * `fail` gets the end of a sentence about the pattern, and the matcher may call it too.
 */
export function compilePattern(text: string, fail: (predicate: string) => never): Matcher {
  const source = text
    // A filter's quotes have made a backspace of the word boundary.
    .replaceAll('\b', '\\b')
    .replace(/^\(\?-?i\)/, '')
    .replace(/\\([ -/:-@[-`{-~])/g, (_, mark: string) => `\\x${mark.charCodeAt(0).toString(16)}`)
  let pattern: RegExp
  try {
    pattern = new RegExp(source, text.startsWith('(?-i)') ? 'u' : 'iu')
  } catch (error) {
    const { message } = error as SyntaxError
    return fail(`is not a regular expression: ${message.slice(message.lastIndexOf(': ') + 2).toLowerCase()}`)
  }
  const matches: Matcher = (value) => {
    try {
      return pattern.test(value)
    } catch (error) {
      if (error instanceof SyntaxError) return fail('is too large for JavaScript to compile')
      return fail(`runs out of memory for backtracking on a value of ${value.length} characters`)
    }
  }
  TRIAL_VALUES.forEach(matches)
  return matches
}
