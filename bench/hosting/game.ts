/** A room of movers with a clock that counts its ticks, for loading a real host. */
import { component, message, prefab, protocol, Replicated, room, type Room, t, Transform2D } from 'replicore';

export const Clock = component('Clock', { tick: t.int() });
const Mover = prefab('Mover', { components: [Replicated, Transform2D] });
export const Poke = message('Poke', { data: t.bytes() }, { to: 'both' });
export const game = protocol({
  name: 'hosting',
  prefabs: [Mover],
  singletons: [Clock],
  messages: [Poke],
  join: { role: t.enum(['player', 'stalled', 'flooding', 'garbage'], { default: 'player' }) },
});

/** Sent each tick to a client that does not read, so that the system's buffers and then the server's fill in seconds. */
const BALLAST = new Uint8Array(60_000);

export interface Tally {
  /** How the sessions of each role ended, as in `stalled: STALLED`. */
  readonly endings: Map<string, number>;
  readonly onTick?: () => void;
}

export function movers(count: number, { endings, onTick }: Tally): Room {
  return room(game, {}, (server) => {
    const all = Array.from({ length: count }, () => server.world.spawn(Mover).get(Transform2D).position);
    const clock = server.world.single(Clock).get(Clock);
    server.handle(Poke, () => {});
    server.onTick(({ tick }) => {
      clock.tick = tick;
      all.forEach((position, i) => (position.x = 10 * Math.sin(i + tick / 30)));
      const stalled = server.connections.filter(({ join }) => join.role === 'stalled');
      if (stalled.length > 0) server.send(Poke, { data: BALLAST }, stalled);
      onTick?.();
    });
    server.onLeave(({ join }, { code }) => {
      const ending = `${join.role}: ${code}`;
      endings.set(ending, (endings.get(ending) ?? 0) + 1);
    });
  });
}
