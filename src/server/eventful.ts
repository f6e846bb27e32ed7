/** The feeds that have events in this tick. The lists that hold those are used again in the next. */
import { Events } from '../wire/events.js';
import { Bag } from '../world/bag.js';
import type { ServerFeed } from './feed.js';

/** The most that are kept, and the most entities in one that is. Filling a world would otherwise cost memory for good. */
const [MOST_SPARE, MOST_SPARE_ENTITIES] = [256, 2048];

export class Eventful {
  readonly feeds = new Bag<ServerFeed>();
  private readonly spare = new Bag<Events>();

  of(feed: ServerFeed): Events {
    if (feed.events !== undefined) return feed.events;
    const { spare } = this;
    this.feeds.push(feed);
    return (feed.events = spare.size > 0 ? spare.items[--spare.size] : new Events());
  }

  clear(): void {
    const { feeds, spare } = this;
    for (let i = 0; i < feeds.size; i++) {
      const events = feeds.items[i].events!;
      const isKept = spare.size < MOST_SPARE && events.size <= MOST_SPARE_ENTITIES;
      feeds.items[i].events = undefined;
      events.clear();
      if (isKept) spare.push(events);
    }
    feeds.clear();
  }
}
