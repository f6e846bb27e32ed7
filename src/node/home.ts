/** A host as its cluster sees it, and its cluster as the host's owner does. */
import { badArgument, show } from '../errors.js';
import type { Home, HostCluster } from './fleet.js';
import type { Matchmaker } from './matchmaker.js';
import type { Share } from './share.js';

/** @internal */
export function homeOf(host: Matchmaker, url: string | undefined): Home {
  const passing = [...host.kinds.values()].filter(({ def }) => !def.permanent).map(({ name }) => name);
  return {
    url,
    hasPassingRooms: passing.length > 0,
    get isTaking() {
      return host.state === 'ok';
    },
    get makes() {
      return host.state === 'ok' && !host.isFull ? passing : [];
    },
    entries: () => [...host.directory.all()].filter(({ def }) => !def.permanent),
    reserve: (id, options) => host.reserveHere(id, options),
    report: (error) => host.monitor.report(error),
  };
}

const NOTHING = {
  servers: 0,
  containers: 0,
  entities: 0,
  ghosts: 0,
  handovers: 0,
  abortedHandovers: 0,
  gaps: 0,
  takeovers: 0,
  bytesSent: 0,
  bytesReceived: 0,
};

/** @internal */
export function hostClusterOf({ fleet, permanent }: Matchmaker): HostCluster | undefined {
  /** Undefined while the room is being set up anew. */
  const shareOf = (name: string | undefined, place: string): Share | undefined => {
    const room = name === undefined && permanent.size === 1 ? [...permanent.values()][0] : permanent.get(name!);
    if (room) return room.share;
    const fix = permanent.size > 0 ? `Use one of: ${[...permanent.keys()].join(', ')}` : 'This host has none';
    throw badArgument(`host.cluster.${place} needs the name of a permanent room, but got ${show(name)}. ${fix}.`);
  };
  return (
    fleet && {
      name: fleet.name,
      stats: (room) => shareOf(room, 'stats')?.member.stats ?? { ...NOTHING },
      serverOf: (container, room) => shareOf(room, 'serverOf')?.member.serverOf(container),
    }
  );
}
