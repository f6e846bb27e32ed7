/** Every request that the page can make, by name. The page takes its types from here. */
import type { Inspected } from './inspected.js';
import { roomRequests } from './rooms.js';
import { worldRequests } from './world.js';

export function requestsOf(host: Inspected) {
  return {
    ...roomRequests(host),
    ...worldRequests(host),
  };
}

export type Requests = ReturnType<typeof requestsOf>;
