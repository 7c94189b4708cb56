// Reads what the product says about itself: its help, and the comments on its public types.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import ts from 'typescript'
import { bedshark, ROOT } from '../helpers/cli.ts'

export interface HelpEntry {
  /** The heading above it, such as `Commands` or `Decoding`. */
  section: string
  /** Such as `-Y, --filter` or `bedshark view [capture]`. */
  name: string
  description: string
}

const helps = new Map<string, HelpEntry[]>()

/** The entries of `bedshark help COMMAND`. */
export function helpOf(command: string): HelpEntry[] {
  if (!helps.has(command)) helps.set(command, parseHelp(bedshark(['help', command]).stdout))
  return helps.get(command)!
}

function parseHelp(help: string): HelpEntry[] {
  return [...help.matchAll(/^(\w.*):\n((?: .*\n)+)/gm)].flatMap(([, section, body]) =>
    // A line that is indented further than any flag continues the description above it.
    [...body.replace(/\n {8,}/g, ' ').matchAll(/^ +(\S.*?) {2,}(.*?)(?: {2,}\[.*)?$/gm)].map(
      ([, name, description]) => ({ section, name, description }),
    ),
  )
}

export interface Member {
  name: string
  type: string
  comment: string
}

const TYPES = join(ROOT, 'dist/types')

/** The members that a public interface declares itself, without those that it inherits. */
export function membersOf(name: string): Member[] {
  const text = readdirSync(TYPES, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.d.ts'))
    .map((path) => readFileSync(join(TYPES, path), 'utf8'))
    .find((text) => text.includes(`interface ${name} `))
  if (text === undefined) throw new Error(`the library's types have no interface ${name}`)
  const { statements } = ts.createSourceFile('types.d.ts', text, ts.ScriptTarget.Latest, true)
  const { members } = statements.filter(ts.isInterfaceDeclaration).find((found) => found.name.text === name)!
  return members.filter(ts.isPropertySignature).map((member) => ({
    name: member.name.getText(),
    type: ts.isFunctionTypeNode(withoutUndefined(member.type!))
      ? 'function'
      : member.type!.getText().replace(/readonly | \| undefined/g, ''),
    comment: ts
      .getJSDocCommentsAndTags(member)
      .map(({ comment }) => ts.getTextOfJSDocComment(comment))
      .join(' ')
      .replace(/\s+/g, ' '),
  }))
}

/** The first type of a union such as `(() => void) | undefined`, without its parentheses. */
function withoutUndefined(type: ts.TypeNode): ts.TypeNode {
  if (ts.isUnionTypeNode(type)) return withoutUndefined(type.types[0])
  return ts.isParenthesizedTypeNode(type) ? type.type : type
}
