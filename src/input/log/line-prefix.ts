// A console prints chat too, and a player can type anything. Only the text before the JSON tells who wrote it.
import { stripVTControlCharacters } from 'node:util'

const CHAT = /(?:^|[\s\]:"])<[\p{L}§[][^<>]{1,63}>\s|\[chat\]|\bissued (?:server )?command\b/iu
const LEVEL = 'trace|debug|info|notice|warn|warning|error'
const DATE = 'jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun|am|pm'
const DIRECTION = 'c2s|s2c|c|s|client|server|recv|receive|received|send|sent|(?:in|out|client|server)(?:bound)?'
/** What a logger changes from line to line: a tag with the time, level or thread, and words for a date or direction. */
const VARYING = new RegExp(
  `\\[[^[\\]]*(?:\\d:\\d\\d|thread|#\\d|\\b(?:${LEVEL})\\b)[^[\\]]*\\]|\\b(?:${LEVEL}|${DATE}|${DIRECTION})\\b|\\d[\\dT]*Z?`,
  'gi',
)
/** Keeps the patterns above quick on a long line. */
const LONGEST_PREFIX = 500

export function isChat(prefix: string): boolean {
  return CHAT.test(stripVTControlCharacters(prefix.slice(0, LONGEST_PREFIX)))
}

/** Learns what the logger puts before a packet from the first packet line, which comes before any player can chat. */
export class LoggerPrefix {
  private expected: string | null = null

  /** Whether the logger wrote this prefix. It may hold the name of the line's own connection. */
  matches(prefix: string, connection: unknown): boolean {
    if (prefix === '') return (this.expected ??= '') === ''
    let text = stripVTControlCharacters(prefix.slice(0, LONGEST_PREFIX))
    if (typeof connection === 'string' && connection !== '') text = text.replace(connection, ' _ ')
    const words = text.replace(VARYING, ' ').match(/[\p{L}_]+/gu) ?? []
    const hasHeading = /[\p{L}\d]/u.test(text)
    const signature = hasHeading ? `[${words}]` : ''
    // A heading that has no other words cannot name a player.
    return (this.expected ??= signature) === signature || (hasHeading && words.length === 0)
  }
}
