/**
 * Moves authority over a tree of entities. The sender gives it up first, so there are never two, and takes it back only
 * when it is certain that the other has not taken it: that has refused, or has left in good order.
 */
import { messageOf, ReplicationError } from '../errors.js';
import { ticksIn } from '../motion/inputs.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { assignWorldPose, worldPoseOf } from '../world/transforms.js';
import type { Channels } from './channels.js';
import type { Errands } from './errands.js';
import type { Holdings } from './holdings.js';
import type { Leases } from './leases.js';
import { Ledger, type Parcel, withHops } from './ledger.js';
import type { Peers } from './peers.js';
import type { Publisher } from './publisher.js';
import { type Records, treeOf } from './records.js';
import type { Roster } from './roster.js';
import { LIMBO_MS } from './subscriber.js';
import type { Whereabouts } from './whereabouts.js';

/** How long a tree that was refused stays before it is offered again. */
const STAY_MS = 1000;

export interface HandoverParts {
  readonly core: Core;
  readonly roster: Roster;
  readonly channels: Channels;
  readonly holdings: Holdings;
  readonly records: Records;
  readonly leases: Leases;
  readonly publisher: Publisher;
  readonly peers: Peers;
  readonly errands: Errands;
  readonly whereabouts: Whereabouts;
}

export class Handovers {
  readonly ledger = new Ledger();
  readonly counts = { handovers: 0, abortedHandovers: 0 };
  isTaking = true;
  /** The dead that this server has testified about. What it sent them is their heir's to restore. */
  readonly mourned = new Set<number>();
  private readonly hops = new WeakMap<EntityImpl, number>();
  private serial = 0;
  private readonly offer: (to: number, body: { serial: number; parcel: Parcel }) => void;
  private readonly answer: (to: number, body: { serial: number; refusal: string | null }) => void;

  constructor(private readonly parts: HandoverParts) {
    const { channels } = parts;
    this.offer = channels.define('offer', ({ serial, parcel }, from) =>
      this.answer(from, { serial, refusal: this.consider(parcel) }),
    );
    this.answer = channels.define('answer', ({ serial, refusal }) => this.settle(serial, refusal));
  }

  pack(top: EntityImpl, label: string): Parcel {
    const { records, peers, errands } = this.parts;
    const tree = treeOf(top);
    const owners = new Set(tree.flatMap(({ extra }) => extra?.owner ?? []));
    return {
      label,
      records: tree.map((entity) => records.of(entity)),
      hops: tree.map((entity) => this.hops.get(entity) ?? 0),
      poses: tree.slice(1).flatMap((entity) => {
        const pose = entity.entry.options && worldPoseOf(entity);
        return pose ? [[entity.key, pose] as const] : [];
      }),
      owners: [...owners].map((owner) => peers.describe(owner)),
      errands: tree.flatMap((entity) => errands.doneFor(entity)),
    };
  }

  send(top: EntityImpl, to: number, label: string): void {
    const { core, holdings } = this.parts;
    const parcel = withHops(this.pack(top, label), 1);
    this.ledger.sent.set(++this.serial, { to, parcel, sentTick: core.tick, takenTick: Infinity });
    this.offer(to, { serial: this.serial, parcel });
    holdings.giveUp(treeOf(top), to, label, core.tick + ticksIn(LIMBO_MS, core));
  }

  /** @returns Why not, if it was not taken. */
  private consider(parcel: Parcel): string | null {
    if (!this.isTaking) return '';
    try {
      const { leases, roster, publisher } = this.parts;
      const tree = this.take(parcel, false);
      if (leases.holderOf(parcel.label) !== roster.self) publisher.host(tree, parcel.label);
      return null;
    } catch (error) {
      if (error instanceof ReplicationError && error.code === 'SERVICE_FAILURE') return messageOf(error);
      throw error;
    }
  }

  /** @returns The whole tree, with what has just ended: that must be published too, or its ghosts would linger. */
  private take(parcel: Parcel, stays: boolean): EntityImpl[] {
    const { core, holdings, peers, errands, whereabouts } = this.parts;
    for (const owner of parcel.owners) peers.learn(owner).controls.buffer?.skipTo(owner.inputTick);
    const entities = holdings.takeOver(parcel.records);
    this.ledger.note(parcel, core.tick);
    entities.forEach((entity, i) => this.hops.set(entity, parcel.hops[i]));
    errands.adopt(entities, parcel.errands);
    for (const entity of entities) {
      if (!entity.extra?.parent)
        whereabouts.settle(entity, parcel.label, stays ? core.tick + ticksIn(STAY_MS, core) : 0);
    }
    for (const { id } of parcel.owners) peers.dismissIfGone(id);
    return entities;
  }

  /** Takes what is left of a dead server's tree. Nobody would get it after a refusal, so it takes all that it can. */
  restore(parcel: Parcel): void {
    const { records } = this.parts;
    const kept = new Set<number>();
    for (const record of parcel.records) {
      const blueprint = records.ifKnown(() => records.blueprintOf(record));
      // What roots no node was a part of its parent, which has gone on without it.
      if (blueprint && (blueprint.options || kept.has(record.parent))) kept.add(record.key);
    }
    const isKept = (_: unknown, i: number): boolean => kept.has(parcel.records[i].key);
    const known = parcel.records.filter(isKept).map((record) => ({
      ...record,
      loose: record.loose.filter(([name]) => records.ifKnown(() => records.componentOf(name))),
    }));
    const entities = this.take({ ...parcel, records: known, hops: parcel.hops.filter(isKept) }, false);
    const poses = new Map(parcel.poses);
    const orphans = new Set(known.flatMap(({ key, parent }) => (kept.has(parent) ? [] : key)));
    for (const entity of entities) {
      if (orphans.has(entity.key) && poses.has(entity.key)) assignWorldPose(entity, poses.get(entity.key)!);
    }
  }

  private settle(serial: number, refusal: string | null): void {
    const { core } = this.parts;
    const sent = this.ledger.sent.get(serial)!;
    if (refusal === null) {
      sent.takenTick = core.tick;
      this.counts.handovers++;
      return;
    }
    this.ledger.sent.delete(serial);
    this.counts.abortedHandovers++;
    this.take(withHops(sent.parcel, 1), true);
    if (refusal === '') return;
    core.reporter.report(
      new ReplicationError(
        'SERVICE_FAILURE',
        `Another server refused entity ${sent.parcel.records[0].key}. ${refusal}`,
      ),
    );
  }

  /** Call each tick. */
  review(): void {
    const { roster, core } = this.parts;
    const { ledger } = this;
    for (const [serial, { to, takenTick }] of ledger.sent) {
      if (roster.known.has(to)) continue;
      if (takenTick === Infinity && !this.mourned.has(to)) this.settle(serial, '');
      else ledger.sent.delete(serial);
    }
    // A second is left for clocks that differ.
    if (core.tick % 8 === 0) ledger.forgetBefore(roster.durableTick - ticksIn(1000, core));
  }
}
