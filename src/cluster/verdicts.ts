/** A client's server judges what it may see, so `server.invalidate` must reach the servers that hold ghosts. */
import type { Peer } from '../schema/handles.js';
import type { Workings } from '../server/workings.js';
import { EntityImpl } from '../world/entity.js';
import type { Block } from './blocks.js';
import type { Channels } from './channels.js';
import type { Peers } from './peers.js';
import type { Publisher } from './publisher.js';

export interface VerdictParts {
  readonly server: Workings;
  readonly channels: Channels;
  readonly peers: Peers;
  readonly publisher: Publisher;
}

export class Verdicts {
  /** A player's id, or null for all. */
  private readonly tell: (to: number, id: number | null) => void;

  constructor(private readonly parts: VerdictParts) {
    const { server, channels, peers } = parts;
    this.tell = channels.define('invalid', (id) =>
      server.replicator.invalidateViews(id === null ? server.sessions.joined : [peers.localOf(id) ?? []].flat()),
    );
  }

  invalidate(subject: EntityImpl | Peer | undefined): void {
    const { peers, publisher } = this.parts;
    if (subject === undefined) peers.tellAll(this.tell, null);
    else if (subject instanceof EntityImpl) publisher.invalidated(subject);
    else if (!peers.localOf(subject.id)) this.tell(peers.homeOf(subject), subject.id);
  }

  /** A snapshot may stand for blocks that were lost. */
  apply({ after, records, invalid }: Block): void {
    const { core, replicator } = this.parts.server;
    for (const key of after === 0 ? records.map(({ key }) => key) : invalid) {
      const root = core.index.get(key);
      if (root?.isRoot) replicator.invalidate(root);
    }
  }
}
