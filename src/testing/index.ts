/** `replicore/testing`: a whole game in one process, on virtual time, and bad links for real connections. */
export { LinkConditioner } from './conditioner.js';
export type { LinkConditions, LinkOptions } from './conditions.js';
export { type Datagram, type JoinOptions, type Packet, TestNet, type TestNetOptions } from './test-net.js';
