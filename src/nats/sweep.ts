/** Every session leaves a removed key behind, whose marker the broker would keep for ever. */
import type { Broker } from './dial.js';

/** The client's `purgeDeletes` reads every checkpoint, and would also purge a key that was written again meanwhile. */
export async function sweepMarkers({ bucket, jetstream, name }: Broker, olderMs: number): Promise<void> {
  const { streams } = await jetstream.jetstreamManager();
  const markers: { key: string; revision: number }[] = [];
  const beforeMs = Date.now() - olderMs;
  for await (const { key, revision, operation, created } of await bucket.history({ headers_only: true } as never))
    if (operation !== 'PUT' && created.getTime() <= beforeMs) markers.push({ key, revision });
  for (const { key, revision } of markers)
    await streams.purge(`KV_${name}`, { filter: `$KV.${name}.${key}`, seq: revision + 1 });
}
