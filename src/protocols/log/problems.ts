import type { ProblemKind } from '../../model/problem.ts'

export const LOG_PROBLEMS = {
  damaged: {
    code: 'log.damaged',
    severity: 'warning',
    hidesPackets: true,
    meaning: 'A line or record that should hold a packet cannot be read, or is gone',
    cause: 'Two threads wrote into one line, or the file was cut or edited',
  },
  partial: {
    code: 'log.partial',
    severity: 'warning',
    hidesPackets: true,
    advice: 'the log holds only a part of its capture: "bedshark check" says why',
    meaning: 'The file does not hold all of its capture',
    cause: 'It was written with a filter or `-c`, or from a capture that is cut, or it has lost its own end',
  },
} as const satisfies Record<string, ProblemKind>
