/** The views, in the order of their tabs. */
import { EntitiesView } from './entities.js';
import type { View } from './view.js';

export type { RoomRow, ViewProps } from './view.js';

export const VIEWS: readonly View[] = [
  // One line each.
  { id: 'entities', title: 'Entities', View: EntitiesView, needsRoom: true },
];
