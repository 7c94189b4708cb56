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

/** Those in which a player types, or that carry a server's own text, links or messages between scripts. */
export const WITH_TYPED_TEXT: Readonly<Record<string, number>> = {
  disconnect: 5,
  text: 9,
  command_request: 77,
  command_output: 79,
  transfer: 85,
  set_title: 88,
  automation_client_connect: 95,
  modal_form_request: 100,
  modal_form_response: 101,
  server_settings_response: 103,
  script_custom_event: 117,
  settings_command: 140,
  code_builder: 150,
  npc_dialogue: 169,
  script_message: 177,
  toast_request: 186,
}

export function idsOf(...tables: readonly Readonly<Record<string, number>>[]): ReadonlySet<number> {
  return new Set(tables.flatMap((table) => Object.values(table)))
}
