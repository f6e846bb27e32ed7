/** What the shell needs of a view, and gives it. */
import type { ComponentType } from 'preact';
import type { Answer } from '../api.js';

export type RoomRow = Answer<'rooms.list'>[number];

export interface ViewProps {
  /** The one that is chosen in the header. */
  readonly room: RoomRow | undefined;
}

export interface View {
  readonly id: string;
  readonly title: string;
  readonly View: ComponentType<ViewProps>;
  /** It is then shown only with a room, and starts afresh with another. */
  readonly needsRoom?: boolean;
}
