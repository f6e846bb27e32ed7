/** What only some entities need. Keeping it apart keeps the others small. */
import type { Placement } from '../assets/map.js';
import type { ComponentDef, FieldDef } from '../schema/component.js';
import type { Peer } from '../schema/handles.js';
import type { EntityImpl } from './entity.js';
import type { Listeners } from './listeners.js';
import type { NodeImpl } from './node.js';
import type { Store } from './store.js';

/** Where one component of one entity is stored. */
export interface Site {
  readonly store: Store;
  readonly row: number;
}

export class Extra {
  /** A despawned entity keeps it, for the last things that are sent about it. */
  parent: EntityImpl | undefined = undefined;
  /** Whether it counts among its parent's children. */
  listed = false;
  /** Read it through `childrenOf`: until that tidies it, it may be out of order and hold children that have left. */
  children: EntityImpl[] | undefined = undefined;
  /** How many changes have made `children` untidy. */
  untidy = 0;
  /** The copy that `entity.children` gives out, until they change. */
  frozenChildren: readonly EntityImpl[] | undefined = undefined;
  /** Nodes below it that stream on their own, and so must be told when it moves. */
  independentBelow = 0;
  placement: Placement | undefined = undefined;
  /** Components that its prefab does not list. */
  loose: Map<ComponentDef, Site> | undefined = undefined;
  listeners: Map<FieldDef, Listeners<[value: unknown, previous: unknown]>> | undefined = undefined;
  cleanUps: { readonly component: ComponentDef | undefined; readonly cleanUp: () => void }[] | undefined = undefined;
  released = false;
  /** The rest is for the root of a node. */
  node: NodeImpl | undefined = undefined;
  owner: Peer | undefined = undefined;
  container: string | undefined = undefined;
  audiences: readonly string[] | undefined = undefined;
}
