/** A small game for the tests of sessions and hosts. */
import {
  type Client,
  component,
  message,
  prefab,
  protocol,
  Replicated,
  type ReplicationError,
  rpc,
  t,
  Transform2D,
} from 'replicore';
import { expect, onTestFinished } from 'vitest';

export const Health = component('Health', { hp: t.int({ min: 0, max: 100, default: 100 }) });
export const Door = component(
  'Door',
  { open: t.bool() },
  { rpcs: { toggle: rpc({}, { to: 'server', from: 'anyone' }) } },
);
export const Player = prefab('Player', { components: [Replicated, Transform2D, Health] });
export const Gate = prefab('Gate', { components: [Replicated, Transform2D, Door] });
export const Say = message('Say', { text: t.string() }, { to: 'both' });

export const definition = {
  name: 'keep',
  tickRate: 50,
  prefabs: [Player, Gate],
  messages: [Say],
  join: { name: t.string({ default: 'guest' }), level: t.int({ min: 1, max: 9, default: 1 }) },
};
export const game = protocol(definition);
export const TICK_MS = 1000 / definition.tickRate;

interface Reports {
  onError(listener: (error: ReplicationError) => unknown): unknown;
}

/** Collects what a server or client reports. Whatever the test has not taken out by its end fails it. */
export function errorsOf(side: Reports): ReplicationError[] {
  const errors: ReplicationError[] = [];
  side.onError((error) => errors.push(error));
  onTestFinished(() => expect(errors).toEqual([]));
  return errors;
}

export function heardBy(client: Client): string[] {
  const heard: string[] = [];
  client.handle(Say, ({ text }) => heard.push(text));
  return heard;
}

export function failure(code: string, text: string | RegExp = ''): unknown {
  const message: unknown = typeof text === 'string' ? expect.stringContaining(text) : expect.stringMatching(text);
  return expect.objectContaining({ name: 'ReplicationError', code, message });
}

export function deferred<T = void>(): { promise: Promise<T>; resolve(value: T): void } {
  let resolve!: (value: T) => void;
  return { promise: new Promise<T>((settle) => (resolve = settle)), resolve };
}

/** Lets promises that can resolve do so. */
export const turn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));
