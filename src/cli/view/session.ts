import { basename } from 'node:path'
import { createVocabulary } from '../../api/filter.ts'
import { run, type Outcome } from '../../api/run.ts'
import { keyFilesOf, type ReadingOptions } from '../../input/files/capture-reading.ts'
import { openInputs, type Input } from '../../input/files/input.ts'
import type { Palette } from '../../output/palette.ts'
import type { TimeFormat } from '../../output/text/time-column.ts'
import { adviceFor } from '../../protocols/registry.ts'
import type { Terminal } from '../terminal.ts'
import { Browser } from './browser.ts'
import { Drawing } from './drawing.ts'
import { press, type WritePrompt } from './keys.ts'
import { TURN_MS, paced } from './paced-input.ts'
import { Records } from './records.ts'
import { Screen } from './screen.ts'
import { writePrompt } from './writing.ts'

/** How often the screen shows the progress of loading or filtering. */
const REDRAW_MS = 100
/** The program that feeds live input may write to the same terminal. */
const LIVE_REFRESH_MS = 2000
const WHEEL_LINES: Readonly<Record<string, number>> = { MOUSE_WHEEL_UP: -3, MOUSE_WHEEL_DOWN: 3 }

export interface ViewOptions {
  readonly paths: readonly string[]
  readonly reading: ReadingOptions
  readonly filter: string
  readonly palette: Palette
  readonly timeFormat: TimeFormat
}

/** One run of `view`: it loads the input, and meanwhile passes keys to the Browser and its drawing to the Screen. */
export class ViewSession {
  private readonly browser: Browser
  private readonly drawing: Drawing
  private readonly writing: WritePrompt
  private readonly stopper = new AbortController()
  private readonly input: Input
  private outcome: Outcome | null = null
  private screen: Screen | undefined
  private isWorking = false
  private nextDrawing: NodeJS.Timeout | undefined
  private fail: (error: unknown) => void = () => {}

  /** Throws Trouble for a bad filter or path. */
  constructor(
    private readonly options: ViewOptions,
    private readonly terminal: Terminal,
  ) {
    const { paths, reading } = options
    this.browser = new Browser(new Records(reading.reveal ?? false), createVocabulary(reading))
    this.browser.setFilter(options.filter)
    this.drawing = new Drawing(this.browser, options.palette, options.timeFormat)
    this.input = paced(openInputs(paths, this.stopper.signal, terminal.host.stdin))
    if (this.input.isLive) this.browser.toggleFollowing()
    this.writing = writePrompt(
      [...paths, ...keyFilesOf(this.input, reading).map(({ path }) => path)],
      reading,
      () => this.outcome,
    )
  }

  /** Resolves when the user quits, with what the reading found if it had ended by then. */
  async show(): Promise<Outcome | null> {
    const { browser, input, stopper } = this
    const ended = new Promise<void>((resolve, reject) => {
      this.fail = reject
      stopper.signal.addEventListener('abort', () => resolve())
    })
    const screen = (this.screen = await Screen.create({
      key: (name) => this.answer(() => press(browser, name, this.writing)),
      mouse: (name, column, row) => this.answer(() => this.mouse(name, column, row)),
      changed: () => this.answer(() => {}),
      ending: () => browser.start(null),
    }))
    const refresher = input.isLive ? setInterval(() => screen.refresh(), LIVE_REFRESH_MS) : undefined
    try {
      // Until traffic comes, the terminal stays with the program that feeds it, which may ask for a password.
      if (input.isLive) this.terminal.say('waiting for traffic')
      this.load(screen).catch(this.fail)
      await ended
      return this.outcome
    } finally {
      clearInterval(refresher)
      clearTimeout(this.nextDrawing)
      stopper.abort()
      browser.start(null)
      screen.close()
    }
  }

  private async load(screen: Screen): Promise<void> {
    const { browser, stopper } = this
    const hooks = { mayTuneV8: this.terminal.host.ownsProcess }
    const outcome = await run(this.input, this.options.reading, hooks, (record) => {
      if (stopper.signal.aborted) return
      browser.records.add(record)
      if (browser.records.archive.size === 1) screen.enter()
      this.wake()
    })
    if (stopper.signal.aborted) return
    this.outcome = outcome
    if (browser.records.archive.size === 0) return stopper.abort()
    browser.isLoading = false
    browser.message = [outcome.trouble?.message ?? [], adviceFor(outcome.problems)].flat().join('; ') || browser.message
    screen.refresh()
  }

  private mouse(name: string, column: number, row: number): void {
    const { browser } = this
    const { pane, line } = this.drawing.paneAt(column, row)
    if (browser.prompt !== null || browser.helpTop !== null) return
    if (name in WHEEL_LINES) browser.move(WHEEL_LINES[name], pane)
    if (name !== 'MOUSE_LEFT_BUTTON_PRESSED') return
    browser.setFocus(pane)
    if (pane === 'list') browser.move(line - browser.cursor)
    if (pane === 'tree') browser.details?.select(line)
  }

  /** Acts on what the user did, works for a turn, and draws at once. An error ends the session. */
  private answer(act: () => void): void {
    this.guarded(() => {
      act()
      if (this.browser.hasQuit) return this.stopper.abort()
      if (this.browser.clipboard !== null) this.screen?.copy(this.browser.clipboard)
      this.browser.clipboard = null
      if (this.workOneTurn()) this.wake()
      this.draw()
    })
  }

  /** Schedules the pending work, and a redraw after it. */
  private wake(): void {
    if (this.isWorking) return
    this.isWorking = true
    setImmediate(() =>
      this.guarded(() => {
        this.isWorking = false
        if (this.workOneTurn()) this.wake()
        this.nextDrawing ??= setTimeout(() => this.guarded(() => this.draw()), REDRAW_MS)
      }),
    )
  }

  /** Returns whether work is left. */
  private workOneTurn(): boolean {
    const end = performance.now() + TURN_MS
    while (this.browser.work()) if (performance.now() >= end) return true
    return false
  }

  private draw(): void {
    clearTimeout(this.nextDrawing)
    this.nextDrawing = undefined
    const { input, screen, outcome } = this
    const part = input.progress()
    const loading = part === null ? 'live' : `loading ${Math.floor(part * 100)}%`
    const state = outcome === null ? loading : outcome.trouble !== null ? 'ended early' : input.isLive ? 'ended' : ''
    screen?.show(this.drawing.draw(...screen.size, { state, name: basename(input.name) }))
  }

  private guarded(act: () => void): void {
    try {
      if (!this.stopper.signal.aborted) act()
    } catch (error) {
      this.fail(error)
    }
  }
}
