/** Counts what each client address holds and asks for. Only addresses that were busy lately are remembered. */
import type { IncomingMessage } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { now } from '../browser/drive.js';
import type { AllLimits } from './host-limits.js';
import { Allowance } from './time.js';

export interface Address {
  readonly mostConnections: number;
  readonly requests: Allowance;
  /** WebSockets, and TCP connections of any kind. */
  connections: number;
  sockets: number;
}

const LOOPBACK = 'loopback';
const SWEEP_MS = 10_000;
/** Past this many new ones between sweeps, rates are forgotten rather than memory spent on them. */
const MOST_NEW_ADDRESSES = 65_536;

/** An IPv4 address as itself, though it came in on an IPv6 socket. */
export function plainAddress(ip: string): string {
  return ip.replace(/^::ffff:(?=\d+\.)/i, '');
}

export function isLoopback(ip: string): boolean {
  return ip === '::1' || plainAddress(ip).startsWith('127.');
}

/** One subscriber has a whole /64 of IPv6, so that counts as one address. */
export function keyOfAddress(ip: string | undefined): string {
  if (ip === undefined || isLoopback(ip)) return LOOPBACK;
  const plain = plainAddress(ip);
  if (!plain.includes(':')) return plain;
  const [head, tail = []] = plain.split('::').map((part) => (part ? part.split(':') : []));
  const groups = [...head, ...Array<string>(Math.max(0, 8 - head.length - tail.length)).fill('0'), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => parseInt(group, 16))
    .join(':');
}

/** Each proxy appends the address that it saw, so only the last entries are not the client's own invention. */
function forwardedFor({ headers }: IncomingMessage, proxies: number): string | undefined {
  const entries = String(headers['x-forwarded-for'] ?? '').split(',');
  const entry = entries[Math.max(0, entries.length - proxies)].trim();
  const ip = entry.replace(/^\[(.*)\](:\d+)?$/, '$1').replace(/^([\d.]+):\d+$/, '$1');
  return isIP(ip) ? ip : undefined;
}

export class Addresses {
  private readonly byKey = new Map<string, Address>();
  private sweptMs = 0;
  private added = 0;

  constructor(
    private readonly limits: AllLimits,
    private readonly proxies: number,
  ) {}

  of(request: IncomingMessage): Address {
    const forwarded = this.proxies > 0 ? forwardedFor(request, this.proxies) : undefined;
    return this.at(forwarded ?? request.socket.remoteAddress);
  }

  /** For a server of our own: bounds the connections that have not even asked for a WebSocket. */
  readonly watch = (socket: Socket): void => {
    if (this.proxies > 0) return;
    const address = this.at(socket.remoteAddress);
    // Twice the limit, so that a client just past it can still be told why.
    if (address.sockets >= 2 * address.mostConnections + 8) return void socket.destroy();
    address.sockets++;
    socket.once('close', () => address.sockets--);
  };

  private at(ip: string | undefined): Address {
    const key = keyOfAddress(ip);
    const known = this.byKey.get(key);
    if (known) return known;
    this.sweep(now());
    const { connectionsPerAddress, requestsPerSecond } = key === LOOPBACK ? this.limits.loopback : this.limits;
    const requests = new Allowance(requestsPerSecond);
    const address = { mostConnections: connectionsPerAddress, requests, connections: 0, sockets: 0 };
    this.byKey.set(key, address);
    return address;
  }

  private sweep(nowMs: number): void {
    const isCrowded = ++this.added > MOST_NEW_ADDRESSES;
    if (!isCrowded && nowMs < this.sweptMs + SWEEP_MS) return;
    this.sweptMs = nowMs;
    this.added = 0;
    for (const [key, { connections, sockets, requests }] of this.byKey)
      if (connections + sockets === 0 && (isCrowded || requests.isUnused(nowMs))) this.byKey.delete(key);
  }
}
