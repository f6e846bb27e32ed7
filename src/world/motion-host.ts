/** What a world asks of the inputs, prediction and drawing around it. */
import type { Display } from '../schema/handles.js';
import type { Column } from './column.js';
import type { EntityImpl } from './entity.js';
import type { Site } from './extra.js';

export interface MotionHost {
  /** Undefined where there is nothing to smooth, or nothing ahead of the authority. */
  drawn?(entity: EntityImpl, site: Site): object | undefined;
  confirmed?(entity: EntityImpl, site: Site): object | undefined;
  displayOf?(root: EntityImpl): Display;
  setDisplay?(root: EntityImpl, display: unknown): void;
  teleported?(entity: EntityImpl): void;
  /** Asked before each write to a proxy, which it then expects. */
  mayWrite?(column: Column, row: number): boolean;
  /** Whether this client may write a field as its owner. */
  ownsField?(column: Column, row: number): boolean;
  /** On a client, the tick at which interpolated nodes are drawn. */
  readonly drawnTick?: number;
  /** In a replay: a number that changes when time has jumped, so that nothing glides from where it was. */
  seeks?: number;
}

/** Stands in for the world while a simulation function runs. */
export interface Running {
  readonly isReplay: boolean;
  spawn(prefab: unknown, options: unknown): EntityImpl;
  /** @returns False if it is to be despawned as usual. */
  despawn(entity: EntityImpl): boolean;
}
