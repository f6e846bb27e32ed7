/** `replicore/cluster`: one world, and many rooms, on several servers that share a NATS broker. */
import { type Cluster, ClusterDef } from '../node/fleet.js';
import { NatsFleet } from './fleet.js';
import { allSettingsOf, type ClusterOptions } from './options.js';

export type { ClusterStats } from '../cluster/member.js';
export type { Cluster, HostCluster } from '../node/fleet.js';
export type { ClusterOptions } from './options.js';

/** For `serve`'s option `cluster`. It only checks its options: `serve` connects. */
export function cluster(options: ClusterOptions): Cluster {
  const settings = allSettingsOf(options);
  return new ClusterDef((home) => NatsFleet.open(settings, home)) as never;
}
