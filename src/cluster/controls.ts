/** Takes players' inputs and writes to the servers that have their nodes, and brings back what prediction needs. */
import type { Write } from '../motion/input-packet.js';
import type { TickInput } from '../motion/inputs.js';
import type { Peer } from '../schema/handles.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { Workings } from '../server/workings.js';
import type { EntityImpl } from '../world/entity.js';
import type { Block, Inputs } from './blocks.js';
import type { Channels } from './channels.js';
import type { Errands } from './errands.js';
import type { Holdings } from './holdings.js';
import type { Peers } from './peers.js';
import type { Post } from './post.js';
import type { Values } from './values.js';

/** Each input is published in this many ticks, so that it reaches a node that has changed server meanwhile. */
const REPEAT_TICKS = 6;
const MOST_WAITING = 65_536;

type Field = readonly [key: number, component: number, field: number];

export interface ControlParts {
  readonly server: Workings;
  readonly post: Post;
  readonly channels: Channels;
  readonly errands: Errands;
  readonly holdings: Holdings;
  readonly peers: Peers;
  readonly values: Values;
}

export class RemoteControls {
  private readonly recent = new WeakMap<Peer, { readonly input: TickInput; heardTick: number }[]>();
  private received: Inputs = [];
  private readonly askToWrite: (
    ghost: EntityImpl,
    body: readonly [peer: number, Field, tick: number, frameTick: number, jumpTick: number, value: unknown],
  ) => void;
  private readonly tellOverrides: (to: number, body: { id: number; fields: Field[] }) => void;

  constructor(private readonly parts: ControlParts) {
    const { server, errands, channels, peers, values } = parts;
    const { protocol, index } = server.core;
    this.askToWrite = errands.define(
      'write',
      (_entity, [peer, [key, number, place], tick, frameTick, jumpTick, value]) => {
        const component = protocol.components.items[number];
        const field = component.fields[place];
        values.use(protocol.typeOf(field), value, field.label, (raw) =>
          peers.of(peer).controls.writes.addChecked({ tick, frameTick, jumpTick, key, component, field, raw }),
        );
      },
    );
    this.tellOverrides = channels.define('overrides', ({ id, fields }) => {
      for (const [key, number, place] of fields) {
        const entity = index.get(key);
        const column = entity?.table.storeOf(protocol.components.items[number])?.columns[place];
        if (column) peers.localOf(id)?.controls.writes.override(entity!, column);
      }
    });
  }

  heardInput(from: Peer, input: TickInput): void {
    const recent = this.recent.get(from) ?? [];
    this.recent.set(from, recent);
    recent.push({ input, heardTick: this.parts.server.core.tick });
  }

  /** Ticks that were skipped have published nothing. */
  skip(ticks: number): void {
    for (const connection of this.parts.server.sessions.open)
      for (const heard of this.recent.get(connection) ?? []) heard.heardTick += ticks;
  }

  forwardWrite(from: Peer, entity: EntityImpl, { key, component, field, tick, frameTick, jumpTick, raw }: Write): void {
    const { protocol } = this.parts.server.core;
    const place = [key, protocol.components.indexOf.get(component)!, field.index] as const;
    this.askToWrite(entity, [
      from.id,
      place,
      tick,
      frameTick,
      jumpTick,
      this.parts.values.pack(protocol.typeOf(field), raw),
    ]);
  }

  /** The end of a tick, when the containers of ghosts are known. */
  publish(): void {
    const { server, holdings, post, values, peers } = this.parts;
    const { tick, owned, protocol } = server.core;
    const byLabel = new Map<string, Inputs>();
    for (const connection of server.sessions.open) {
      const recent = this.recent.get(connection) ?? [];
      while (recent.length > 0 && recent[0].heardTick < tick - REPEAT_TICKS) recent.shift();
      const labels = new Set<string>();
      for (const root of recent.length > 0 ? (owned.get(connection) ?? []) : []) {
        if (root.isProxy && protocol.simulationsOf.has(root.entry)) labels.add(holdings.ghosts.get(root.key)!.label);
      }
      if (labels.size === 0) continue;
      const inputs = recent.map(({ input: { tick, lag, raws } }) => {
        return [tick, lag, protocol.simulations.map(({ input }, i) => values.pack(input, raws[i]))] as const;
      });
      for (const label of labels) byLabel.set(label, [...(byLabel.get(label) ?? []), [connection.id, inputs]]);
    }
    for (const [label, inputs] of byLabel) post.send(post.subjectOf('input', label), inputs);
    for (const standIn of peers.controllers) {
      const fields = standIn.controls.writes.takeOverrides(standIn).map(({ entity, column }): Field => {
        return [entity.key, protocol.components.indexOf.get(column.store.component)!, column.field!.index];
      });
      if (fields.length > 0) this.tellOverrides(peers.homeOf(standIn), { id: standIn.id, fields });
    }
  }

  heard(inputs: Inputs): void {
    if (this.received.length < MOST_WAITING) this.received.push(...inputs);
  }

  /** Call between ticks, after handovers: those say which inputs a node has already had. */
  deliver(): void {
    const { server, peers, values } = this.parts;
    const { simulations } = server.core.protocol;
    const controllers = new Map(peers.controllers.map((standIn) => [standIn.id, standIn]));
    for (const [id, inputs] of this.received.splice(0)) {
      const buffer = controllers.get(id)?.controls.buffer;
      for (const [tick, lag, raws] of inputs) {
        if (buffer?.lacks(tick))
          buffer.add({ tick, lag, raws: simulations.map(({ input }, i) => values.unpack(input, raws[i], 'An input')) });
      }
    }
  }

  /** What a block says about motion. */
  apply({ jumps, births, inputs, tick }: Block): void {
    const { server, values, peers } = this.parts;
    const { core, simulator } = server;
    for (const key of jumps) if (core.index.get(key)) core.motion.teleported!(core.index.get(key)!);
    for (const [spawnerKey, prefab, turn, key] of births) {
      const [spawner, entity] = [core.index.get(spawnerKey), core.index.get(key)];
      if (spawner && entity)
        simulator.bind({ tick, spawner, prefab: core.catalogs.prefab.items[prefab], turn, entity });
    }
    for (const [key, raws] of inputs) {
      const owner = core.index.get(key)?.extra?.owner as ConnectionImpl | undefined;
      if (!owner?.isRemote || peers.controllers.includes(owner)) continue;
      const { simulations } = core.protocol;
      owner.controls.buffer!.raws = simulations.map(({ input }, i) => values.unpack(input, raws[i], 'An input'));
    }
  }
}
