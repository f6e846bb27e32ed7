/** Imports from this folder's packages. */
export { matchMaker, Room, Server } from '@colyseus/core';
export { Client } from '@colyseus/sdk';
export { WebSocketTransport } from '@colyseus/ws-transport';
