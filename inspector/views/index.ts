/** The views, in the order of their tabs. */
import { AssetsView } from './assets.js';
import { BytesView } from './bytes.js';
import { CallsView } from './calls.js';
import { EntitiesView } from './entities.js';
import { MapView } from './map.js';
import { RecordingsView } from './recordings.js';
import { RoomsView } from './rooms.js';
import type { View } from './view.js';

export type { RoomRow, ViewProps } from './view.js';

export const VIEWS: readonly View[] = [
  { id: 'rooms', title: 'Rooms', View: RoomsView, needsRoom: true },
  { id: 'entities', title: 'Entities', View: EntitiesView, needsRoom: true },
  { id: 'map', title: 'Map', View: MapView, needsRoom: true },
  { id: 'bytes', title: 'Bytes', View: BytesView, needsRoom: true },
  { id: 'calls', title: 'Calls', View: CallsView, needsRoom: true },
  { id: 'assets', title: 'Assets', View: AssetsView },
  { id: 'recordings', title: 'Recordings', View: RecordingsView },
];
