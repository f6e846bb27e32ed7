/** Looks after this server's containers: it listens on their subjects, and passes their leases on when it should. */
import type { Stop } from '../schema/handles.js';
import { heirOf, rebalance } from './balance.js';
import type { Inputs, Request } from './blocks.js';
import type { Place } from './leases.js';
import type { Parts } from './parts.js';
import { treeOf } from './records.js';

const REVIEW_MS = 250;
/** Loads are heard of with a delay, so a server that has given some away waits before it gives more. */
const SETTLE_MS = 1500;
/** A container that has been empty for this long is given up. */
const EMPTY_MS = 30_000;

export class Steward {
  isDraining = false;
  /** The entities that this server has authority over. */
  load = 0;
  private readonly listening = new Map<string, { readonly stops: readonly Stop[]; usedMs: number }>();
  private nextReviewMs = 0;
  private nextBalanceMs = 0;

  constructor(private readonly parts: Parts) {}

  /** The server that `place` wants a container on, if that is at work. */
  private pinOf(label: string): number | undefined {
    const { settings, roster, core } = this.parts;
    const name = settings.place && core.reporter.run('place', settings.place, label);
    return typeof name !== 'string' ? undefined : roster.named(name)?.find((member) => roster.isTaking(member));
  }

  readonly claimant = (place: Place): number | undefined => {
    const { roster, leases } = this.parts;
    const pin = this.pinOf(place.label);
    if (!this.isDraining) return pin ?? roster.self;
    return pin !== roster.self && pin !== undefined ? pin : heirOf(roster, leases, place);
  };

  /** Call each tick, once the trees have their containers. */
  review(nowMs: number): void {
    const { leases, whereabouts } = this.parts;
    for (const label of whereabouts.staying.values()) this.listen(label).usedMs = nowMs;
    for (const label of leases.own.keys()) if (!this.listening.has(label)) this.listen(label).usedMs = nowMs;
    if (nowMs < this.nextReviewMs) return;
    this.nextReviewMs = nowMs + REVIEW_MS;
    const loads = new Map<string, number>();
    for (const [top, label] of whereabouts.staying)
      loads.set(label, (loads.get(label) ?? 0) + (top.extra ? treeOf(top).length : 1));
    this.load = [...loads.values()].reduce((sum, load) => sum + load, 0);
    this.tidy(nowMs);
    if (this.isDraining || nowMs < this.nextBalanceMs) return;
    if (rebalance(this.parts.roster, leases, loads, (label) => this.pinOf(label) === undefined))
      this.nextBalanceMs = nowMs + SETTLE_MS;
  }

  private tidy(nowMs: number): void {
    const { leases, roster } = this.parts;
    for (const lease of leases.own.values()) {
      const to = this.isDraining ? this.claimant(lease) : this.pinOf(lease.label);
      if (to !== undefined && to !== roster.self) leases.pass(lease.label, to);
      else if (nowMs - this.listening.get(lease.label)!.usedMs > EMPTY_MS) leases.pass(lease.label, undefined);
    }
    for (const [label, { stops, usedMs }] of this.listening) {
      if (leases.own.has(label) || nowMs - usedMs < SETTLE_MS) continue;
      for (const stop of stops) stop();
      this.listening.delete(label);
    }
    if (roster.inState('live')[0] !== roster.self) return;
    for (const { label, sinceMs } of leases.all.values()) {
      if (leases.holderOf(label) === 0 && nowMs - Math.max(sinceMs, roster.shrankMs) > EMPTY_MS)
        leases.pass(label, undefined);
    }
  }

  private listen(label: string): { usedMs: number } {
    const { post, publisher, errands, controls, roster } = this.parts;
    let known = this.listening.get(label);
    if (known) return known;
    const onRequest = (request: Request, from: number): void => {
      if ('wants' in request) publisher.want(label, request.wants === 'snapshot');
      else errands.heard(request.key, request.errands, from);
    };
    const stops = [
      post.listen(post.subjectOf('rpc', label), onRequest),
      post.listen<Inputs>(
        post.subjectOf('input', label),
        (inputs, from) => void (roster.isSilenced(from) || controls.heard(inputs)),
      ),
    ];
    this.listening.set(label, (known = { stops, usedMs: 0 }));
    return known;
  }
}
