/** What the readers ask of the client that they read for. */
import type { Blueprint } from '../assets/entry.js';
import type { Blob } from '../schema/values/blob.js';
import type { EntityImpl } from '../world/entity.js';
import type { Store } from '../world/store.js';
import type { Journal } from './baseline.js';
import type { Feed } from './feed.js';
import type { Layouts } from './layout.js';

export interface Receiver {
  readonly layouts: Layouts;
  readonly journal: Journal;
  /** The entity with this id. If it is not held, its whole node is made. */
  obtain(key: number, blueprint: Blueprint): EntityImpl;
  /** 0 stands for no parent, and for the server as the owner. */
  setLinks(root: EntityImpl, parentKey: number, ownerId: number): void;
  setSaved(entity: EntityImpl, store: Store, blob: Blob): void;
  /** The entity is no longer in this feed. It is despawned at the end of the frame, unless another has it by then. */
  lose(entity: EntityImpl, feed: Feed): void;
  /** The map nodes in a range of ids are in this feed, as the map has them, or no longer are. */
  setResting(feed: Feed, from: number, to: number, resting: boolean): void;
}
