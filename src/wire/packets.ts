/** The kinds of packet, and all of them but frames and calls. The first byte is odd for a frame. */
import { Manifest } from '../assets/manifest.js';
import type { ProtocolDef } from '../assets/protocol.js';
import { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import { malformed, messageOf, ReplicationError, SESSION_CODES, type SessionCode } from '../errors.js';
import { NO_WORLD, type Raw } from '../schema/values/type.js';

/** Goes up whenever the same definitions would be sent differently. */
export const WIRE_VERSION = 2;

export const HELLO = 2;
export const PING = 4;
export const PONG = 6;
export const CLOSE = 8;
export const CALL = 10;
export const MISMATCH = 12;
export const INPUT = 14;
/** The datagram lane: see link/pieces.ts. `RESENT` and `SEEK` go by the stream. */
export const PROBE = 16;
export const PIECES = 18;
export const RESENT = 20;
export const ACK = 22;
export const SEEK = 24;
/** Unreliable calls, outside the order. */
export const LOOSE = 26;
export const WELCOME = 28;
export const RECEIPT = 30;
export const PAUSE = 32;

/** The bits of a frame's first byte: that it is one, and which of its parts it has. Motion is always there. */
export const FRAME = 1;
export const OPENING = 2;
export const LOADS = 4;
export const DROPS = 8;
export const EVENTS = 16;
export const SNAPSHOTS = 32;
export const GUARDS = 64;
export const CALLS = 128;
/** An opening has no events, so this stands for parts of a catch-up. They go in the order of frames, and are no tick. */
export const PARTS = FRAME | OPENING | EVENTS;

/** Whether a packet says nothing but that time passes, or only carries frames. */
export function isIdle(packet: Uint8Array): boolean {
  const kind = packet[0];
  if (kind & FRAME) return kind === FRAME && packet.length === 1;
  return kind === PING || kind === PONG || kind === RECEIPT || (kind >= INPUT && kind <= SEEK);
}

export function mayBeDatagram(kind: number): boolean {
  return kind === INPUT || kind === PROBE || kind === PIECES || kind === ACK || kind === LOOSE;
}

export function packet(kind: number, write: (out: BitSink) => void): Uint8Array {
  const out = new BitSink();
  out.put(kind, 8);
  write(out);
  return out.toBytes();
}

export interface Resume {
  readonly token: string;
  /** The last tick that the client applied; 0 for a new client. */
  readonly tick: number;
  /** How many reliable calls it has sent. A server that took over from a dead one goes on from there. */
  readonly calls: number;
}

export interface Hello {
  readonly token: string | undefined;
  readonly join: Raw;
  readonly resume?: Resume;
}

export function helloPacket(protocol: ProtocolDef, { token, join, resume }: Hello): Uint8Array {
  return packet(HELLO, (out) => {
    out.put(WIRE_VERSION, 8);
    out.putLong(protocol.manifest.hash, 53);
    if (out.flag(token !== undefined)) out.putText(token!);
    protocol.join.write(out, join, { ...NO_WORLD, catalogs: protocol.catalogs });
    if (!out.flag(resume !== undefined)) return;
    out.putText(resume!.token);
    out.putWide(resume!.tick);
    out.putWide(resume!.calls);
  });
}

/** @returns Undefined if the client was built from other definitions. */
export function readHello(input: BitSource, protocol: ProtocolDef): Hello | undefined {
  const version = input.get(8);
  if (version !== WIRE_VERSION) {
    const cause = `The client speaks wire version ${version} and the server ${WIRE_VERSION}`;
    throw new ReplicationError('JIP_ERROR', `${cause}. Use the same release of Replicore on both.`);
  }
  if (input.getLong(53) !== protocol.manifest.hash) return undefined;
  const token = input.flag() ? input.getText() : undefined;
  const join = protocol.join.read(input, { ...NO_WORLD, catalogs: protocol.catalogs });
  const resume = input.flag() ? { token: input.getText(), tick: input.getWide(), calls: input.getWide() } : undefined;
  input.finish();
  return { token, join, resume };
}

export interface Welcome {
  readonly roomId: string;
  /** Set if the session can be resumed. `calls` counts the reliable ones that the server has from the client. */
  readonly resume: { readonly token: string; readonly calls: number; readonly reconnectMs: number } | undefined;
}

export function welcomePacket({ roomId, resume }: Welcome): Uint8Array {
  return packet(WELCOME, (out) => {
    out.putText(roomId);
    if (!out.flag(resume !== undefined)) return;
    out.putText(resume!.token);
    out.putWide(resume!.calls);
    out.putFloat64(resume!.reconnectMs);
  });
}

export function readWelcome(input: BitSource): Welcome {
  const roomId = input.getText();
  if (!input.flag()) return { roomId, resume: undefined };
  const resume = { token: input.getText(), calls: input.getWide(), reconnectMs: input.getFloat64() };
  if (!(resume.reconnectMs > 0)) throw malformed('it gives no time to resume in');
  return { roomId, resume };
}

export function mismatchPacket({ parts }: Manifest): Uint8Array {
  return packet(MISMATCH, (out) => {
    out.putSmall(parts.size);
    for (const [name, hash] of parts) {
      out.putText(name);
      out.putLong(hash, 53);
    }
  });
}

export function readMismatch(input: BitSource, own: Manifest): ReplicationError {
  const parts = Array.from({ length: input.getCount() }, () => [input.getText(), input.getLong(53)] as const);
  input.finish();
  const cause = `This client was built from other definitions than the server: ${own.differences(new Manifest(new Map(parts)))}`;
  return new ReplicationError('JIP_ERROR', `${cause}. Build both from the same code, or reload the page.`);
}

/** The most characters of a reason that travel. */
const REASON_LENGTH = 1000;

export function closePacket({ code, message }: ReplicationError): Uint8Array {
  return packet(CLOSE, (out) => {
    out.put(SESSION_CODES.indexOf(code as SessionCode), 8);
    out.putText(message.slice(0, REASON_LENGTH));
  });
}

export function readClose(input: BitSource): ReplicationError {
  const code = SESSION_CODES[input.get(8)] as SessionCode | undefined;
  if (!code) throw malformed('it closes with an unknown code');
  const reason = input.getText().slice(0, REASON_LENGTH);
  input.finish();
  return new ReplicationError(code, reason);
}

export function isSessionError(error: unknown): error is ReplicationError {
  return error instanceof ReplicationError && (SESSION_CODES as readonly string[]).includes(error.code);
}

/** Any fault in reading a packet, as the error that ends the session. */
export function asSessionError(error: unknown): ReplicationError {
  if (isSessionError(error)) return error;
  return new ReplicationError('SYSTEM_FAILURE', `A packet could not be applied: ${messageOf(error)}`, { cause: error });
}
