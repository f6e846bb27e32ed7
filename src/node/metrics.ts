/** Prometheus metrics, in a registry of their own. This module is loaded only when they are asked for. */
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { ClusterStats } from '../cluster/member.js';
import type { Gate } from './gate.js';
import type { Matchmaker } from './matchmaker.js';
import type { Counters } from './monitor.js';

const TICK_BUCKETS = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.25];

const SHARE_METRICS: readonly (readonly [stat: keyof ClusterStats, name: string, help: string])[] = [
  ['servers', 'servers', 'Servers at work on a shared world.'],
  ['containers', 'containers', 'Containers that this server has leases on.'],
  ['entities', 'entities', 'Entities that this server has authority over.'],
  ['ghosts', 'ghosts', "Copies of other servers' entities."],
  ['handovers', 'handovers_total', 'Hierarchies that were handed to another server.'],
  ['abortedHandovers', 'aborted_handovers_total', 'Handovers that were taken back.'],
  ['gaps', 'gaps_total', 'Missed messages that a snapshot made up for.'],
  ['takeovers', 'takeovers_total', 'Dead servers that this one has taken over from.'],
  ['bytesSent', 'sent_bytes_total', 'Bytes of the messages sent to other servers.'],
  ['bytesReceived', 'received_bytes_total', 'Bytes of the messages from other servers.'],
];

/** Node's collectors cannot be stopped, so the hosts of a process share one set. */
const ofProcess = new Registry();
collectDefaultMetrics({ register: ofProcess });

export class Metrics implements Counters {
  private readonly registry = new Registry();
  readonly contentType: string = this.registry.contentType;
  private readonly rooms = new Gauge(this.named('rooms', 'Rooms that are starting or running.', 'room'));
  private readonly players = new Gauge(this.named('players', 'Connections that are in a room.', 'room'));
  private readonly sockets = new Gauge(this.named('connections', 'Open WebSockets.'));
  private readonly handshakes = new Gauge(this.named('handshakes', 'WebSockets that are not in a room yet.'));
  private readonly channels = new Gauge(this.named('data_channels', 'WebRTC data channels, open or opening.'));
  private readonly joins = new Counter(this.named('joins_total', 'Clients that were let into a room.', 'room'));
  private readonly leaves = new Counter(this.named('leaves_total', 'Sessions that ended.', 'room', 'code'));
  private readonly refusals = new Counter(this.named('refusals_total', 'Clients that were kept out.', 'reason'));
  private readonly errors = new Counter(this.named('errors_total', 'Errors that were reported.', 'code'));
  private readonly sent = new Counter(this.named('sent_bytes_total', 'Bytes of the packets sent to clients.'));
  private readonly received = new Counter(this.named('received_bytes_total', 'Bytes read from clients.'));
  private readonly shares = SHARE_METRICS.map(([stat, name, help]) => {
    const Kind = name.endsWith('_total') ? Counter : Gauge;
    return { stat, metric: new Kind(this.named(`cluster_${name}`, help, 'room')) };
  });
  private readonly ticks = new Histogram({
    ...this.named('tick_seconds', "The time that one room's tick took.", 'room'),
    buckets: TICK_BUCKETS,
  });

  constructor(
    private readonly matchmaker: Matchmaker,
    private readonly gate: Gate,
  ) {
    for (const room of matchmaker.kinds.keys()) this.joins.inc({ room }, 0);
  }

  private named(name: string, help: string, ...labelNames: string[]) {
    return { name: `replicore_${name}`, help, labelNames, registers: [this.registry] };
  }

  refused(reason: string): void {
    this.refusals.inc({ reason });
  }

  joined(room: string): void {
    this.joins.inc({ room });
  }

  left(room: string, code: string): void {
    this.leaves.inc({ room, code });
  }

  ticked(room: string, ms: number): void {
    this.ticks.observe({ room }, ms / 1000);
  }

  failed(code: string): void {
    this.errors.inc({ code });
  }

  async text(): Promise<string> {
    const { kinds, directory, monitor } = this.matchmaker;
    for (const room of kinds.keys()) for (const gauge of [this.rooms, this.players]) gauge.set({ room }, 0);
    for (const { kind: room, players } of directory.all()) {
      this.rooms.inc({ room });
      this.players.inc({ room }, players);
    }
    for (const { stat, metric } of this.shares) {
      metric.reset();
      for (const { kind: room, share } of this.matchmaker.permanent.values())
        if (share) metric.inc({ room }, share.member.stats[stat]);
    }
    this.sockets.set(this.gate.connections);
    this.channels.set(this.gate.datagrams?.peers ?? 0);
    this.handshakes.set(this.gate.handshakes.size);
    for (const [counter, total] of [
      [this.sent, monitor.bytesSent],
      [this.received, monitor.bytesReceived],
    ] as const) {
      counter.reset();
      counter.inc(total);
    }
    return (await Promise.all([this.registry.metrics(), ofProcess.metrics()])).join('\n');
  }
}
