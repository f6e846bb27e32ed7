/** Says in words why a client does or does not hold an entity. */
import type { EntityImpl } from '../world/entity.js';
import { readGround } from '../world/transforms.js';
import { hierarchyRootOf, nodeRootOf } from '../world/tree.js';
import type { ConnectionImpl } from './connection.js';
import { type ServerFeed, WORLD } from './feed.js';
import { covers, hasAudience } from './interest.js';
import type { Replicator } from './replicator.js';
import type { ViewImpl } from './view.js';

type Verdict = readonly [holds: boolean, reason: string];

export function explain(replicator: Replicator, connection: ConnectionImpl, entity: EntityImpl): string {
  const { view, id, state } = connection;
  const say = (holds: boolean, reason: string): string =>
    `Connection ${id} ${holds ? 'holds' : 'does not hold'} ${entity.name}: ${reason}.`;
  if (!entity.alive) return say(false, 'it was despawned');
  const node = nodeRootOf(entity);
  if (!node)
    return say(false, entity.extra?.released ? 'it was released' : 'it is in no node, since no Replicated covers it');
  if (state !== 'open')
    return say(false, state === 'joining' ? 'the connection is still joining' : 'the connection has ended');
  const feed = replicator.layouts.feedOf(node);
  if (!feed) return say(false, 'it was spawned after the last tick was sent');
  const root = hierarchyRootOf(node);
  const [holds, reason] = judge(replicator, view, root, feed);
  const through = root === node ? reason : `it streams with ${root.name}, the root of its hierarchy, and ${reason}`;
  return holds === view.holds(feed)
    ? say(holds, through)
    : say(!holds, `that changes in the next tick, because ${through}`);
}

function judge(replicator: Replicator, view: ViewImpl, root: EntityImpl, feed: ServerFeed): Verdict {
  const { layouts, interest, pulls, guards } = replicator;
  const marks = [...view.marks].filter(([marked]) => marked.alive && layouts.feedOf(marked) === feed);
  const hidden = marks.find(([, { shown }]) => !shown);
  if (hidden) return [false, `${hidden[0].name} is hidden by view.hide, until view.show lifts that`];
  if (marks.length > 0) return [true, `${marks[0][0].name} is shown by view.show`];
  const audiences = feed.audiences.map((name) => JSON.stringify(name)).join(' or ');
  if (!hasAudience(view, feed)) return [false, `it is for the audience ${audiences}, which the view has not joined`];
  if (feed.solo && !interest.passesRules(view, feed)) return [false, 'its visibility rule says no to this connection'];
  const place = describePlace(view, root, feed);
  if (covers(view, feed.container)) return [true, audiences ? `${place}, and the view has joined ${audiences}` : place];
  for (const [holder, all] of pulls.byHolder) {
    const pulled = all.some(({ target, guard }) => {
      const reaches = target.alive && layouts.feedOf(target) === feed;
      return reaches && (guard < 0 || guards.passes(view, holder, holder.entry.guards[guard], guard));
    });
    const from = layouts.feedOf(holder);
    if (pulled && from !== feed && view.holds(from)) return [true, `a pull reference of ${holder.name} brings it in`];
  }
  if (root.blueprint.options!.stayOnceSeen && view.holds(feed))
    return [true, 'it stays once seen, and it has been seen'];
  return [false, place];
}

function describePlace(view: ViewImpl, root: EntityImpl, { container }: ServerFeed): string {
  const { name, label } = container;
  if (name === WORLD) return 'it is in the container "world", which every view holds';
  const within = `it is in the container ${JSON.stringify(label)}`;
  if (view.subscriptions.has(label)) return `${within}, which the view subscribes to`;
  if (name !== undefined) return `${within}, which the view does not subscribe to`;
  const ground = new Float64Array(2);
  readGround(root, ground);
  const [nearest] = view.follows
    .map((follow) => ({ ...follow, distance: Math.hypot(follow.ground[0] - ground[0], follow.ground[1] - ground[1]) }))
    .sort((a, b) => a.distance - a.radius - (b.distance - b.radius));
  if (!nearest) return `${within}, and the view follows nothing; call view.follow`;
  const range = `${Number(nearest.distance.toFixed(1))} from ${nearest.entity.name}, which the view follows with a radius of ${nearest.radius}`;
  return `its cell is ${covers(view, container) ? 'in' : 'out of'} range: it is ${range}`;
}
