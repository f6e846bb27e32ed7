/** A hash of each definition by name. Peers compare the hash of it all, and the parts only to say what differs. */
import { BitSink } from '../bits/sink.js';
import { hashText } from '../math/hash.js';
import { PrototypeDef } from '../schema/component.js';
import { NO_WORLD, type Raw, type ValueType } from '../schema/values/type.js';
import { type Blueprint, isItem } from './entry.js';
import type { ProtocolDef } from './protocol.js';

/** How many differences an error lists. */
const LISTED = 5;

export class Manifest {
  readonly hash: number;

  /** @param parts From the most basic to the most derived, so that a cause is named before its effects. */
  constructor(readonly parts: ReadonlyMap<string, number>) {
    this.hash = hashText(JSON.stringify([...parts]));
  }

  static of(protocol: ProtocolDef): Manifest {
    const parts = new Map<string, number>();
    const add = (name: string, ...content: unknown[]): void => void parts.set(name, hashText(JSON.stringify(content)));
    const describe = new Describer(protocol);
    add(`protocol ${protocol.name}`);
    add('tickRate', protocol.tickRate);
    add('space', protocol.precision.step, protocol.precision.angleSteps, protocol.cell);
    add('join', protocol.join.signature);
    for (const { name, fields, extras, hooks, replicated } of protocol.components.items) {
      const extraTypes = extras.map((extra) => [extra.name, extra.type.signature]);
      add(`component ${name}`, replicated, hooks.save !== undefined, extraTypes);
      for (const { label, signature, type } of fields) {
        add(`field ${label}`, signature, describe.value(type, type.initial), describe.targets(type));
      }
    }
    for (const call of protocol.calls.items) {
      add(`${call.component ? 'RPC' : 'message'} ${call.label}`, call.signature, describe.targets(call.args));
    }
    protocol.simulations.forEach(({ name, signature }, index) =>
      add(`simulation ${index + 1}, of ${name},`, signature),
    );
    for (const prototype of protocol.catalogs.prototype.items) {
      if (prototype.label !== undefined) add(`prototype ${prototype.label}`, describe.prototype(prototype));
    }
    for (const { name, entries, onOwnerLeave } of protocol.catalogs.prefab.items) {
      add(`prefab ${name}`, onOwnerLeave ?? 'despawn', entries.map(describe.entity));
    }
    for (const { map, placements } of protocol.maps) {
      add(
        `map ${map.name}`,
        placements.map((placed) => [describe.entity(placed), placed.switchedOn]),
      );
    }
    add(NUMBERING, protocol.catalogs.prototype.items.map(describe.prototype));
    return new Manifest(parts);
  }

  /** Says how this side, a client's, differs from the server's. */
  differences(server: Manifest, where = 'on the server'): string {
    const found: string[] = [];
    for (const [name, hash] of this.parts) {
      if (!server.parts.has(name)) found.push(`${name} is not ${where}`);
      else if (server.parts.get(name) !== hash) found.push(`${name} differs`);
    }
    for (const name of server.parts.keys()) if (!this.parts.has(name)) found.push(`${name} is only ${where}`);
    const causes = found.length > 1 ? found.filter((text) => !text.startsWith(NUMBERING)) : found;
    const rank = (text: string): number => Number(/^(prototype|prefab|map) .* differs$/.test(text));
    causes.sort((a, b) => rank(a) - rank(b));
    return causes.slice(0, LISTED).join('; ') + (causes.length > LISTED ? `; and ${causes.length - LISTED} more` : '');
  }
}

const NUMBERING = 'the sharing of prototypes among prefabs';

class Describer {
  private readonly sink = new BitSink();
  private readonly prototypes = new Map<PrototypeDef, number>();

  constructor(private readonly protocol: ProtocolDef) {}

  value(type: ValueType, raw: Raw): string {
    // Assets count by what they are, so that one more prefab does not make everything that names another one differ.
    const items: object[] = [];
    type.assets(raw, (asset) => items.push(asset));
    this.sink.reset();
    if (items.length === 0) {
      type.write(this.sink, raw, NO_WORLD);
      return this.sink.toBytes().join();
    }
    const catalog = { items, indexOf: new Map(items.map((asset, index) => [asset, index])) };
    type.write(this.sink, raw, { ...NO_WORLD, catalogs: { prefab: catalog, prototype: catalog } });
    const bytes = this.sink.toBytes().join();
    const named = items.map((asset) =>
      asset instanceof PrototypeDef ? (asset.label ?? this.prototype(asset)) : asset,
    );
    return JSON.stringify([bytes, named]);
  }

  targets(type: ValueType): unknown[] {
    return type.rules.map(({ target }) => (target?.() as { name?: string } | undefined)?.name);
  }

  readonly prototype = (prototype: PrototypeDef): number => {
    if (!this.prototypes.has(prototype)) {
      // Names can lead back to it.
      this.prototypes.set(prototype, 0);
      this.prototypes.set(prototype, hashText(JSON.stringify(this.contentOf(prototype))));
    }
    return this.prototypes.get(prototype)!;
  };

  private contentOf(prototype: PrototypeDef): unknown[] {
    const { protocol } = this;
    const { component, members, isOptional, name, reference } = prototype;
    const paths: string[] = [];
    const values = prototype.resolve(({ link, label }) =>
      link.kind === 'entity' ? paths.push(link.steps.join('/')) : protocol.names.find(link, label).asset,
    );
    const texts = members.map(({ type }, i) =>
      this.value(component.fields[i] ? protocol.typeOf(component.fields[i]) : type, values[i]),
    );
    const label = reference.label === undefined ? [] : [[reference.label]];
    return [name, isOptional, isItem(prototype), texts, ...paths, ...label];
  }

  readonly entity = ({ name, entry, children, prototypes }: Blueprint): unknown => {
    const motion = [
      ...(this.protocol.simulationsOf.get(entry) ?? []).map((one) => one.name),
      ...(entry.motion?.ownerWrites ?? []),
      ...(this.protocol.rewound.has(entry) ? ['rewind'] : []),
    ];
    return [name, entry.prefab?.name, entry.addressable, children.length, prototypes.map(this.prototype), ...motion];
  };
}
