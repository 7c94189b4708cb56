// The build makes this a bundle of its own, so that no other command pays for loading it.
import terminalKit from 'terminal-kit'

export const { createTerminal } = terminalKit
