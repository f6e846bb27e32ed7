/** One entity with one component, on a server and its clients. Any error that the engine reports fails the test. */
import { type AnyComponent, type Client, component, type Entity, type ErrorCode, type Field } from 'replicore';
import { type AnyPrefab, prefab, protocol, Replicated, ReplicationError } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, onTestFinished } from 'vitest';

export const Marker = prefab('Marker', { components: [Replicated], addressable: true });

export function rigOf<C extends AnyComponent>(Subject: C, prefabs: AnyPrefab[] = []) {
  const Thing = prefab('Thing', { components: [Replicated, Subject] });
  const net = new TestNet(protocol({ name: 'fields', prefabs: [Thing, Marker, ...prefabs] }));
  const errors: unknown[] = [];
  net.server.onError((error) => errors.push(error));
  onTestFinished(() => expect(errors).toEqual([]));
  const { world } = net.server;
  const entity = world.spawn(Thing) as unknown as Entity<C>;

  function join(): Client {
    const client = net.join();
    client.onError((error) => errors.push(error));
    client.onClose((reason) => errors.push(reason));
    net.step();
    return client;
  }
  const early = join();
  const on = (client: Client) => client.world.byId(entity.id) as unknown as Entity<C>;

  /** Runs a tick. @returns The size of the largest packet that the early client got. */
  function sync(): number {
    let bytes = 0;
    const stop = net.onPacket((packet) => {
      if (packet.client === early && packet.to === 'client') bytes = Math.max(bytes, packet.bytes.length);
    });
    net.step();
    stop();
    expect(errors).toEqual([]);
    return bytes;
  }
  return { net, world, entity, Thing, early, proxy: on(early), on, join, sync, live: entity.get(Subject) };
}

/** The component is `Box`, and its one field is `value`. */
export function box<F extends Field>(value: F, prefabs: AnyPrefab[] = []) {
  const Box = component('Box', { value });
  const rig = rigOf(Box, prefabs);
  return {
    ...rig,
    Box,
    /** The value on the early client, and on one that joins now. */
    received() {
      rig.sync();
      return [rig.proxy.read(Box).value, rig.on(rig.join()).read(Box).value];
    },
  };
}

export function expectError(action: () => unknown, code: ErrorCode, message: string | RegExp): void {
  let thrown: unknown;
  try {
    action();
  } catch (error) {
    thrown = error;
  }
  expect(thrown).toBeInstanceOf(ReplicationError);
  expect((thrown as ReplicationError).message).toMatch(message);
  expect((thrown as ReplicationError).code).toBe(code);
}

/** @returns A function that picks whole numbers below its argument. */
export function dice(seed: number): (sides: number) => number {
  let state = seed;
  return (sides) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * sides);
  };
}
