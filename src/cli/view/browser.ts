import { Grep } from '../../analysis/grep.ts'
import { compileFilter, type Filter } from '../../filter/filter.ts'
import type { Vocabulary } from '../../filter/vocabulary.ts'
import { Trouble } from '../../support/trouble.ts'
import { Details } from './details.ts'
import type { Prompt } from './prompt.ts'
import type { Records } from './records.ts'
import { clamp, Scroller } from './scroller.ts'
import { Selection } from './selection.ts'

export type Pane = 'list' | 'tree' | 'bytes'

/** A long task, such as a search, done in small steps. The last step returns a message for the user. */
export interface BackgroundTask {
  readonly label: string
  readonly steps: Generator<void, string>
}

/** The state of `view`. It knows nothing of the terminal: keys.ts changes it, and drawing.ts shows it. */
export class Browser {
  selection: Selection
  filterText = ''
  showsLower = false
  foldsRuns = true
  focus: Pane = 'list'
  readonly listPane = new Scroller()
  /** The first line of the help that is visible, or null if the help is closed. */
  helpTop: number | null = null
  prompt: Prompt | null = null
  /** The response to the last key. */
  message = ''
  task: BackgroundTask | null = null
  isLoading = true
  hasQuit = false
  /** Text that the user has copied, and that the terminal has not been given yet. */
  clipboard: string | null = null
  /** Set by the drawing. */
  treeColumns = 80
  /** The selection is the first listed record whose index is at least this. Infinity follows the end of the list. */
  private wanted = 0
  private readonly visited: number[] = []
  private grep: Grep | null = null
  private shownDetails: Details | null = null

  constructor(
    readonly records: Records,
    readonly vocabulary: Vocabulary,
  ) {
    this.selection = new Selection(records, null, false, this.foldsRuns)
  }

  /** The selected row, or -1 in an empty list. */
  get cursor(): number {
    return Math.min(this.selection.rowFrom(this.wanted), this.selection.rows.length - 1)
  }

  get isFollowing(): boolean {
    return this.wanted === Infinity
  }

  get details(): Details | null {
    const index = this.selection.rows[this.cursor]
    if (index === undefined) return null
    if (this.shownDetails?.index !== index) {
      this.shownDetails = new Details(index, this.records.archive.get(index), this.treeColumns)
    }
    return this.shownDetails
  }

  /** Does one small step of what is pending. Returns false if no work is pending. */
  work(): boolean {
    const { selection, task } = this
    if (!selection.isComplete) selection.step()
    else if (!this.isLoading && selection.rows.length === 0 && !selection.showsLower) {
      // A capture with no game packet, or a filter such as `nack`, would leave the screen empty.
      this.selection = new Selection(this.records, selection.filter, true, this.foldsRuns)
    } else if (task !== null) this.advance(task)
    else return false
    return true
  }

  start(task: BackgroundTask | null): void {
    this.task?.steps.return('')
    this.task = task
  }

  /** Moves in the pane that has the focus, or in the given one. */
  move(lines: number, pane: Pane = this.focus): void {
    const { rows } = this.selection
    if (pane === 'tree') this.details?.select((this.details.cursor ?? -1) + lines)
    else if (pane === 'bytes') this.details?.scrollBytes(lines)
    else if (lines === Infinity) this.wanted = Infinity
    else this.wanted = rows[clamp(this.cursor + lines, 0, rows.length - 1)] ?? this.wanted
  }

  setFocus(pane: Pane): void {
    const { details } = this
    if (details === null) return
    this.focus = pane
    if (pane === 'list') return
    // Stop following the end, so that the record does not change while the user reads it.
    this.wanted = details.index
    details.select(details.cursor ?? 0)
  }

  toggleFollowing(): void {
    this.move(this.isFollowing ? 0 : Infinity, 'list')
    this.focus = 'list'
  }

  /** Throws Trouble for a bad filter. */
  setFilter(text: string): void {
    const filter = text.trim() === '' ? null : compileFilter(text, this.vocabulary)
    if (filter?.isStateful) throw new Trouble('a filter of view does not take frame.time_delta_displayed: use -t dd')
    this.filterText = text.trim()
    this.message = filter?.caveats.join('; ') ?? ''
    this.select(filter)
  }

  toggleLower(): void {
    this.showsLower = !this.selection.showsLower
    this.select(this.selection.filter)
  }

  toggleFolding(): void {
    this.foldsRuns = !this.foldsRuns
    this.select(this.selection.filter)
  }

  /** Opens the selected row if it is a folded run, and returns whether it was one. */
  unfold(): boolean {
    const index = this.selection.rows[this.cursor]
    if (this.focus !== 'list' || !this.selection.folded.has(index)) return false
    this.goTo(index)
    return true
  }

  /** Selects the frame's first record in the list, or else its last record. Throws Trouble if it has none. */
  goToFrame(text: string): void {
    const { records, selection } = this
    const digits = text.trim().replaceAll(',', '')
    if (!/^\d+$/.test(digits)) throw new Trouble("type a frame's number")
    const inFrame = records.archive.frames.indexesOf(Number(digits))
    if (inFrame.length === 0) {
      throw new Trouble(
        `frame ${digits} has no record; the last${this.isLoading ? ' so far' : ''} is ${records.lastFrame}`,
      )
    }
    this.jump(inFrame.find((index) => selection.listed[selection.placeOf(index)] === index) ?? inFrame.at(-1), '')
  }

  /** Selects a record, even if the list hides it. If there is no index, shows the message `otherwise`. */
  jump(index: number | undefined, otherwise: string): void {
    if (index === undefined) return void (this.message = otherwise)
    if (this.details !== null) this.visited.push(this.details.index)
    this.goTo(index)
  }

  jumpBack(): void {
    const index = this.visited.pop()
    if (index === undefined) this.message = 'there is no jump to go back from'
    else this.goTo(index)
  }

  /** With no `text`, repeats the last search. */
  search(step: 1 | -1, text: string = ''): void {
    if (text !== '') this.grep = new Grep(text)
    if (this.grep === null) this.message = 'press / to search first'
    else this.start({ label: 'searching', steps: this.searching(this.grep, step, text !== '') })
  }

  private *searching(grep: Grep, step: 1 | -1, isNew: boolean): Generator<void, string> {
    const { listed: rows } = this.selection
    const from = this.selection.placeOf(this.details?.index ?? 0) - (isNew ? 1 : 0)
    for (let distance = 1; distance <= rows.length; distance++, yield) {
      const row = from + step * distance
      const index = rows[(row + rows.length) % rows.length]
      if (!grep.matches(this.records.archive.get(index))) continue
      this.jump(index, '')
      this.details?.selectMatch(grep)
      return row < 0 || row >= rows.length ? 'the search went round the end of the list' : ''
    }
    return `no record in the list${this.isLoading ? ' so far' : ''} has that text`
  }

  private advance({ steps }: BackgroundTask): void {
    try {
      const step = steps.next()
      if (!step.done) return
      this.message = step.value
    } catch (error) {
      if (!(error instanceof Trouble)) throw error
      this.message = error.message
    }
    this.task = null
  }

  private goTo(index: number): void {
    this.selection.include(index)
    this.wanted = index
    this.focus = 'list'
  }

  private select(filter: Filter | null): void {
    if (!this.isFollowing && this.selection.isComplete) this.move(0, 'list')
    this.selection = new Selection(this.records, filter, this.showsLower, this.foldsRuns)
    this.focus = 'list'
  }
}
