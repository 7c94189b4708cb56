const LONGEST_QUOTE = 120

/** Text from a capture as a summary shows it: in quotes, and cut with a mark if it is long. */
export function quote(text: string, longest: number = LONGEST_QUOTE): string {
  return `"${cut(text, longest).replace(/["\\]/g, '\\$&')}"`
}

export function cut(text: string, longest: number): string {
  return text.length <= longest ? text : `${text.slice(0, longest).replace(/[\ud800-\udbff]$/, '')}…`
}
