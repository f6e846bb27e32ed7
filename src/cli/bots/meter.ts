/** Measures a client's packets as they pass. Its own `stats` smooth the round trip, which would hide the slow ones. */
import { now } from '../../browser/drive.js';
import type { Conditioner } from '../../link/transport.js';
import { PING, PONG } from '../../wire/packets.js';

export interface Readings {
  sent(bytes: number): void;
  received(bytes: number): void;
  roundTrip(ms: number): void;
}

/** @param inner The script's own, whose latency is then part of the round trip. */
export function meter(readings: Readings, inner: Conditioner | undefined): Conditioner {
  const pingedMs = new Map<number, number>();
  return {
    conditions: inner?.conditions ?? {},
    carry(lane, to, deliver) {
      if (to === 'server') {
        const next = inner?.carry(lane, to, deliver) ?? deliver;
        return (bytes) => {
          if (bytes) readings.sent(bytes.length);
          if (bytes?.[0] === PING) pingedMs.set(bytes[1], now());
          next(bytes);
        };
      }
      const arrive = (bytes?: Uint8Array): void => {
        if (bytes) readings.received(bytes.length);
        if (bytes?.[0] === PONG && pingedMs.has(bytes[1])) readings.roundTrip(now() - pingedMs.get(bytes[1])!);
        deliver(bytes);
      };
      return inner?.carry(lane, to, arrive) ?? arrive;
    },
  };
}
