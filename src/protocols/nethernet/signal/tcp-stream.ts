import type { BufferAccount } from '../../flows/buffer-account.ts'
import { ReorderQueue } from '../reorder-queue.ts'

interface Segment {
  readonly position: number
  readonly bytes: Buffer
  readonly frame: number
}

/** Puts one direction of a TCP connection in order, and drops retransmitted bytes. */
export class TcpStream {
  /** The sequence number that comes next. It goes on counting after 2^32. */
  private next: number
  private readonly early = new ReorderQueue<Segment>()

  constructor(
    readonly start: number,
    private readonly account: BufferAccount,
    private readonly onBytes: (bytes: Buffer, frame: number) => void,
  ) {
    this.next = start
  }

  /** Later bytes wait for some that have not been seen. */
  get hasHole(): boolean {
    return this.early.lowest !== Infinity
  }

  /** How far this sequence number lies after the bytes that have been handed on. */
  distanceTo(sequence: number): number {
    return (sequence - this.next) | 0
  }

  add(sequence: number, bytes: Buffer, frame: number): void {
    const position = this.next + this.distanceTo(sequence)
    if (position > this.next) return this.hold(position, bytes, frame)
    this.handOn({ position, bytes, frame })
    for (let segment; (segment = this.early.takeUpTo(this.next));) {
      this.account.release(segment.bytes)
      this.handOn(segment)
    }
  }

  discard(): void {
    for (let segment; (segment = this.early.takeUpTo(Infinity));) this.account.release(segment.bytes)
  }

  private hold(position: number, bytes: Buffer, frame: number): void {
    const held = this.early.get(position)
    if (bytes.length <= (held?.bytes.length ?? 0)) return
    if (held !== undefined) this.account.release(held.bytes)
    this.early.add(position, { position, bytes: this.account.copy(bytes), frame })
  }

  private handOn({ position, bytes, frame }: Segment): void {
    const fresh = bytes.subarray(this.next - position)
    this.next += fresh.length
    if (fresh.length > 0) this.onBytes(fresh, frame)
  }
}
