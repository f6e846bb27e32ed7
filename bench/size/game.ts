/** The definitions of a small game, as its server and its page would share them. */
import { component, message, prefab, protocol, Replicated, rpc, simulation, t, Transform2D } from 'replicore';

const SPEED = 5;

export const Loot = component(
  'Loot',
  { gold: t.int({ min: 0, default: 1 }) },
  { rpcs: { take: rpc({}, { to: 'server', from: 'anyone', returns: t.bool() }) } },
);

export const Walker = component('Walker', {
  name: t.string({ max: 32 }),
  team: t.enum(['red', 'blue']),
  hp: t.int({ min: 0, max: 100, default: 100 }),
  stamina: t.float({ min: 0, max: 1, step: 0.01, default: 1, clamp: true }),
  purse: t.list(t.int(), { condition: 'ownerOnly' }),
  target: t.ref(() => Loot),
});

export const Chat = message('Chat', { text: t.string({ max: 200 }) }, { to: 'client' });
export const Player = prefab('Player', { components: [Replicated, Transform2D, Walker] });
export const Coin = prefab('Coin', { components: [Replicated, Transform2D, Loot.with({ gold: 5 })] });

export const walk = simulation(
  Player,
  { move: t.vec2({ min: -1, max: 1 }), dash: t.button() },
  (player, { move, dash }, { dt }) => {
    const { position } = player.get(Transform2D);
    const metres = SPEED * dt * (dash ? 4 : 1);
    position.x += move.x * metres;
    position.y += move.y * metres;
    player.get(Walker).stamina += dash ? -0.25 : dt / 10;
  },
);

export const game = protocol({
  name: 'meadow',
  prefabs: [Player, Coin],
  messages: [Chat],
  simulations: [walk],
  space: { cell: 8 },
  join: { name: t.string({ max: 32 }) },
});
