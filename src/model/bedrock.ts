// The numbers by which Bedrock's traffic is known.

/** Where a RakNet server listens by default, for IPv4 and for IPv6. */
export const SERVER_PORTS: readonly number[] = [19132, 19133]
/** NetherNet's LAN discovery. */
export const DISCOVERY_PORT = 7551
/** Other games speak RakNet 6 or older. The later versions are Mojang's. */
export const FIRST_RAKNET_VERSION = 7
/** This many bytes of a datagram never hold a credential: a frame set's header and its first frame's flags and length. */
export const CLEAR_BYTES = 7
/** The first byte of a RakNet message that is a batch. */
export const BATCH_ID = 0xfe
