// The game packets that may hold a credential, for the layers and versions that cannot read them. No id has ever changed.

/** Those with a field that is declared secret. */
export const WITH_SECRET_FIELDS: Readonly<Record<string, number>> = {
  resource_packs_info: 6,
  purchase_receipt: 92,
  send_party_destination_cookie: 349,
  party_destination_cookie_response: 350,
}

export const WITH_TOKENS: Readonly<Record<string, number>> = {
  login: 1,
  server_to_client_handshake: 3,
  sub_client_login: 94,
}

/** Those in which a player types, or a server may repeat what was typed. */
export const WITH_TYPED_TEXT: Readonly<Record<string, number>> = {
  disconnect: 5,
  text: 9,
  command_request: 77,
  command_output: 79,
  set_title: 88,
  modal_form_request: 100,
  modal_form_response: 101,
  server_settings_response: 103,
  settings_command: 140,
  toast_request: 186,
}

export function idsOf(...tables: readonly Readonly<Record<string, number>>[]): ReadonlySet<number> {
  return new Set(tables.flatMap((table) => Object.values(table)))
}
