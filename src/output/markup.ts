// Text from a capture as XML and Markdown can hold it, so that it stays text.
import { escapeControls } from './escape.ts'

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  // XML has no way to hold these two.
  '\ufffe': '\\ufffe',
  '\uffff': '\\uffff',
}

export function xml(text: string): string {
  return escapeControls(text).replace(/[&<>"\ufffe\uffff]/g, (character) => ENTITIES[character])
}

/** A JUnit test case. `result` is its failure or error element, or null if it passed. */
export function testCase(className: string, name: string, result: string | null): string {
  const start = `    <testcase classname="${className}" name="${xml(name)}"`
  return result === null ? `${start}/>` : `${start}>\n      ${result}\n    </testcase>`
}

/** Inside code, GitHub makes no links, mentions or markup. */
export function code(text: string): string {
  return `\`${inert(text) || ' '}\``
}

export function fenced(language: string, lines: readonly string[]): string {
  return ['```' + language, ...lines.map(inert), '```'].join('\n')
}

/** A backtick could end the code, and some renderers look for HTML even inside it. */
function inert(text: string): string {
  return escapeControls(text)
    .replaceAll('`', '\\u0060')
    .replace(/<(?=[\w/!?])/g, '\\u003c')
}
