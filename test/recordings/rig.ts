/** Records into memory, and describes a world so that two can be compared. */
import { type AnyComponent, type Client, type Entity, Transform2D } from 'replicore';
import { openReplay, record, type RecordOptions } from 'replicore/client';
import { portable } from '../properties/plain.js';

export function tape(subject: Parameters<typeof record>[0], options?: RecordOptions) {
  const parts: Uint8Array[] = [];
  const recording = record(subject, { write: (bytes) => parts.push(bytes) }, options);
  const written = () => new Uint8Array(Buffer.concat(parts));
  const stop = () => (void recording.stop(), written());
  return { recording, parts, written, stop };
}

/** A replay that moves only when it is told to. What it would report is collected. */
export async function open(protocol, from) {
  const replay = await openReplay(protocol, from, { manual: true });
  const errors: Error[] = [];
  replay.onError((error) => error.code === 'WAIT_EXPIRED' || errors.push(error));
  return Object.assign(replay, { errors });
}

/** Every entity of a client's world, by id, with its links, its values and which of those it sees. */
export function stateOf({ world }: Client, components: readonly AnyComponent[]) {
  const describe = (entity: Entity) => ({
    name: entity.name,
    parent: entity.parent?.id,
    owner: entity.node?.owner?.id,
    isOwner: entity.node?.isOwner,
    values: [Transform2D, ...components].map((component) => {
      const values = entity.read(component);
      const hidden = Object.keys(values ?? {}).filter((name) => !entity.sees(component, name as never));
      return values && { ...portable({ ...values }), hidden };
    }),
  });
  const entities = world.query().filter(({ id }) => id > 0);
  return Object.fromEntries(entities.map((entity) => [entity.id, describe(entity)]));
}
