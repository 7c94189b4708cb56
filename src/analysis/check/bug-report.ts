// `check -T markdown`: a bug report that can be pasted where nobody has the capture.
import { basename } from 'node:path'
import { code, fenced } from '../../output/markup.ts'
import { several } from '../../output/text/words.ts'
import { cut } from '../../support/text.ts'
import { framesOf, placeOf, suspectLines, verdictOf } from './report-phrases.ts'
import { newGroupsOf, type CheckedConnection, type CheckResult, type ProblemGroup } from './result.ts'

/** A Discord message holds 2,000 characters. This leaves room for the line that says what was left out. */
const LONGEST_REPORT = 1900
const LONGEST_MESSAGE = 240
const LONGEST_NAME = 60
const MOST_VERSIONS = 3

export function markdownReport(result: CheckResult, ownVersion: string): string {
  const { name, unseen, endings, connections } = result
  const versions = [...new Set(connections.map(versionText))].slice(0, MOST_VERSIONS).join('; ')
  const source = `${code(cut(basename(name), LONGEST_NAME))}, read by bedshark ${ownVersion}`
  const blocks = [
    `### bedshark check: ${verdictOf(result)}`,
    `${versions && `**Game:** ${versions}. `}**Capture:** ${source}, with ${several(connections.length, 'connection')}.`,
    ...(unseen === null ? [] : [message(unseen.replace(`${name}: `, ''))]),
    ...endingBlocks(result),
  ]
  const problems = newGroupsOf(result).filter((group) => group.message !== endings[0]?.message)
  const fitting = problems.map(groupBlock)
  while (fitting.length > 1 && [...blocks, ...fitting].join('\n\n').length > LONGEST_REPORT) fitting.pop()
  const rest = problems.length - fitting.length
  if (rest > 0) fitting.push(`${several(rest, 'more sort', 'more sorts')} of problem did not fit.`)
  return `${[...blocks, ...fitting].join('\n\n')}\n`
}

function versionText({ version, protocol, transport }: CheckedConnection): string {
  const number = protocol === null ? 'an unknown protocol' : `protocol ${protocol}`
  const carrier = transport === 'raknet' ? ' over RakNet' : transport === 'nethernet' ? ' over NetherNet' : ''
  return `${version === null ? '' : `${code(cut(version, LONGEST_NAME))}, `}${number}${carrier}`
}

function endingBlocks({ endings, connections, groups }: CheckResult): string[] {
  const [first] = endings
  if (first === undefined) {
    const goodbye = connections.find((connection) => connection.goodbye !== null)
    if (goodbye) return [`**How connection ${goodbye.number} ended:**\n${message(String(goodbye.goodbye))}`]
    return groups.some(({ code }) => /_join$/.test(code)) ? [] : ['**How it ended:** no bad ending was seen.']
  }
  const others = endings.length > 1 ? `, the first of ${endings.length} that ended badly` : ''
  const heading = `**How connection ${first.connection} ended**${others}: ${code(first.code)}`
  const suspects = suspectLines(first.suspects).map((line) => cut(line, LONGEST_MESSAGE / 2))
  return [
    `${heading}\n${message(first.message)}`,
    ...(suspects.length === 0 ? [] : [`**Suspects**, the likeliest first:\n${fenced('text', suspects)}`]),
  ]
}

function groupBlock(group: ProblemGroup): string {
  const place = placeOf(group) && ` in ${code(cut(placeOf(group), LONGEST_NAME))}`
  return `**${group.severity}** ${code(group.code)}${place}, ${framesOf(group)}\n${message(group.message)}`
}

function message(text: string): string {
  return fenced('text', [cut(text, LONGEST_MESSAGE)])
}
