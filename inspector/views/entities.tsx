/** A room's world, and who holds the chosen entity. */
import { Verdicts } from '../widgets/verdicts.js';
import { WorldPanel } from '../widgets/world-panel.js';
import type { ViewProps } from './view.js';

export function EntitiesView({ room }: ViewProps) {
  return <WorldPanel world={room!.id} below={(entity) => <Verdicts room={room!.id} entity={entity} />} />;
}
