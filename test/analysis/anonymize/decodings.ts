/** All that a text holds in the clear, in hex, or in base64 at any alignment, three encodings deep. */
export function decodings(text: string, depth = 3): string {
  if (depth === 0) return text
  const hex = [...text.matchAll(/(?:[\da-f]{2}){4,}/g)].map(([run]) => Buffer.from(run, 'hex').toString('latin1'))
  const base64 = [...text.matchAll(/eyJ[\w+/-]+|[\w+/-]{12,400}/g)].flatMap(([run]) =>
    [0, 1, 2, 3].map((skipped) => Buffer.from(run.slice(skipped), 'base64').toString('latin1')),
  )
  return `${text}\n${decodings([...hex, ...base64].join('\n'), depth - 1)}`
}
