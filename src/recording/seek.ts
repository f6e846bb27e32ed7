/**
 * A seek plays from the last key frame in a world of its own, and then merges the result into the game's. So the game
 * sees one step, as in a catch-up, and nothing of the ticks on the way.
 */
import type { Protocol } from '../assets/protocol.js';
import type { Applier } from '../client/applier.js';
import { Client } from '../client/client.js';
import type { Limits } from '../limits.js';
import type { Transport } from '../link/transport.js';
import type { Blob } from '../schema/values/blob.js';
import type { EntityImpl } from '../world/entity.js';
import { Cursor } from './cursor.js';
import { applyKey } from './key-reader.js';
import { writeKey } from './key-writer.js';
import type { Reel } from './reel.js';
import { holdingsOf } from './taps.js';

export const NOWHERE: Transport = { send() {}, close() {} };

export interface Landing {
  readonly cursor: Cursor;
  /** Puts a world at that tick. */
  apply(applier: Applier): void;
}

/** If it throws, nothing has changed. */
export function prepareSeek(
  protocol: Protocol,
  limits: Partial<Limits> | undefined,
  reel: Reel,
  tick: number,
): Landing {
  const scout = new Client(protocol, NOWHERE, { limits, host: {} });
  const { applier } = scout;
  scout.world.core.runsHooks = false;
  scout.onError(() => {});
  // What `save` hooks wrote is passed on unread.
  const saves = new Map<EntityImpl, Map<number, Blob>>();
  applier.mirror.onState = () => {
    for (const [entity, { index }, blob] of applier.mirror.saved)
      saves.set(entity, (saves.get(entity) ?? new Map<number, Blob>()).set(index, blob));
  };
  const cursor = new Cursor(reel, reel.keyFor(tick));
  cursor.playTo(tick, applier);
  const key = cursor.reading(() => writeKey(holdingsOf(applier)));
  const apply = (target: Applier): void =>
    applyKey(target, key, () => {
      const { mirror } = target;
      for (const [saved, blobs] of saves) {
        const entity = saved.alive ? mirror.layouts.core.index.get(saved.key) : undefined;
        if (entity) for (const [index, blob] of blobs) mirror.setSaved(entity, entity.table.stores[index], blob);
      }
    });
  return { cursor, apply: (target) => cursor.reading(() => apply(target)) };
}
