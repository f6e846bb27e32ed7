/** Does through a client what its peer asks for. What it throws is an answer, after which the session goes on. */
import type { SimulationDef } from '../assets/simulation.js';
import { isRecord } from '../checks.js';
import type { Client } from '../client/client.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import type { Limits } from '../limits.js';
import { droppedError } from '../link/handlers.js';
import type { ComponentDef, FieldDef } from '../schema/component.js';
import { placed, type ValueType } from '../schema/values/type.js';
import type { Column } from '../world/column.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { fieldOf } from '../world/failures.js';
import { HeldInput } from './held-input.js';
import { type Lexicon, lookUp } from './lexicon.js';
import type { Call, Input, Write } from './messages.js';
import type { JsonObject } from './values.js';

export class Deputy {
  private readonly core: Core;
  private readonly inputs = new Map<SimulationDef, HeldInput>();
  /** The tick in which the server last changed each field that an owner writes. */
  private readonly changedAt = new WeakMap<EntityImpl, Map<FieldDef, number>>();

  constructor(
    private readonly client: Client,
    private readonly lexicon: Lexicon,
    limits: Limits,
    private readonly clock: () => number,
  ) {
    const core = (this.core = client.world.core);
    const { simulations, simulationsOf, ownerWritten } = core.protocol;
    for (const simulation of simulations) {
      const held = new HeldInput(simulation, limits.inputRepeatMs);
      this.inputs.set(simulation, held);
      client.input(simulation as never, () => simulation.input.copy(held.sample(clock()), core) as never);
    }
    // The peer is told the server's state, so nothing is predicted for it.
    const interpolate = (entity: EntityImpl): void => {
      if (simulationsOf.has(entity.entry)) entity.node!.display = 'interpolated';
    };
    core.signals.spawn.add(interpolate);
    core.signals.owner.add(interpolate);
    for (const component of ownerWritten) this.watch(component);
  }

  private watch(component: ComponentDef): void {
    const { core, changedAt } = this;
    for (const field of component.fields) {
      this.client.world.onChange(component as never, field.name as never, (changed) => {
        const entity = changed as unknown as EntityImpl;
        if (!core.motion.ownsField!(entity.table.storeOf(component)!.columns[field.index], entity.row)) return;
        changedAt.set(entity, (changedAt.get(entity) ?? new Map<FieldDef, number>()).set(field, core.tick));
      });
    }
  }

  input({ simulation: name, input = {} }: Input): void {
    const { core, lexicon } = this;
    const simulation = lookUp(lexicon.simulations, name, 'simulation');
    const type = simulation.input;
    try {
      // A target's death must not stop the player.
      const raw = type.accept(lexicon.values.fromJson(type, input, core, 'null'), core, type.initial);
      this.inputs.get(simulation)!.set(raw, this.clock());
    } catch (error) {
      throw placed(error, `The input of ${name}: input`);
    }
  }

  /** @returns The result to come, and its type. */
  call(call: Call): { readonly result: Promise<unknown>; readonly type: ValueType } | undefined {
    const { client, lexicon } = this;
    const def =
      call.type === 'call' ? lookUp(lexicon.rpcs, call.rpc, 'RPC') : lookUp(lexicon.messages, call.message, 'message');
    if (def.to !== 'server' && def.to !== 'both')
      throw badArgument(`${def.label} has to: '${def.to}', so only the server sends it.`);
    if (call.request !== undefined && !def.returns)
      throw badArgument(`${def.label} returns nothing, and was not made. Leave out the request.`);
    const entity = call.type === 'call' ? this.entity(call.id) : undefined;
    const args = this.decode(def.args, call.args ?? {}, def.label);
    let refusal: ReplicationError | undefined;
    const stop = client.onDroppedCall(({ reason }) => (refusal = droppedError(def, reason)));
    try {
      const result = entity ? entity.call(def, args) : (client.send(def as never, args as never) as unknown);
      if (refusal) throw refusal;
      return def.returns && { result: result as Promise<unknown>, type: def.returns };
    } finally {
      stop();
    }
  }

  write({ id, components, tick = Infinity, teleport }: Write): void {
    const entity = this.entity(id);
    const writes = Object.entries(components).flatMap(([name, fields]) => {
      if (!isRecord(fields))
        throw badArgument(`write needs an object of fields for ${show(name)}, but got ${show(fields)}.`);
      return this.checked(entity, lookUp(this.lexicon.components, name, 'component'), fields);
    });
    for (const [column, value] of writes) {
      if ((this.changedAt.get(entity)?.get(column.field!) ?? -Infinity) <= tick) column.set(entity.row, value);
    }
    if (teleport) this.core.motion.teleported!(entity);
  }

  private checked(entity: EntityImpl, component: ComponentDef, fields: JsonObject): [Column, unknown][] {
    const site = entity.siteOf(component);
    if (!site) throw new ReplicationError('NOT_FOUND', `write: ${entity.name} has no ${component.name}.`);
    return Object.entries(fields).map(([name, json]) => {
      const column = site.store.columns[fieldOf(component, name, 'write').index];
      if (!this.core.motion.ownsField!(column, site.row)) {
        const cause = `${column.label} of ${entity.name} cannot be written`;
        throw new ReplicationError('NOT_AUTHORITY', `${cause}: it needs ownerWrites, and a node that this peer owns.`);
      }
      const value = this.decode(column.type, json, column.label);
      column.check(value);
      return [column, value];
    });
  }

  private entity(id: number): EntityImpl {
    const entity = this.core.index.get(id);
    if (entity) return entity;
    throw new ReplicationError('NOT_FOUND', `This peer holds no item with the id ${id}. It may have just gone.`);
  }

  private decode(type: ValueType, json: unknown, place: string): unknown {
    try {
      return this.lexicon.values.fromJson(type, json, this.core);
    } catch (error) {
      throw placed(error, place);
    }
  }
}
