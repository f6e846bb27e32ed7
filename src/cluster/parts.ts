/** Puts one server's side of a cluster together, and stands in for the other servers where the server asks for them. */
import { ReplicationError } from '../errors.js';
import { ticksIn } from '../motion/inputs.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { Workings } from '../server/workings.js';
import type { EntityImpl } from '../world/entity.js';
import type { Relay } from '../world/relay.js';
import type { Bus } from './bus.js';
import { Calls } from './calls.js';
import { Channels } from './channels.js';
import { Checkpoints } from './checkpoints.js';
import { RemoteControls } from './controls.js';
import { Errands } from './errands.js';
import { Finder } from './finder.js';
import { Handovers } from './handovers.js';
import { Holdings } from './holdings.js';
import { Leases } from './leases.js';
import { Moves } from './moves.js';
import type { Settings } from './options.js';
import { Peers } from './peers.js';
import { Post } from './post.js';
import { Publisher } from './publisher.js';
import { Records } from './records.js';
import { Recovery } from './recovery.js';
import { Roster } from './roster.js';
import { Subscriber } from './subscriber.js';
import { Summons } from './summons.js';
import { Tasks } from './tasks.js';
import { Values } from './values.js';
import { Verdicts } from './verdicts.js';
import { Views } from './views.js';
import { Whereabouts } from './whereabouts.js';

/** For this long a client is not corrected by a ghost whose news is late. */
const UNCORRECTED_MS = 500;

export class Parts {
  readonly tasks: Tasks;
  readonly post: Post;
  readonly roster: Roster;
  readonly channels: Channels;
  readonly leases: Leases;
  readonly values: Values;
  readonly records: Records;
  readonly views: Views;
  readonly peers: Peers;
  readonly holdings: Holdings;
  readonly errands: Errands;
  readonly publisher: Publisher;
  readonly subscriber: Subscriber;
  readonly whereabouts: Whereabouts;
  readonly handovers: Handovers;
  readonly summons: Summons;
  readonly finder: Finder;
  readonly calls: Calls;
  readonly controls: RemoteControls;
  readonly verdicts: Verdicts;
  readonly moves: Moves;
  readonly checkpoints: Checkpoints;
  readonly recovery: Recovery;
  readonly core: Workings['core'];

  /** @param prefix What this world's keys and subjects begin with. */
  constructor(
    readonly server: Workings,
    readonly bus: Bus,
    readonly prefix: string,
    readonly settings: Settings,
  ) {
    const core = (this.core = server.core);
    const tasks = (this.tasks = new Tasks(bus, prefix));
    const post = (this.post = new Post(bus, prefix, (cause) => {
      core.reporter.report(
        new ReplicationError('SERVICE_FAILURE', 'A message from the broker does not parse.', { cause }),
      );
    }));
    const roster = (this.roster = new Roster(bus, `${prefix}.live.server`, settings.leaseMs));
    const channels = (this.channels = new Channels(post, roster));
    const leases = (this.leases = new Leases(tasks, roster));
    const values = (this.values = new Values(core));
    const records = (this.records = new Records(core, values, settings.prefabs, settings.components));
    this.views = new Views(
      core,
      channels,
      () => this.peers,
      () => this.finder,
      (entity) => this.labelOf(entity),
    );
    this.peers = new Peers(server, roster, channels, (standIn) => this.views.equip(standIn));
    const holdings = (this.holdings = new Holdings(core, values, records, (id) => this.peers.of(id)));
    this.errands = new Errands(core, post, roster, holdings, channels);
    this.publisher = new Publisher(
      core,
      post,
      values,
      records,
      this.peers,
      (owner) => (owner as ConnectionImpl).controls.buffer?.raws,
    );
    this.subscriber = new Subscriber(core, post, roster, holdings, (block, since) => {
      for (const owner of block.owners) this.peers.learn(owner);
      for (const call of block.calls) if (call[0] > since) this.calls.heard(call);
      this.controls.apply(block);
      this.verdicts.apply(block);
    });
    this.whereabouts = new Whereabouts(
      core,
      server.replicator.containers,
      roster,
      leases,
      this.publisher,
      this.subscriber,
    );
    this.handovers = new Handovers(this);
    this.summons = new Summons(core, this.errands, this.whereabouts);
    this.finder = new Finder(this);
    this.calls = new Calls(this);
    this.controls = new RemoteControls(this);
    this.verdicts = new Verdicts(this);
    this.moves = new Moves(this);
    this.checkpoints = new Checkpoints(tasks, bus.maxBytes);
    this.recovery = new Recovery(this);
  }

  labelOf(entity: EntityImpl): string {
    return (
      (entity.isProxy ? this.holdings.ghosts.get(entity.key)?.label : undefined) ?? this.whereabouts.labelOf(entity)
    );
  }

  /** Whether this server has every node of the world. */
  private get hasAll(): boolean {
    const { roster, handovers } = this;
    const isAlone = roster.inState('live', 'draining', 'dead').every((member) => member === roster.self);
    return isAlone && roster.known.has(roster.self) && handovers.ledger.openTick === Infinity;
  }

  relay(moreKeys: Relay['moreKeys']): Relay {
    const { core, peers, calls, controls, errands, publisher, whereabouts, holdings, subscriber, moves, summons } =
      this;
    return {
      moreKeys,
      hasAll: () => this.hasAll,
      invalidate: (subject) => this.verdicts.invalidate(subject),
      controllers: () => peers.controllers,
      labelOf: (entity) => this.labelOf(entity),
      isAway: (entity) => errands.isAway(entity),
      isStale(entity) {
        const age = entity.isProxy ? core.tick - subscriber.newsTickOf(holdings.ghosts.get(entity.key)!) : 0;
        return age > 0 && age <= ticksIn(UNCORRECTED_MS, core);
      },
      forward: (...args) => calls.forward(...args),
      announce: (...args) => calls.announce(...args),
      send: (...args) => calls.send(...args),
      give: (...args) => calls.give(...args),
      summon: (...args) => summons.add(...args),
      heardInput: (from, input) => controls.heardInput(from, input as never),
      forwardWrite: (from, entity, write) => controls.forwardWrite(from, entity, write as never),
      jumped: (entity) => publisher.jumped(entity),
      born(birth, entity) {
        // It starts where its spawner is, so that whoever predicted it gets it in the same block.
        whereabouts.settle(entity, whereabouts.labelOf(birth.spawner), core.tick + Math.min(2, ticksIn(100, core)));
        publisher.born(birth, entity);
      },
      fetchSession: (resume, isWaiting, done) => moves.fetch(resume as never, isWaiting, done),
    };
  }
}
