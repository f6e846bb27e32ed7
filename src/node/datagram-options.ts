/** What `serve` takes as `datagrams`, and its checks. */
import { isIP } from 'node:net';
import { checkInteger, checkKeys, checkName, isRecord } from '../checks.js';
import { badArgument, show } from '../errors.js';
import { MOST_ADDRESSES } from '../link/signals.js';

/** What `serve` takes as `datagrams`, in place of `true`. */
export interface DatagramOptions {
  /** The one UDP port: the WebSocket's number unless set. 0 picks a free one. */
  readonly port?: number;
  /** What it binds to: `serve`'s `host` unless set, and so 127.0.0.1 unless that is. */
  readonly host?: string;
  /** The IP address that clients send to, or several, where a NAT or a container hides this machine's. */
  readonly publicAddress?: string | readonly string[];
  /** The port that clients send to, where it is mapped to another number. */
  readonly publicPort?: number;
}

function checkPort(port: number | undefined, least: number, key: string): void {
  if (port !== undefined) checkInteger(port, least, 65_535, `serve: datagrams.${key}`);
}

/** @internal */
export function isAnyAddress(ip: string): boolean {
  return /^[0.:]+$/.test(ip);
}

/** @internal */
export function checkDatagramOptions(given: boolean | DatagramOptions = false): void {
  if (typeof given === 'boolean') return;
  if (!isRecord(given as unknown))
    throw badArgument(`serve: datagrams must be true, false or an object, but is ${show(given)}.`);
  checkKeys(given, ['port', 'host', 'publicAddress', 'publicPort'], 'serve: datagrams', 'BAD_ARGUMENT');
  checkPort(given.port, 0, 'port');
  checkPort(given.publicPort, 1, 'publicPort');
  if (given.host !== undefined) checkName(given.host, 'serve: datagrams.host', 'BAD_ARGUMENT');
  if (given.publicAddress === undefined) return;
  const addresses: unknown[] = [given.publicAddress].flat();
  if (addresses.length < 1 || addresses.length > MOST_ADDRESSES)
    throw badArgument(`serve: datagrams.publicAddress takes 1 to ${MOST_ADDRESSES}, but has ${addresses.length}.`);
  for (const ip of addresses) {
    if (typeof ip === 'string' && isIP(ip) && !ip.includes('%') && !isAnyAddress(ip)) continue;
    const fix = "It must be an IP address that clients can reach, such as '203.0.113.7', with no name or port";
    throw badArgument(`serve: datagrams.publicAddress has ${show(ip)}. ${fix}.`);
  }
}
