export interface Signal {
  /** The whole signal, including the verb and the id. Valid only during the call. */
  readonly bytes: Buffer
  /** Null if the text does not start as a signal does. */
  readonly verb: string | null
  /** HTTP has none. */
  readonly connectionId: string | null
  readonly dataStart: number
  /** The capture cut the signal short, so missing parts do not make it malformed. */
  readonly isPartial: boolean
}

const LONGEST_ENVELOPE = 48
const ENVELOPE = /^([A-Z]{1,20}) (\d{1,20}) /

/** `VERB connection-id data`, as LAN discovery carries it. */
export function parseSignal(bytes: Buffer, isPartial: boolean): Signal {
  const [envelope = '', verb = null, connectionId = null] =
    ENVELOPE.exec(bytes.toString('latin1', 0, LONGEST_ENVELOPE)) ?? []
  return withWholeLines({ bytes, verb, connectionId, dataStart: envelope.length, isPartial })
}

/** HTTP carries a signal's data alone. */
export function bodySignal(verb: string, bytes: Buffer, isPartial: boolean): Signal {
  return withWholeLines({ bytes, verb, connectionId: null, dataStart: 0, isPartial })
}

/** Keeps only the whole lines of a signal that was cut, because half a ufrag or error code would mislead. */
function withWholeLines(signal: Signal): Signal {
  const { bytes, dataStart, isPartial } = signal
  return isPartial ? { ...signal, bytes: bytes.subarray(0, Math.max(dataStart, bytes.lastIndexOf('\n') + 1)) } : signal
}
