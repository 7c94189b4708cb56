import { Trouble } from '../../support/trouble.ts'

const WORD_AT_END = /[a-z_][\w.]*$/i

export interface PromptOptions {
  readonly label: string
  readonly text?: string
  /** Throws Trouble to keep the prompt open. */
  accept(text: string): void
  /** The names that start with a word. */
  complete?(word: string): readonly string[]
}

/** A line that is being typed. */
export class Prompt {
  before: string
  after = ''
  /** Why the last Enter was refused. The next key clears it. */
  trouble: Trouble | null = null
  /** The completions that repeated Tabs cycle through. */
  private cycle: readonly string[] | null = null

  constructor(readonly options: PromptOptions) {
    this.before = options.text ?? ''
  }

  get completions(): readonly string[] {
    return this.cycle ?? (this.word === '' ? [] : (this.options.complete?.(this.word) ?? []))
  }

  /** Returns whether the prompt stays open. */
  press(key: string): boolean {
    this.trouble = null
    if (key !== 'TAB') this.cycle = null
    if (key === 'ESCAPE' || key === 'CTRL_C') return false
    if (key === 'ENTER') return !this.accept()
    if (key === 'TAB') this.complete()
    else this.edit(key)
    return true
  }

  private get word(): string {
    return WORD_AT_END.exec(this.before)?.[0] ?? ''
  }

  private accept(): boolean {
    try {
      this.options.accept(this.before + this.after)
      return true
    } catch (error) {
      if (!(error instanceof Trouble)) throw error
      this.trouble = error
      return false
    }
  }

  /** Inserts the common prefix of the completions. If that adds nothing, cycles through them. */
  private complete(): void {
    const { word, completions } = this
    if (completions.length === 0) return
    let shared = completions[0]
    for (const name of completions) while (!name.startsWith(shared)) shared = shared.slice(0, -1)
    if (shared.length <= word.length) this.cycle = completions
    const name = this.cycle === null ? shared : completions[(completions.indexOf(word) + 1) % completions.length]
    this.before = this.before.slice(0, this.before.length - word.length) + name
  }

  private edit(key: string): void {
    const { before, after } = this
    const [butLast, last] = [before.replace(/.$/u, ''), /.$/u.exec(before)?.[0] ?? '']
    const [first, butFirst] = [/^./u.exec(after)?.[0] ?? '', after.replace(/^./u, '')]
    const edits: Record<string, readonly [string, string]> = {
      BACKSPACE: [butLast, after],
      DELETE: [before, butFirst],
      LEFT: [butLast, last + after],
      RIGHT: [before + first, butFirst],
      HOME: ['', before + after],
      CTRL_A: ['', before + after],
      END: [before + after, ''],
      CTRL_E: [before + after, ''],
      CTRL_U: ['', after],
      CTRL_K: [before, ''],
      CTRL_W: [before.replace(/\S*\s*$/, ''), after],
    }
    ;[this.before, this.after] = /^\P{Cc}$/u.test(key) ? [before + key, after] : (edits[key] ?? [before, after])
  }
}
