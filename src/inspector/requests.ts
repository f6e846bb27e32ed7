/** Every request that the page can make, by name. The page takes its types from here. */
import { callRequests } from './calls.js';
import { editorRequests } from './editor/requests.js';
import type { Inspected } from './inspected.js';
import { linkRequests } from './links.js';
import { loadRequests } from './load.js';
import { mapRequests } from './map.js';
import { recordingRequests } from './recordings.js';
import { replayRequests } from './replays.js';
import { roomRequests } from './rooms.js';
import { Shelf } from './shelf.js';
import { transferRequests } from './transfers.js';
import { twinRequests } from './twins.js';
import { worldRequests } from './world.js';

export function requestsOf(host: Inspected) {
  const shelf = new Shelf();
  return {
    ...roomRequests(host),
    ...linkRequests(host),
    ...loadRequests(host),
    ...mapRequests(host),
    ...twinRequests(host),
    ...callRequests(host),
    ...recordingRequests(host, shelf),
    ...transferRequests(host, shelf),
    ...replayRequests(host, shelf),
    ...worldRequests(host),
    ...editorRequests(host),
  };
}

export type Requests = ReturnType<typeof requestsOf>;
