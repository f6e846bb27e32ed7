/** `replicore/testing`: a whole game in one process, on virtual time. */
export type { LinkOptions } from './pipe.js';
export { type JoinOptions, type Packet, TestNet, type TestNetOptions } from './test-net.js';
