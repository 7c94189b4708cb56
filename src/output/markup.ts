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

/** Inside code, GitHub makes no links, mentions or markup. */
export function code(text: string): string {
  return `\`${inert(text, /`/g) || ' '}\``
}

/** One backtick alone cannot end a fence, and bedshark's own messages have many. */
export function fenced(language: string, lines: readonly string[]): string {
  return ['```' + language, ...lines.map((line) => inert(line, /`(?=`)|(?<=`)`/g)), '```'].join('\n')
}

/** `backticks` finds those that could end the code. Also, some renderers look for HTML even inside it. */
function inert(text: string, backticks: RegExp): string {
  return escapeControls(text)
    .replace(backticks, '\\u0060')
    .replace(/<(?=[\w/!?])/g, '\\u003c')
}
