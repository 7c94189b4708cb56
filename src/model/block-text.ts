/** Writes a block's name with its states, as in `minecraft:oak_log[pillar_axis=y]`. */
export function blockText(name: string, states: readonly (readonly [string, unknown])[]): string {
  return states.length === 0 ? name : `${name}[${states.map((state) => state.join('='))}]`
}
