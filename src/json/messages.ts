/** The messages that a peer may send, checked for their form alone, and the text of those that it gets. */
import { isRecord } from '../checks.js';
import { malformed, ReplicationError, show } from '../errors.js';
import type { JsonObject } from './values.js';

/** Goes up when a peer that follows docs/json-protocol.md would have to change. */
export const JSON_VERSION = 1;

interface Calling {
  readonly args?: JsonObject;
  readonly request?: number;
  readonly drawnTick?: number;
}

export type Hello = { readonly type: 'hello'; token?: string; join?: JsonObject; resume?: string };
export type Input = { readonly type: 'input'; simulation: string; input?: JsonObject; drawnTick?: number };
export type Call = Calling & ({ readonly type: 'call'; id: number; rpc: string } | { type: 'send'; message: string });
export type Write = { readonly type: 'write'; id: number; components: JsonObject; tick?: number; teleport?: boolean };
export type PeerMessage = Hello | Input | Call | Write | { readonly type: 'ping'; id?: number } | { type: 'leave' };

const KINDS = {
  'a string': (value: unknown) => typeof value === 'string',
  'a number': Number.isFinite,
  'a whole number': Number.isSafeInteger,
  'true or false': (value: unknown) => typeof value === 'boolean',
  'an object': isRecord,
};

type Keys = Readonly<Record<string, keyof typeof KINDS>>;

const CALLING: Keys = { args: 'an object', request: 'a whole number', drawnTick: 'a number' };

/** The required keys of each type, and the optional ones. */
const FORMS = new Map<unknown, readonly [Keys, Keys]>([
  ['hello', [{ version: 'a number' }, { token: 'a string', join: 'an object', resume: 'a string' }]],
  ['input', [{ simulation: 'a string' }, { input: 'an object', drawnTick: 'a number' }]],
  ['call', [{ id: 'a whole number', rpc: 'a string' }, CALLING]],
  ['send', [{ message: 'a string' }, CALLING]],
  [
    'write',
    [
      { id: 'a whole number', components: 'an object' },
      { tick: 'a whole number', teleport: 'true or false' },
    ],
  ],
  ['ping', [{}, { id: 'a number' }]],
  ['leave', [{}, {}]],
]);

function objectOf(text: string): JsonObject {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw malformed('it is not JSON');
  }
  if (isRecord(json)) return json;
  throw malformed(`it is ${show(json)}, and not an object with a type`);
}

/** Throws the error that ends the session. */
export function parseMessage(text: string): PeerMessage {
  const json = objectOf(text);
  const { type } = json;
  const form = FORMS.get(type);
  if (!form) throw malformed(`its type is ${show(type)}, and not one of ${[...FORMS.keys()].join(', ')}`);
  // Before the other keys, which a later version may have changed.
  if (type === 'hello' && json.version !== JSON_VERSION) {
    const cause = `The peer's hello has the version ${show(json.version)}`;
    throw new ReplicationError(
      'JIP_ERROR',
      `${cause}, and this server speaks version ${JSON_VERSION} of the JSON protocol.`,
    );
  }
  const [required, optional] = form;
  for (const key of Object.keys(json)) {
    if (key === 'type' || Object.hasOwn(required, key) || Object.hasOwn(optional, key)) continue;
    const known = Object.keys({ type, ...required, ...optional }).join(', ');
    throw malformed(`${type as string} has no key ${show(key)}, only ${known}`);
  }
  const message: JsonObject = { type };
  for (const keys of form) {
    for (const key in keys) {
      const value = json[key];
      if (keys === optional && (value === undefined || value === null)) continue;
      if (!KINDS[keys[key]](value))
        throw malformed(`${type as string} needs ${keys[key]} for ${key}, but got ${show(value)}`);
      message[key] = value;
    }
  }
  return message as PeerMessage;
}

export function errorToJson({ code, message }: ReplicationError): JsonObject {
  return { code, message };
}

/** `JSON.stringify` escapes half a surrogate pair, at which some parsers refuse the whole message. */
export function textOf(message: JsonObject): string {
  const text = JSON.stringify(message);
  if (!text.includes('\\ud')) return text;
  return text.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape.length > 2 ? '\ufffd' : escape));
}
