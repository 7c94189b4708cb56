// webpack's helpers have the one fast XXH64 that is neither native code nor asynchronous to load.
declare module 'loader-utils/lib/getHashDigest.js' {
  export default function getHashDigest(bytes: Buffer, hashType: 'xxhash64', digestType: 'hex'): string
}
