// What each key does. Keys have terminal-kit's names, and a character stands for itself.
import { safeJson } from '../../output/escape.ts'
import { jsonRecord } from '../../records/json-record.ts'
import { Trouble } from '../../support/trouble.ts'
import type { Browser, Pane } from './browser.ts'
import type { Details } from './details.ts'
import { filterOnField, hideType } from './narrowing.ts'
import { Prompt, type PromptOptions } from './prompt.ts'

interface Binding {
  readonly keys: readonly string[]
  /** The keys and their job, as the help shows them. */
  readonly help?: readonly [keys: string, job: string]
  act(browser: Browser, writing: WritePrompt): void
}

export type WritePrompt = (browser: Browser) => PromptOptions

const PANES: readonly Pane[] = ['list', 'tree', 'bytes']
const SCROLLS: Readonly<Record<string, number>> = { DOWN: 1, j: 1, UP: -1, k: -1, PAGE_DOWN: 10, ' ': 10, PAGE_UP: -10 }

const BINDINGS: readonly Binding[] = [
  { keys: ['DOWN', 'j'], help: ['↓ ↑  j k', 'Move, as does the mouse wheel'], act: (browser) => browser.move(1) },
  { keys: ['UP', 'k'], act: (browser) => browser.move(-1) },
  {
    keys: ['PAGE_DOWN', ' ', 'CTRL_F'],
    help: ['PgDn PgUp', 'A page. Also Space, Ctrl-F, Ctrl-B; half by Ctrl-D, Ctrl-U'],
    act: pages(1),
  },
  { keys: ['PAGE_UP', 'CTRL_B'], act: pages(-1) },
  { keys: ['CTRL_D'], act: pages(0.5) },
  { keys: ['CTRL_U'], act: pages(-0.5) },
  { keys: ['HOME', 'g'], help: ['Home End  g G', 'The first and the last'], act: (browser) => browser.move(-Infinity) },
  { keys: ['END', 'G'], act: (browser) => browser.move(Infinity) },
  { keys: [':'], help: [':', 'Go to a frame'], act: askForFrame },
  {
    keys: ['ENTER'],
    help: ['Enter  → ←  l h', 'Open or close a run, a record, a group or a long text'],
    act: open(true),
  },
  { keys: ['RIGHT', 'l'], act: open(false) },
  { keys: ['LEFT', 'h'], act: goOut },
  { keys: ['z'], help: ['z', 'Open all runs, or fold them again'], act: (browser) => browser.toggleFolding() },
  { keys: ['TAB'], help: ['Tab', 'The next pane'], act: nextPane(1) },
  { keys: ['SHIFT_TAB'], act: nextPane(-1) },
  { keys: ['f'], help: ['f', 'A display filter. Tab completes names'], act: askForFilter },
  { keys: ['x'], help: ['x', 'Hide the records of this type'], act: onRecord(hideType) },
  { keys: ['='], help: ['=', 'Only the records with this value in the selected field'], act: onRecord(filterOnField) },
  { keys: ['/'], help: ['/  n N', 'Search the list; the next and the previous match'], act: askForSearch },
  { keys: ['n'], act: (browser) => browser.search(1) },
  { keys: ['N'], act: (browser) => browser.search(-1) },
  { keys: ['p'], help: ['p P', 'The next and the previous warning or error'], act: toProblem('nextProblem', 1) },
  { keys: ['P'], act: toProblem('nextProblem', -1) },
  {
    keys: [']'],
    help: ['] [', 'The next and the previous kind of warning or error'],
    act: toProblem('nextKindOfProblem', 1),
  },
  { keys: ['['], act: toProblem('nextKindOfProblem', -1) },
  {
    keys: ['o'],
    help: ['o', 'The frame that the problem points at'],
    act: onRecord((browser, { index }) =>
      browser.jump(browser.records.pointedAt(index), 'no problem of this record names another frame'),
    ),
  },
  {
    keys: ['u'],
    help: ['u d', 'Up to what carried the record, and down to what it carries'],
    act: onRecord((browser, { index }) => browser.jump(browser.records.parentOf(index), 'no record carried this one')),
  },
  { keys: ['d'], act: onRecord(toChildren) },
  { keys: ['b', 'BACKSPACE'], help: ['b', 'Back from a jump'], act: (browser) => browser.jumpBack() },
  { keys: ['c'], help: ['c e', 'Only this connection, or this entity'], act: onRecord(follow(false)) },
  { keys: ['e'], act: onRecord(follow(true)) },
  { keys: ['L'], help: ['L', 'Show or hide the layers below the game'], act: (browser) => browser.toggleLower() },
  { keys: ['F'], help: ['F', 'Follow the end of live input, or stop'], act: (browser) => browser.toggleFollowing() },
  { keys: ['y'], help: ['y Y', 'Copy the record as hex, or as JSON'], act: copy('hex') },
  { keys: ['Y'], act: copy('JSON') },
  {
    keys: ['w'],
    help: ['w', 'Write the game packets that match the filter to a file'],
    act: (browser, writing) => ask(browser, writing(browser)),
  },
  { keys: ['ESCAPE'], help: ['Esc', 'Stop a search or a write, leave a pane, or clear the filter'], act: escape },
  { keys: ['?', 'F1'], act: (browser) => (browser.helpTop = 0) },
  { keys: ['q', 'CTRL_C'], help: ['q', 'Quit'], act: (browser) => (browser.hasQuit = true) },
]

export const HELP = BINDINGS.flatMap(({ help }) => (help === undefined ? [] : [help]))

export function press(browser: Browser, key: string, writing: WritePrompt): void {
  browser.message = ''
  if (browser.prompt !== null) {
    if (!browser.prompt.press(key)) browser.prompt = null
  } else if (browser.helpTop !== null) {
    browser.helpTop = key in SCROLLS ? browser.helpTop + SCROLLS[key] : null
  } else {
    try {
      BINDINGS.find(({ keys }) => keys.includes(key))?.act(browser, writing)
    } catch (error) {
      if (!(error instanceof Trouble)) throw error
      browser.message = error.message
    }
  }
}

function onRecord(act: (browser: Browser, details: Details) => void): Binding['act'] {
  return (browser) => browser.details !== null && act(browser, browser.details)
}

function pages(amount: number): Binding['act'] {
  return onRecord((browser, { treePane, bytesPane }) => {
    const { height } = { list: browser.listPane, tree: treePane, bytes: bytesPane }[browser.focus]
    browser.move(Math.sign(amount) * Math.ceil(Math.abs(amount) * height))
  })
}

function open(mayClose: boolean): Binding['act'] {
  return onRecord((browser, details) => {
    if (browser.focus === 'tree') details.setOpen(!(mayClose && details.line?.isOpen))
    else if (!browser.unfold()) browser.setFocus('tree')
  })
}

function goOut(browser: Browser): void {
  if (browser.focus !== 'tree' || !browser.details?.goOut()) browser.setFocus('list')
}

function nextPane(step: number): Binding['act'] {
  return (browser) => browser.setFocus(PANES[(PANES.indexOf(browser.focus) + step + PANES.length) % PANES.length])
}

function toProblem(find: 'nextProblem' | 'nextKindOfProblem', step: 1 | -1): Binding['act'] {
  return (browser) => {
    const { records, details, isLoading } = browser
    browser.jump(records[find](details?.index ?? 0, step), `no warning or error${isLoading ? ' so far' : ''}`)
  }
}

function copy(form: 'hex' | 'JSON'): Binding['act'] {
  return onRecord((browser, { record, bytes }) => {
    browser.clipboard = form === 'hex' ? bytes.toString('hex') : safeJson(jsonRecord(record))
    browser.message = `sent ${record.type.name} as ${form} to the terminal's clipboard`
  })
}

function toChildren(browser: Browser, { index }: Details): void {
  const children = browser.records.childrenOf(index)
  for (const child of children) browser.selection.include(child)
  browser.jump(children[0], 'this record carries no other')
}

function follow(isEntity: boolean): (browser: Browser, details: Details) => void {
  return (browser, details) => {
    const [connection, entity] = [details.record.side?.connection.number, details.entityId()]
    if (connection === undefined) browser.message = 'this record belongs to no connection'
    else if (!isEntity) browser.setFilter(`connection == ${connection}`)
    else if (entity === undefined) browser.message = 'this record names no entity'
    else browser.setFilter(`connection == ${connection} && entity == ${entity}`)
  }
}

function escape(browser: Browser): void {
  if (browser.task !== null) browser.start(null)
  else if (browser.focus !== 'list') browser.focus = 'list'
  else if (browser.filterText !== '') browser.setFilter('')
}

function ask(browser: Browser, options: PromptOptions): void {
  browser.prompt = new Prompt(options)
}

function askForFilter(browser: Browser): void {
  ask(browser, {
    label: 'filter',
    text: browser.filterText,
    accept: (text) => browser.setFilter(text),
    complete: (word) => browser.vocabulary.namesStartingWith(word).sort(),
  })
}

function askForFrame(browser: Browser): void {
  ask(browser, { label: 'frame', accept: (text) => browser.goToFrame(text) })
}

function askForSearch(browser: Browser): void {
  ask(browser, { label: 'search', accept: (text) => browser.search(1, text) })
}
