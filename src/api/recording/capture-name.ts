import { existsSync, realpathSync } from 'node:fs'
import { Trouble } from '../../support/trouble.ts'

export const HOW_TO_SHARE = 'for a copy to share, run: bedshark FILE -w shared.pcapng --anonymize'

/** Throws Trouble for a name that promises another format. */
export function checkPcapngName(command: 'record' | 'replay', path: string): void {
  if (/\.(gz|(nd)?json)$/i.test(path))
    throw new Trouble(`${command} writes pcapng, so name the file .pcapng; not "${path}"`)
}

/** Throws Trouble if the new capture would replace one of these files, which even --force must not do. */
export function refuseInput(path: string, inputs: readonly string[], what: string): void {
  const isSame = (input: string): boolean => existsSync(input) && realpathSync(input) === realpathSync(path)
  if (existsSync(path) && inputs.some(isSame)) throw new Trouble(`${path} is ${what}; give -w another name`)
}
