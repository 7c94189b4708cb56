/** The one bound on CPU time, which docs/work-limits.md states: what any run may take, and what each megabyte adds. */
export const BOUND = { seconds: 30, secondsPerMegabyte: 200 }

/** Twice what the fullest table of connections takes. */
export const HELD_MEGABYTES = 200
