import { Trouble } from '../support/trouble.ts'

/** tshark's flags that bedshark does not have, and what to use instead. */
const INSTEAD: Readonly<Record<string, string>> = {
  f: 'give the capture filter to tcpdump, or use -Y for a display filter',
  i: 'pipe a live capture in: tcpdump -U -w - udp | bedshark -',
  o: 'there are no preferences; a key log goes to --keys FILE',
  q: 'use "bedshark stats CAPTURE" or "bedshark check CAPTURE"',
  z: 'use "bedshark stats CAPTURE", or "bedshark check CAPTURE" for -z expert',
  O: 'use -V with --layer',
  G: 'use "bedshark fields"',
}

/** Short switches, then perhaps one letter that takes a value, and then that value. */
const SHORT_FLAGS = /^-([Vxlng]*)([ABCrYTteEcdfioqwzOG])(.*)$/s

/** Splits `-Tjson` and `-nr` as getopt would, and explains the flags of tshark's that are missing here. */
export function acceptTsharkHabits(args: readonly string[]): string[] {
  return args.flatMap((arg) => {
    if (arg === '-o' && args[0] === 'extract') return [arg]
    const match = SHORT_FLAGS.exec(arg)
    if (match === null) return [arg]
    const [, switches, letter, value] = match
    if (letter in INSTEAD && !(args[0] === 'record' && 'wq'.includes(letter)))
      throw new Trouble(`-${letter} is tshark's flag: ${INSTEAD[letter]}`)
    return [...[...switches, letter].map((flag) => `-${flag}`), ...(value === '' ? [] : [value.replace(/^=/, '')])]
  })
}
