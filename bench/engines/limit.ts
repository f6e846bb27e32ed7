/**
 * How good plain JavaScript can get with one fixed schema and a reliable, ordered stream.
 * It is a yardstick, not a product: no validation, no callbacks, no loss handling.
 *
 * Each grid cell is encoded once per tick, in row order, into one bit stream, so a client's
 * packet is one copy per grid row. A cell is its events and then one step for each entity on
 * its active list. Both ends keep that list, so steady movers need no id. When all see all
 * there is a single cell. CELL_METRES in the environment overrides the cell size.
 */
import type { BenchClient, BenchServer, Info } from '../adapter.js';
import { Client } from '../adapters/limit/client.js';
import { Server } from '../adapters/limit/server.js';

export const createServer = (info: Info): BenchServer => new Server(info);
export const createClient = (info: Info): BenchClient => new Client(info);
