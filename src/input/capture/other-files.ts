/** How many bytes are needed to identify a file's type. */
export const TELLING_BYTES = 256

const SAVE_AS_PCAPNG = 'convert it with: editcap -F pcapng FILE capture.pcapng'
const MAY_BE_LOG = true

function compressed(program: string): string {
  return `this file is compressed with ${program}, and only gzip is read directly: use ${program} -dc FILE | bedshark -`
}

/** Files that people mistake for captures, matched by their first bytes as Latin-1. The first match wins. */
/* eslint-disable no-control-regex */
const OTHER_FILES: readonly (readonly [RegExp, string, mayBeLog?: boolean])[] = [
  [/^$/, 'the file is empty: check that the capture program ran, and that it was stopped before the file was copied'],
  [
    // A 72-byte buffer header, then the system event that describes the log.
    /^[^]{74}[\x01-\x04]\xc0[^]{2}\0\0/,
    'this is a Windows event trace (.etl): convert it with pktmon etl2pcap FILE, or with etl2pcapng if netsh wrote it',
  ],
  [
    /^\[[\d:]+\] \[(SERVER|CLIENT) BOUND\]/,
    "this is ProxyPass's packets.log, which lacks the packets' bytes: record with bedrocktool, or see docs/packet-logs.md",
  ],
  [
    /^\s*\[\s*\{\s*"(meta|hexIdString)"/,
    'this is a pakkit save, which bedshark does not read: see docs/packet-logs.md for the logs that it does',
  ],
  [
    /^\{[^\n]*"packet_id"/,
    "this is spyglass's events.jsonl, which holds only failures: give its JSON export, or traffic.bin",
    MAY_BE_LOG,
  ],
  [
    /^\{\s*"session":\s*\{\s*"spyglass"/,
    "this is spyglass's JSON export, but no line of it is a packet: if it was reformatted, use jq -c . FILE | bedshark -",
    MAY_BE_LOG,
  ],
  [/^PK(\x03\x04|\x05\x06)/, 'this is a zip archive: unpack it, and give the capture that is inside'],
  [/^(7z\xbc\xaf|Rar!)/, 'this is a 7z or RAR archive: unpack it, and give the capture that is inside'],
  [/^\x1f\x8b/, 'this file was compressed with gzip twice: unpack it once with gunzip'],
  [/^\x28\xb5\x2f\xfd/, compressed('zstd')],
  [/^\x04\x22\x4d\x18/, compressed('lz4')],
  [/^\xfd7zXZ\0/, compressed('xz')],
  [/^BZh[1-9]/, compressed('bzip2')],
  [/^(GMBU|RTSS)/, `this is a Microsoft Network Monitor capture: ${SAVE_AS_PCAPNG}`],
  [/^snoop\0/, `this is a snoop capture: ${SAVE_AS_PCAPNG}`],
  [
    /^(\xff\xfe|\xfe\xff)/,
    'this is UTF-16 text, not a pcap or pcapng file: PowerShell\'s ">" turns a capture into text, so let the capture program write the file itself',
    MAY_BE_LOG,
  ],
  [
    /^(tcpdump: |listening on |reading from file |[\d:. -]+ (\S+ +\S+ +)?(IP6?|ARP,) )/,
    "this is tcpdump's text output, which lacks the packets' bytes: capture again with tcpdump -w FILE",
  ],
  [
    /^\s*(\{\s*"|\[\s*[{\]])/,
    'this is JSON, not a pcap or pcapng file, and no line of it is a packet: give the capture that it was made from',
    MAY_BE_LOG,
  ],
  [
    /^[^\0-\x08\x0e-\x1a]+$/,
    'this is text, not a pcap or pcapng file, and no line of it is a packet: for hex or base64 use bedshark decode, and for keys use --keys',
    MAY_BE_LOG,
  ],
]

/** Describes a file that is not a capture in one line, with advice. The file may still turn out to be a packet log. */
export function describeOtherFile(start: Buffer): { description: string; mayBeLog: boolean } {
  const text = start.toString('latin1', 0, TELLING_BYTES)
  const known = OTHER_FILES.find(([pattern]) => pattern.test(text))
  const unknown = `this is not a pcap or pcapng file, or a gzip of one: it starts with ${start.toString('hex', 0, 4)}`
  return { description: known?.[1] ?? unknown, mayBeLog: known?.[2] ?? false }
}
