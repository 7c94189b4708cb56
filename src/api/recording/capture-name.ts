import { Trouble } from '../../support/trouble.ts'

export const HOW_TO_SHARE = 'for a copy to share, run: bedshark FILE -w shared.pcapng --anonymize'

/** Throws Trouble for a name that promises another format. */
export function checkPcapngName(command: 'record' | 'replay', path: string): void {
  if (/\.(gz|(nd)?json)$/i.test(path))
    throw new Trouble(`${command} writes pcapng, so name the file .pcapng; not "${path}"`)
}
