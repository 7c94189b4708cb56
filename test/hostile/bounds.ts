/** The one bound on CPU time, which docs/work-limits.md states: what any run may take, and what each megabyte adds. */
export const BOUND = { seconds: 30, secondsPerMegabyte: 200 }

/** What a run may still hold when its input ends. The fullest table of connections comes nearest. */
export const HELD_MEGABYTES = 200
