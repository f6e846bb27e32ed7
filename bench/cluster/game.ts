/** Runners that go to and fro about a home, and players who walk among them. */
import { component, prefab, protocol, Replicated, rpc, simulation, t, Transform2D } from 'replicore';

export const TICK_RATE = 30;
const CELL = 10;
/** How far a runner goes from its home, and the most that one does in a second. */
export const [REACH, TOP_SPEED] = [4, 24];
const WALK_SPEED = 12;

export const Run = component('Run', { steps: t.int() }, { rpcs: { shout: rpc({ n: t.int() }, { to: 'broadcast' }) } });
/** No client gets this, so only a handover or a checkpoint can carry it. */
export const Mind = component('Mind', { steps: t.int(), home: t.float(), speed: t.float() }, { replicated: false });
export const Diary = component(
  'Diary',
  { notes: t.list(t.int(), { max: 10_000 }) },
  { rpcs: { note: rpc({ n: t.int() }, { to: 'server' }) } },
);

export const Runner = prefab('Runner', { components: [Replicated, Transform2D, Run, Mind] });
export const Player = prefab('Player', { components: [Replicated, Transform2D, Diary] });

export const walk = simulation(Player, { x: t.int({ min: -1, max: 1 }) }, (player, input, { dt }) => {
  player.get(Transform2D).position.x += WALK_SPEED * input.x * dt;
});

export const game = protocol({
  name: 'runners',
  tickRate: TICK_RATE,
  space: { cell: CELL },
  prefabs: [Runner, Player],
  simulations: [walk],
  join: { x: t.float(), y: t.float() },
});

export interface Plan {
  readonly runners: number;
  /** Homes are spread over this area about x = 0, which is the border. With no width, all runners keep crossing it. */
  readonly width?: number;
  readonly height?: number;
  readonly leaseMs?: number;
  readonly checkpointMs?: number;
  /** Whether servers report each tick in which they stepped a runner. */
  readonly isAudited?: boolean;
}

export interface Census {
  readonly runners: (readonly [id: number, steps: number, hiddenSteps: number])[];
  readonly players: { readonly id: number; readonly x: number; readonly notes: number[] }[];
  readonly shouts: number;
}

/** A runner, and the first and last of some ticks in a row in which one server stepped it. */
export type Span = [id: number, first: number, last: number];
