/** A small game with something for each of the inspector's views. */
import { component, message, prefab, protocol, Replicated, room, rpc, type Server, t, Transform2D } from 'replicore';

export const Hero = component(
  'Hero',
  { name: t.string(), hp: t.int({ min: 0, max: 100 }), bag: t.list(t.string(), { condition: 'ownerOnly' }) },
  {
    rpcs: {
      heal: rpc({ by: t.int({ min: 1, max: 50 }) }, { to: 'server', returns: t.int() }),
      point: rpc({ at: t.ref() }, { to: 'owner' }),
    },
  },
);
export const Sign = component('Sign', { text: t.string() });
export const Player = prefab('Player', {
  components: [Replicated, Transform2D, Hero],
  children: { hat: { components: [Sign] } },
});
export const Post = prefab('Post', { components: [Replicated, Transform2D, Sign] });
export const Chat = message('Chat', { text: t.string() }, { to: 'both' });
export const Puff = message('Puff', { text: t.string() }, { to: 'client', channel: 'unreliable' });

export const definition = {
  name: 'inspected',
  tickRate: 20,
  prefabs: [Player, Post],
  messages: [Chat, Puff],
  join: { name: t.string({ default: '' }) },
};
export const game = protocol({ ...definition, space: { cell: 10 } });

/** Markup that would run, or fetch, if it were ever taken for markup. */
export const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

export function post(server: Server, x: number, y = 5) {
  return server.world.spawn(Post, { with: { Transform2D: { position: { x, y } } } });
}

export function setUp(server): void {
  server.onJoin((owner) => {
    const values = { Hero: { name: owner.join.name, hp: 10 }, Transform2D: { position: { x: 5, y: 5 } } };
    owner.view.follow(server.world.spawn(Player, { owner, with: values }), { radius: 20 });
  });
  server.handle(Hero.rpcs.heal, (hero, { by }) => (hero.get(Hero).hp += by));
}

/** `servers` gets each room's. */
export function arena(options = {}, more: (server: Server) => unknown = () => {}) {
  const servers: Server[] = [];
  const def = room(game, { permanent: true, ...options }, (server) => {
    servers.push(server);
    setUp(server);
    more(server);
  });
  return { def, servers };
}
