/** Views across servers: what a stand-in's is asked goes to the real one, and a player's goes with a session that moves. */
import { checkKeys, checkName, checkNumber } from '../checks.js';
import type { Stop } from '../schema/handles.js';
import type { ConnectionImpl } from '../server/connection.js';
import { nodeIn } from '../server/rules.js';
import type { View, ViewImpl } from '../server/view.js';
import type { Core } from '../world/core.js';
import { type EntityImpl, entityIn } from '../world/entity.js';
import type { Channels } from './channels.js';
import type { Finder } from './finder.js';
import type { Peers } from './peers.js';

export type Wish =
  | { readonly ask: 'follow' | 'show' | 'hide'; readonly key: number; readonly label?: string; readonly radius: number }
  | { readonly ask: 'subscribe' | 'join'; readonly name: string }
  | { readonly ask: 'groups'; readonly radii: readonly number[] };

type Order =
  Wish | { readonly ask: 'kick'; readonly name: string } | { readonly ask: 'stop' } | { readonly ask: 'clear' };

/** Of one player's requests from other servers, this many can still be taken back. */
const MOST_STOPS = 4096;

function grantedIn({ follows, subscriptions, audiences, marks, groupRadii }: ViewImpl): Wish[] {
  return [
    ...follows.map(({ entity, radius }) => ({ ask: 'follow' as const, key: entity.key, radius })),
    ...[...marks].map(([{ key }, { shown }]) => ({
      ask: shown ? ('show' as const) : ('hide' as const),
      key,
      radius: 0,
    })),
    ...[...subscriptions.keys()].map((name) => ({ ask: 'subscribe' as const, name })),
    ...[...audiences.keys()].map((name) => ({ ask: 'join' as const, name })),
    { ask: 'groups', radii: groupRadii },
  ];
}

export class Views {
  private serial = 0;
  /** What waits for its entity to be found. */
  private readonly pending = new WeakMap<ViewImpl, Map<Wish, number>>();
  private readonly stops = new WeakMap<ViewImpl, Map<string, Stop>>();
  private readonly order: (to: number, body: { id: number; serial: number; order: Order }) => void;

  constructor(
    private readonly core: Core,
    channels: Channels,
    private readonly peers: () => Peers,
    private readonly finder: () => Finder,
    private readonly labelOf: (entity: EntityImpl) => string,
  ) {
    this.order = channels.define('view', ({ id, serial, order }, from) => {
      const connection = peers().localOf(id);
      if (!connection) return;
      if (order.ask === 'kick') return connection.kick(order.name);
      if (order.ask === 'clear') return connection.view.clear();
      const stops = this.stops.get(connection.view) ?? new Map<string, Stop>();
      const name = `${from} ${serial}`;
      this.stops.set(connection.view, stops);
      if (order.ask === 'stop') stops.get(name)?.();
      if (order.ask === 'stop' || stops.size >= MOST_STOPS)
        stops.delete(order.ask === 'stop' ? name : stops.keys().next().value!);
      if (order.ask !== 'stop') stops.set(name, this.grant(connection.view, order));
    });
  }

  wishesOf(view: ViewImpl): Wish[] {
    const pending = [...(this.pending.get(view) ?? [])].filter(([, clearings]) => clearings === view.clearings);
    return [...grantedIn(view), ...pending.map(([wish]) => wish)];
  }

  /** Makes a request of a real view, as soon as its entity is held. */
  grant(view: ViewImpl, wish: Wish): Stop {
    if (wish.ask === 'groups') {
      view.groups(wish.radii.flatMap((radius, group) => (group > 0 && radius >= 0 ? { group, radius } : [])));
      return () => {};
    }
    if ('name' in wish) return view[wish.ask](wish.name);
    const pending = this.pending.get(view) ?? new Map<Wish, number>();
    let stop: Stop | undefined;
    this.pending.set(view, pending.set(wish, view.clearings));
    this.finder().find(wish.key, wish.label, (entity) => {
      const isWanted = pending.get(wish) === view.clearings && !view.closed;
      pending.delete(wish);
      if (entity && isWanted)
        stop = wish.ask === 'follow' ? view.follow(entity, { radius: wish.radius }) : view[wish.ask](entity);
    });
    return () => {
      pending.delete(wish);
      stop?.();
    };
  }

  equip(standIn: ConnectionImpl): void {
    const { core } = this;
    const { id, view } = standIn;
    const tell = (serial: number, order: Order): void => {
      const home = this.peers().homeOf(standIn);
      if (home !== 0) this.order(home, { id, serial, order });
    };
    const ask = (order: Order): Stop => {
      const serial = ++this.serial;
      tell(serial, order);
      return () => tell(serial, { ask: 'stop' });
    };
    const about = (kind: 'follow' | 'show' | 'hide', entity: EntityImpl, radius = 0): Stop =>
      ask({ ask: kind, key: entity.key, label: this.labelOf(entity), radius });
    const setGroups = view.groups.bind(view);
    const remote: View = {
      follow(entity, options) {
        checkKeys(options, ['radius'], 'view.follow', 'BAD_ARGUMENT');
        return about(
          'follow',
          entityIn(core, entity, 'view.follow'),
          checkNumber(options.radius, 0, Infinity, 'view.follow: radius'),
        );
      },
      show: (entity) => about('show', nodeIn(core, entity, 'view.show')),
      hide: (entity) => about('hide', nodeIn(core, entity, 'view.hide')),
      subscribe: (name) => ask({ ask: 'subscribe', name: checkName(name, 'view.subscribe', 'BAD_ARGUMENT') }),
      join: (name) => ask({ ask: 'join', name: checkName(name, 'view.join', 'BAD_ARGUMENT') }),
      clear: () => void ask({ ask: 'clear' }),
      groups(groups) {
        setGroups(groups);
        ask({ ask: 'groups', radii: view.groupRadii });
      },
    };
    Object.assign(view, remote);
    standIn.kick = (reason = 'Kicked by the server.') => void ask({ ask: 'kick', name: String(reason) });
  }
}
