/** A test network that fails its test on any error that a callback throws, and on a client that closes. */
import { expect, onTestFinished } from 'vitest';
import { type Client, type Entity, type ErrorCode, type Protocol, ReplicationError, type World } from 'replicore';
import { TestNet } from 'replicore/testing';

type Options = NonNullable<ConstructorParameters<typeof TestNet>[1]>;

const BAD = { latencyMs: 90, jitterMs: 40, loss: 0.2, datagrams: true };

/** For `test.each`. */
export const LINKS: [string, Options][] = [
  ['a perfect link', {}],
  ['a bad link, seed 1', { seed: 1, link: BAD }],
  ['a bad link, seed 2', { seed: 2, link: BAD }],
];

export function start(game: Protocol, options: Options = {}) {
  const net = new TestNet(game, options);
  /** A test that expects errors takes them out. */
  const errors: ReplicationError[] = [];
  const clients: Client[] = [];
  net.server.onError((error) => errors.push(error));
  onTestFinished(() => {
    expect(errors).toEqual([]);
    expect(clients.flatMap(({ closeReason }) => closeReason ?? [])).toEqual([]);
  });
  const join = (): Client => {
    const client = net.join();
    client.onError((error) => errors.push(error));
    clients.push(client);
    return client;
  };
  return {
    net,
    errors,
    join,
    world: net.server.world,
    /** Joins, and waits for the state. */
    joined(): Client {
      const client = join();
      net.settle();
      return client;
    },
    leave(client: Client): void {
      clients.splice(clients.indexOf(client), 1);
      client.close();
      net.settle();
    },
  };
}

export function expectError(run: () => unknown, code: ErrorCode, ...parts: string[]): void {
  let thrown: unknown;
  try {
    run();
  } catch (error) {
    thrown = error;
  }
  expect(thrown, String(run)).toBeInstanceOf(ReplicationError);
  expect(thrown).toMatchObject({ code });
  for (const part of parts) expect((thrown as Error).message).toContain(part);
}

/** Records spawns, despawns and changes of parent. */
export function logOf(world: World): string[] {
  const log: string[] = [];
  world.onSpawn(({ name }) => log.push(`spawn ${name}`));
  world.onDespawn(({ name }) => log.push(`despawn ${name}`));
  world.onParentChange(({ name }, parent) => log.push(`${name} under ${parent?.name ?? 'nothing'}`));
  log.length = 0;
  return log;
}

/** Every tree of a world as text, to compare peers. */
export function treesOf(world: World): string[] {
  const write = ({ name, id, children }: Entity): string =>
    `${name}#${id}${children.length > 0 ? `(${children.map(write).join(' ')})` : ''}`;
  const tops = world.query().filter(({ parent }) => parent === null);
  return tops.map(write).sort();
}
