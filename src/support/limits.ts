const KiB = 1024
const MiB = 1024 * KiB

/** The limits that input can reach. Each is well above real traffic, and docs/limits.md says what reaching it does. */
export const LIMITS = {
  /** One record of a capture file. Wireshark's own limit is the same. */
  frameBytes: 256 * KiB,
  /** One pcapng block that is not a frame, such as its secrets. */
  blockBytes: 16 * MiB,
  /** Interfaces in one pcapng section. */
  interfaces: 65_536,
  /** IP datagrams that wait for more fragments. */
  unfinishedDatagrams: 4096,
  /** Their bytes. It is only a part of `heldBytes`, so that a flood of fragments leaves room for connections. */
  fragmentBytes: 16 * MiB,
  /** Capture time that an IP datagram may wait for its fragments. Linux waits as long. */
  fragmentSeconds: 30,
  /** One message put together from RakNet splits, SCTP chunks or NetherNet fragments. */
  messageBytes: 32 * MiB,
  /** One HTTP message of NetherNet's signalling. */
  signalBytes: 1 * MiB,
  /** One batch after decompression. */
  batchBytes: 32 * MiB,
  /** Game packets in one batch. */
  batchPackets: 65_536,
  /** How many times its own size a block of a bedrocktool file may expand to. DEFLATE cannot exceed 1,032 in any case. */
  s2Expansion: 50_000,
  /** The reserve of the work budget for game packets that batches are split into. */
  splitPackets: 1_000_000,
  /** What each byte of a batch, as sent, adds to that budget. */
  splitPacketsPerByte: 8,
  /** All that waits for missing pieces or earlier messages, in all connections together. */
  heldBytes: 96 * MiB,
  /** Batches that wait for a late key, or after a late start until it is clear how to read them. */
  lookaheadBytes: 32 * MiB,
  /** Capture time for which they wait. */
  keyWaitSeconds: 10,
  /** How far into a keystream the place of a batch is searched for. */
  searchDepth: 256 * MiB,
  /** Messages in one direction that wait for an earlier one. */
  waitingMessages: 32_768,
  /** Separate runs of the datagram or message numbers that one direction has shown. */
  numberRuns: 16_384,
  /** SCTP streams in one direction. NetherNet uses two. */
  sctpStreams: 64,
  /** Connections that are open at once, for each transport. */
  connections: 16_384,
  /** Address pairs that are remembered although they have not become a connection. */
  candidateFlows: 8192,
  /** UDP flows that get a number for `udp.stream`. */
  udpStreams: 65_536,
  /** Capture time after which a silent connection is forgotten. */
  idleSeconds: 3600,
  /** NetherNet connections that have closed, and are remembered for the datagrams that are still on their way. */
  closedConnections: 256,
  /** Depth of NBT and of other values inside values. gophertunnel accepts as much. */
  nesting: 512,
  /** Values in one record. */
  values: 2_000_000,
  /** Values for each byte of a game packet. Only a list whose items take no bytes can reach it. */
  valuesPerByte: 8,
  /** The reserve of the work budget for values that game packets are decoded to. */
  decodedValues: 32_000_000,
  /** What each byte of a batch, as sent, adds to that budget. A blank map compresses almost as far as DEFLATE can. */
  decodedValuesPerByte: 1032,
  /** Values that one run decodes to find hints for broken packets. */
  hintValues: 32_000_000,
  /** Values in one token of a Login or a handshake. */
  claims: 20_000,
  /** Sub-chunks, palette entries and NBT values in the chunks of one packet. An entry is shown as about eight values. */
  chunkValues: 200_000,
  /** States of all the custom blocks of one connection. */
  customBlockStates: 262_144,
  /** Properties of one custom block. */
  blockProperties: 64,
  /** Characters in the name and one state of a custom block, which are shown beside each use of its id. */
  blockStateText: 4096,
  /** Entities whose names one connection remembers. */
  entities: 32_768,
  /** Blobs for which one connection remembers what they were announced as. */
  announcedBlobs: 8192,
  /** Chunks in request mode that one connection remembers. */
  announcedColumns: 65_536,
  /** Packs whose pieces one connection is checking at once. */
  packDownloads: 256,
  /** Pieces of packs that wait for earlier ones to be hashed, in all connections together. */
  earlyPieceBytes: 32 * MiB,
  /** Forms whose questions one connection remembers. */
  openForms: 8,
  /** One such form. */
  formBytes: 256 * KiB,
  /** The index of the chunks and blobs that `blocks` holds. */
  worldBytes: 1024 * MiB,
  /** The pieces of unfinished resource packs that `extract` holds. */
  packBytes: 1024 * MiB,
  /** The different packs that `extract` follows. */
  extractedPacks: 8192,
  /** Maps that `extract` is painting at once. */
  unfinishedMaps: 1024,
  /** Problems on one record. */
  problems: 100,
  /** The reserve of the work budget for bytes that are hashed or decrypted in search of keys and keystream positions. */
  searchBytes: 1024 * MiB,
  /** What each byte of an encrypted batch adds to that budget. */
  searchBytesPerByte: 64,
  /** Connections that stats lists for good. Of those that end within a few datagrams, it lists `candidateFlows`. */
  listedConnections: 32_768,
  /** Addresses whose pings and pongs stats lists. */
  listedServers: 1024,
  /** Datagrams in one direction whose acknowledgement stats waits for. */
  unacknowledged: 512,
  /** Round-trip times in one direction that stats keeps for their median. */
  roundTrips: 256,
  /** Stretches of time in which stats counts traffic. They are widened as the capture goes on. */
  timeBuckets: 4096,
  /** Pauses of a known cause that stats lists, and as many of an unknown cause. */
  listedPauses: 65_536,
  /** Distinct values that `stats --by` ranks. */
  rankedValues: 262_144,
  /** Groups of problems in check. Further problems are grouped by their code alone. */
  problemGroups: 4096,
  /** Clients that record relays at once. */
  proxiedPlayers: 256,
  /** Clients of record that have not finished a handshake: RakNet addresses, TCP connections and WebRTC offers each. */
  pendingClients: 128,
  /** What a RakNet client that has not finished its handshake can make record hold. */
  pendingClientBytes: 256 * KiB,
  /** What record queues for a slow end before it slows the other end down. */
  proxyQueueBytes: 4 * MiB,
  /** What --pace holds back in one direction of a recorded connection before it stops pausing. */
  pacedBytes: 64 * MiB,
  /** The game packets of a recording that replay holds in memory. */
  replayBytes: 1024 * MiB,
  /** Silence after which record reports that the server has stopped answering. */
  proxyStallSeconds: 4,
  /** Silence after which record gives up an end. */
  proxySilenceSeconds: 30,
  /** Each has up to four sockets until the run ends. */
  followedServers: 128,
  signInRequestSeconds: 15,
  /** What record queues for its file, and for its list. */
  recordingQueueBytes: 64 * MiB,
  /** A file of keys, rules, a schema, or bytes to decode. */
  wholeFileBytes: 64 * MiB,
  /** Game packets, and the ids in them, on one side of a diff. */
  comparedPackets: 10_000_000,
  /** Characters in one line of a baseline. */
  baselineLine: 256 * MiB,
  /** Characters in a display filter. */
  filterCharacters: 16 * KiB,
  /** Brackets and negations inside each other in a display filter, and the steps of one name. */
  filterNesting: 100,
} as const
