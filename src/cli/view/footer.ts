// The bottom of the screen: the status or the prompt, and the line of help.
import { escapeControls } from '../../output/escape.ts'
import type { Palette } from '../../output/palette.ts'
import { clip, widthOf, wrap } from '../../output/text/width.ts'
import { count } from '../../support/text.ts'
import type { Browser } from './browser.ts'
import type { Prompt } from './prompt.ts'

const SHOWN_COMPLETIONS = 40
/** On a narrow screen, hints are dropped from the end. */
const HINTS = {
  list: [
    'Enter open',
    'f filter',
    '/ search',
    'p problem',
    'L layers',
    'x hide',
    ': frame',
    'y copy',
    'w write',
    'z runs',
    '] next kind',
    'n next match',
    'u parent',
    'd children',
    'c connection',
    'e entity',
    'b back',
    'F follow',
  ],
  tree: ['Esc list', '→ open', '← close', '= filter', 'Tab bytes', 'e entity', 'n next match'],
  bytes: ['Esc list', '↓↑ scroll', 'Tab list'],
} as const

export interface ReadingStatus {
  readonly name: string
  /** The progress of loading. Empty once a file has been read whole. */
  readonly state: string
}

export function footerLines(palette: Palette, browser: Browser, reading: ReadingStatus, columns: number): string[] {
  const { prompt, message } = browser
  const above = prompt === null ? [status(palette, browser, reading, columns)] : promptLines(palette, prompt, columns)
  const answer = message === '' ? [] : wrap(escapeControls(message), columns, 0).map((line) => palette.strong(line))
  return [...answer, ...above, hintLine(palette, browser, columns)]
}

function status(palette: Palette, browser: Browser, reading: ReadingStatus, columns: number): string {
  const { selection, records, task, filterText } = browser
  const facts = [
    `${browser.cursor + 1}/${selection.rows.length}`,
    records.problems > 0 && count(records.problems, 'problem'),
    task !== null && `${task.label}…`,
    selection.filter !== null && selection.progress < 0.99 && `filtering ${Math.floor(selection.progress * 100)}%`,
    browser.isFollowing && browser.isLoading && 'following',
    // The loading state comes before the filter, because a long filter pushes what follows off the screen.
    reading.state,
    filterText !== '' && `filter: ${filterText}`,
    selection.showsLower ? 'all layers' : 'game',
    reading.name,
  ]
  return palette.selected(padded(` ${escapeControls(facts.filter(Boolean).join(' │ '))}`, columns))
}

function promptLines(palette: Palette, prompt: Prompt, columns: number): string[] {
  const label = `${prompt.options.label}: `
  const room = columns - label.length
  // A long text scrolls, so that the cursor stays visible.
  const typed = [...escapeControls(prompt.before)].slice(-room)
  while (typed.length > 0 && widthOf(typed.join('')) > room - 2) typed.shift()
  const before = typed.join('')
  const [under = ' ', ...after] = clip(escapeControls(prompt.after), room - widthOf(before))
  const line = palette.strong(label) + before + palette.selected(under) + after.join('')
  const { trouble } = prompt
  if (trouble === null) {
    const names = prompt.completions.slice(0, SHOWN_COMPLETIONS).join('  ')
    return names === '' ? [line] : [palette.faint(clip(names, columns)), line]
  }
  const [text, caret] = trouble.lines
  const isInSight = before === prompt.before && caret !== undefined && !text.startsWith('…')
  const pointer = isInSight ? [clip(' '.repeat(label.length) + caret, columns)] : []
  return [
    line,
    ...[...pointer, ...wrap(escapeControls(trouble.message), columns, 0)].map((part) => palette.error(part)),
  ]
}

function hintLine(palette: Palette, { prompt, helpTop, focus }: Browser, columns: number): string {
  let hints: string[] = [...HINTS[focus], '? help', 'q quit']
  if (helpTop !== null) hints = ['↓↑ scroll', 'Esc close']
  if (prompt !== null)
    hints = ['Enter accept', ...(prompt.options.complete ? ['Tab complete'] : []), 'Ctrl-U clear', 'Esc cancel']
  while (hints.length > 2 && hints.join('  ').length >= columns) hints.splice(-3, 1)
  return clip(` ${hints.join('  ')}`, columns).replace(/(?<=^ | {2})\S+/g, (key) => palette.strong(key))
}

/** Text with no colour codes, cut or padded to the width. */
export function padded(text: string, columns: number): string {
  const shown = clip(text, columns)
  return shown + ' '.repeat(Math.max(0, columns - widthOf(shown)))
}
