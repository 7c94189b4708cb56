/** CPU time for each byte, as a multiple of what ordinary play takes in the same run. */
export const COST_BOUND = 25

/** Twice what the fullest table of connections takes. */
export const HELD_MEGABYTES = 200
