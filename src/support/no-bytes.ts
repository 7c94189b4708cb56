/** Making an empty Buffer costs as much as reading a frame. */
export const NO_BYTES: Buffer = Buffer.alloc(0)
