/** The game's state. Assign to a field on the server, and every client gets the change. */
import { component, t } from 'replicore';

export const Body = component('Body', { radius: t.float({ min: 0, default: 0.5 }), color: t.color() });

export const Profile = component('Profile', {
  name: t.string({ max: 32 }),
  score: t.int({ min: 0 }),
  /** Set while the player's connection is lost. */
  away: t.bool(),
});

export const Runner = component('Runner', {
  /** In metres a second. */
  speed: t.float({ min: 0, default: 5 }),
  /** When the last dash ends, on the world's clock. */
  dashEnd: t.deadline(),
});

export const Pickup = component('Pickup', { points: t.int({ min: 0, default: 1 }) });

/** Players cannot pass through what has this. */
export const Solid = component('Solid', {});
