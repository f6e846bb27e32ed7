/** Compares a client's tree, references, inventories and calls with what the workload `rich` did. */
import { check, truth } from './check.js';
import type { DecodedRichEntity, ReceivedCall, RichClient } from './rich-adapter.js';
import { applyEvents, type RichWorkload, type Stack } from './workloads/rich-types.js';
import type { Entity, Viewer } from './workloads/types.js';

interface Links {
  readonly name: string;
  parent: string | null;
  target: string | null;
  readonly inventory: Stack[];
}

/** What one client must have after some ticks. Links are by name, because ids are used again. */
function expectedBy({ follow }: Viewer, { initial, initialEvents, ticks, events }: RichWorkload, tickCount: number) {
  const byId = new Map<number, Links>();
  const calls: ReceivedCall[] = [];
  const spawn = ({ id, name }: Entity) => byId.set(id, { name, parent: null, target: null, inventory: [] });
  const nameOf = (id: number) => byId.get(id)?.name;
  const sink: Parameters<typeof applyEvents>[1] = {
    setParent: (id, parent) => (byId.get(id)!.parent = nameOf(parent) ?? null),
    setTarget: (id, target) => (byId.get(id)!.target = nameOf(target) ?? null),
    addStack: (id, item, count) => byId.get(id)!.inventory.push({ item, count }),
    removeStack: (id, index) => byId.get(id)!.inventory.splice(index, 1),
    setCount: (id, index, count) => (byId.get(id)!.inventory[index].count = count),
    attack: (id, other, value) => calls.push({ type: 'attack', on: nameOf(id), other: nameOf(other), value }),
    hit(id, other, value) {
      if (id === follow) calls.push({ type: 'hit', on: nameOf(id), other: nameOf(other), value });
    },
  };
  initial.forEach(spawn);
  applyEvents(initialEvents, sink);
  ticks.slice(0, tickCount).forEach(({ despawns, spawns }, index) => {
    despawns.forEach((id) => byId.delete(id));
    spawns.forEach(spawn);
    applyEvents(events[index], sink);
  });
  return { links: new Map([...byId.values()].map((links) => [links.name, links])), own: nameOf(follow), calls };
}

const showStacks = (stacks: readonly Stack[]) => `[${stacks.map(({ item, count }) => `${count} of ${item}`).join()}]`;
const showCall = (call?: ReceivedCall) => (call ? `${call.type}(${call.on}, ${call.other}, ${call.value})` : 'nothing');

function requireSame(what: string, got: string | null, want: string | null): void {
  if (got !== want) throw new Error(`${what} should be ${want}, but is ${got}`);
}

function checkLinks(got: DecodedRichEntity, want: Links, isOwn: boolean): void {
  requireSame(`The parent of ${got.name}`, got.parent, want.parent);
  requireSame(`The target of ${got.name}`, got.target, want.target);
  if (isOwn) requireSame(`The inventory of ${got.name}`, showStacks(got.inventory), showStacks(want.inventory));
  else if (got.inventory.length > 0) throw new Error(`The inventory of ${got.name} reached another player`);
}

/** Throws unless the client is as it must be after `tickCount` ticks, and returns how many entities it holds. */
export function checkRich(workload: RichWorkload, tickCount: number, viewer: Viewer, client: RichClient): number {
  const decoded = [...client.entities()];
  const held = check(truth(workload, tickCount), viewer, decoded);
  const { links, own, calls } = expectedBy(viewer, workload, tickCount);
  for (const entity of decoded) checkLinks(entity, links.get(entity.name)!, entity.name === own);
  for (let i = 0; i < Math.max(calls.length, client.calls.length); i++) {
    requireSame(`Call number ${i + 1}`, showCall(client.calls[i]), showCall(calls[i]));
  }
  return held;
}
