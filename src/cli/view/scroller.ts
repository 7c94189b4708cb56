/** Which lines of a pane are visible. */
export class Scroller {
  top = 0
  /** Set by the drawing. */
  height = 1

  /** Scrolls just far enough to show the line. A distant line is centred. */
  reveal(line: number, lines: number): void {
    const { top, height } = this
    const isFar = line < top - height || line >= top + 2 * height
    const wanted = isFar ? line - (height >> 1) : clamp(top, line - height + 1, line)
    this.top = clamp(wanted, 0, lines - height)
  }
}

/** `lowest` wins if it is above `highest`. */
export function clamp(value: number, lowest: number, highest: number): number {
  return Math.max(lowest, Math.min(value, highest))
}
