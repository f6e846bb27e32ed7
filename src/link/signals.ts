/**
 * How the two ends agree on a WebRTC data channel, over the stream. No session description travels: each end writes
 * the other's from three checked values, so a client has no way to name an address.
 *
 *   server: invite(port, addresses)   client: offer(keys)   server: answer(keys)
 */
import { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import { packet } from '../wire/packets.js';

/** Kinds of packet that the transports keep to themselves. */
export const [INVITE, OFFER, ANSWER] = [34, 36, 38];

/** Where a server takes datagrams. */
export interface Invitation {
  readonly port: number;
  readonly addresses: readonly string[];
}

export const MOST_ADDRESSES = 8;

const INVITATION = /^\d{1,5}( [\da-f.:]{2,45}){1,8}$/i;
/** ICE's user name and password, and the SHA-256 of the DTLS certificate. */
const KEYS = /^[a-z\d+/]{4,256} [a-z\d+/]{22,256} [\da-f]{2}(:[\da-f]{2}){31}$/i;
const KEY_LINES = ['a=ice-ufrag:', 'a=ice-pwd:', 'a=fingerprint:sha-256 '];

function wordsOf(bytes: Uint8Array, shape: RegExp): string[] {
  const input = new BitSource().load(bytes);
  input.get(8);
  const text = input.getText();
  input.finish();
  if (!shape.test(text)) throw malformed('it does not describe a data channel');
  return text.split(' ');
}

export function invitePacket({ port, addresses }: Invitation): Uint8Array {
  return packet(INVITE, (out) => out.putText([port, ...addresses].join(' ')));
}

export function readInvitation(bytes: Uint8Array): Invitation {
  const [port, ...addresses] = wordsOf(bytes, INVITATION);
  return { port: Number(port), addresses };
}

/** Takes the keys from this end's session description. */
export function keysPacket(kind: number, description: string): Uint8Array {
  const keys = KEY_LINES.map((start) => description.split(start)[1].split(/\s/)[0]);
  return packet(kind, (out) => out.putText(keys.join(' ')));
}

/** Writes the other end's session description: a server's if there is its invitation, and otherwise a client's. */
export function readDescription(bytes: Uint8Array, invitation?: Invitation): string {
  const keys = wordsOf(bytes, KEYS);
  return [
    'v=0',
    'o=- 0 0 IN IP4 0.0.0.0',
    's=-',
    't=0 0',
    'a=group:BUNDLE 0',
    'm=application 9 UDP/DTLS/SCTP webrtc-datachannel',
    'c=IN IP4 0.0.0.0',
    'a=mid:0',
    'a=sctp-port:5000',
    `a=setup:${invitation ? 'active' : 'actpass'}`,
    ...KEY_LINES.map((start, i) => start + keys[i]),
    ...(invitation?.addresses.map((ip, i) => `a=candidate:${i} 1 udp ${2e9 - i} ${ip} ${invitation.port} typ host`) ??
      []),
    '',
  ].join('\r\n');
}
