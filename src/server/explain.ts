/** Says in words why a client does or does not hold an entity. It judges things as they stand, and changes nothing. */
import type { EntityImpl } from '../world/entity.js';
import { audiencesOf } from '../world/node.js';
import { readGround } from '../world/transforms.js';
import { hierarchyRootOf, nodeRootOf } from '../world/tree.js';
import type { ConnectionImpl } from './connection.js';
import { type Container, WORLD } from './feed.js';
import { Reach } from './grid.js';
import type { Replicator } from './replicator.js';
import type { Follow, ViewImpl } from './view.js';

type Verdict = readonly [holds: boolean, reason: string];

export function explain(replicator: Replicator, connection: ConnectionImpl, entity: EntityImpl): string {
  const { view, id, state } = connection;
  const say = (holds: boolean, reason: string): string =>
    `Connection ${id} ${holds ? 'holds' : 'does not hold'} ${entity.name}: ${reason}.`;
  if (!entity.alive) return say(false, 'it was despawned');
  if (state !== 'open')
    return say(false, state === 'joining' ? 'the connection is still joining' : 'the connection has ended');
  if (entity.extra?.released) return say(false, 'it was released');
  const node = nodeRootOf(entity);
  if (!node) {
    return entity.extra?.placement
      ? say(true, 'it is in no node, so each client makes its own from the map and no change is sent')
      : say(false, 'it is in no node. Add Replicated to its prefab');
  }
  const root = hierarchyRootOf(node);
  const held = view.holds(replicator.layouts.feedOf(node));
  const [holds, reason] = judge(replicator, view, root, held);
  const why = root === node ? reason : `it streams with ${root.name}, the root of its hierarchy, and ${reason}`;
  if (holds && !held && view.load?.deliveries.has(replicator.layouts.feedOf(node)!))
    return say(false, `it is on its way, in a snapshot that is spread over ticks, because ${why}`);
  return say(held, holds === held ? why : `that changes in the next tick, because ${why}`);
}

function judge(replicator: Replicator, view: ViewImpl, root: EntityImpl, held: boolean): Verdict {
  const marks = [...view.marks].filter(([marked]) => isIn(root, marked));
  const hidden = marks.find(([, { shown }]) => !shown);
  if (hidden) return [false, `${hidden[0].name} is hidden by view.hide, until view.show lifts that`];
  if (marks.length > 0) return [true, `${marks[0][0].name} is shown by view.show`];
  const audiences = audiencesOf(root);
  const joined = audiences.find((name) => view.audiences.has(name));
  if (audiences.length > 0 && joined === undefined) {
    const names = audiences.map((name) => JSON.stringify(name)).join(' or ');
    return [false, `it is for the audience ${names}, which the view has not joined`];
  }
  const refusal = refusalByRule(replicator, view, root);
  if (refusal) return [false, refusal];
  const [covered, place] = judgePlace(replicator, view, root);
  if (covered)
    return [true, joined ? `${place}, and the view has joined its audience ${JSON.stringify(joined)}` : place];
  const puller = pullerOf(replicator, view, root);
  if (puller) return [true, `a pull reference of ${puller.name} brings it in`];
  if (held && root.blueprint.options!.stayOnceSeen) return [true, 'it has stayOnceSeen, and it has been seen'];
  return [false, place];
}

function isIn(root: EntityImpl, node: EntityImpl): boolean {
  return node.alive && node.isRoot && hierarchyRootOf(node) === root;
}

function refusalByRule({ layouts, rules }: Replicator, view: ViewImpl, root: EntityImpl): string | undefined {
  const all = rules.of(root);
  const solo = layouts.feedOf(root)?.solo;
  const isCurrent = solo?.rules.length === all.length && all.every((rule) => solo.rules.includes(rule));
  // Manual rules stand by their last answer, whatever they would say now.
  const last = isCurrent ? solo.verdicts.get(view) : undefined;
  const refusing = all.find((rule) => !(rule.manual && last) && !rules.passes(rule, root, view.connection));
  if (refusing) return `${refusing.name} says no to this connection`;
  if (last !== false) return undefined;
  return 'a manual visibility rule said no to this connection when it last ran. Call server.invalidate to run it again';
}

function pullerOf({ layouts, pulls, guards }: Replicator, view: ViewImpl, root: EntityImpl): EntityImpl | undefined {
  for (const [holder, all] of pulls.byHolder) {
    const node = nodeRootOf(holder);
    if (!node?.alive || isIn(root, node) || !view.holds(layouts.feedOf(holder))) continue;
    const reaches = ({ target, guard }: (typeof all)[number]): boolean =>
      isIn(root, target) && (guard < 0 || guards.passes(view, holder, holder.entry.guards[guard], guard));
    if (all.some(reaches)) return holder;
  }
  return undefined;
}

function judgePlace({ containers }: Replicator, view: ViewImpl, root: EntityImpl): Verdict {
  const container = containers.containerOf(root);
  const { name, label } = container;
  const within = `it is in the container ${JSON.stringify(label)}`;
  if (name === WORLD) return [true, `${within}, which every view holds`];
  if (view.subscriptions.has(label)) return [true, `${within}, which the view subscribes to`];
  if (name !== undefined) return [false, `${within}, which the view does not subscribe to`];
  const follows = view.follows.filter(({ entity }) => entity.alive);
  if (follows.length === 0) return [false, `${within}, and the view follows nothing. Call view.follow`];
  const [{ covers, distance, entity, radius }] = follows
    .map((follow) => ({ ...follow, ...measure(follow, root, container, containers.scale) }))
    .sort((a, b) => Number(b.covers) - Number(a.covers) || a.distance - a.radius - (b.distance - b.radius));
  const range = `it is ${Number(distance.toFixed(1))} from ${entity.name}, which the view follows with a radius of ${radius}`;
  if (covers && distance > radius) return [true, `${range}, but part of its cell is in range`];
  return [covers, range];
}

/** Tries a copy of the reach, since the followed entity may have moved since the last tick. */
function measure(
  { entity, reach }: Follow,
  root: EntityImpl,
  { column, row }: Container,
  scale: number,
): { distance: number; covers: boolean } {
  const [from, to] = [new Float64Array(2), new Float64Array(2)];
  readGround(entity, from);
  readGround(root, to);
  const next = Object.assign(new Reach(0), reach);
  next.moveTo(from[0] * scale, from[1] * scale);
  return { distance: Math.hypot(from[0] - to[0], from[1] - to[1]), covers: next.covers(column, row) };
}
