/** A peer's world, kept as docs/json-protocol.md says and with nothing of the engine. It refuses a tick that does not fit. */
import assert from 'node:assert/strict';

export type Message = Record<string, ReturnType<typeof JSON.parse>>;

export class Model {
  readonly entities = new Map<number, Message>();
  readonly calls: Message[] = [];
  tick = 0;

  private held(id: number): Message {
    return this.entities.get(id) ?? assert.fail(`#${id} is not held`);
  }

  apply(original: Message): void {
    const message = structuredClone(original);
    const list = (name: string) => (assert.notDeepEqual(message[name], []), message[name] ?? []);
    assert.ok(message.tick > this.tick);
    this.tick = message.tick;
    for (const spawn of list('spawns')) {
      assert.ok(!this.entities.has(spawn.id), `#${spawn.id} is spawned twice`);
      if (spawn.parent !== null) this.held(spawn.parent);
      this.entities.set(spawn.id, spawn);
    }
    for (const { id, parent } of list('parents')) this.held(id).parent = parent && this.held(parent).id;
    for (const { id, owner } of list('owners')) {
      assert.equal(this.held(id).node, id);
      for (const entity of this.entities.values()) if (entity.node === id) entity.owner = owner;
    }
    for (const { id, component, values } of list('added')) {
      assert.ok(!this.held(id).components[component]);
      this.held(id).components[component] = values;
    }
    for (const { id, components } of list('changes'))
      for (const name in components) Object.assign(this.held(id).components[name], components[name]);
    for (const id of list('teleports')) this.held(id);
    for (const call of list('calls')) {
      if (call.rpc) this.held(call.id);
      this.calls.push(call);
    }
    for (const { id, component } of list('removed')) {
      assert.ok(this.held(id).components[component]);
      delete this.held(id).components[component];
    }
    for (const id of list('despawns')) {
      this.held(id);
      assert.ok(![...this.entities.values()].some(({ parent }) => parent === id), `#${id} goes before its children`);
      this.entities.delete(id);
    }
  }

  named(prefab: string): Message[] {
    return [...this.entities.values()].filter((entity) => entity.prefab === prefab);
  }
}
