/** Connections that have lost their transport, and their return on another. */
import { ReplicationError } from '../errors.js';
import { closePacket, type Resume } from '../wire/packets.js';
import type { Core } from '../world/core.js';
import { Listeners } from '../world/listeners.js';
import type { ConnectionImpl } from './connection.js';
import type { Flow } from './flow.js';
import type { Tickets } from './tickets.js';

export class Resumption {
  readonly onDrop: Listeners<[ConnectionImpl, ReplicationError]>;
  readonly onResume: Listeners<[ConnectionImpl]>;

  constructor(
    private readonly core: Core,
    private readonly reconnectMs: number,
    private readonly tickets: Tickets,
    private readonly flow: Flow,
  ) {
    this.onDrop = new Listeners('onDrop', core.reporter);
    this.onResume = new Listeners('onResume', core.reporter);
  }

  /** A transport has failed. Its connection keeps its seat if it can be resumed, and otherwise ends. */
  lose(connection: ConnectionImpl, reason: ReplicationError, lastPacket?: Uint8Array): void {
    if (!connection.ticket) return connection.end(reason);
    if (connection.dropped || connection.state !== 'open') return;
    connection.droppedUntilMs = connection.link.awakeMs + this.reconnectMs;
    this.hold(connection, reason, lastPacket);
    this.onDrop.emit(connection, reason);
  }

  private hold(connection: ConnectionImpl, reason: ReplicationError, lastPacket?: Uint8Array): void {
    connection.port = undefined;
    connection.closeReason = reason;
    this.flow.hold(connection);
    connection.link.hangUp(lastPacket);
  }

  /** Takes a session off the transport that it may still have. @returns Undefined if the token is of none. */
  claim({ token }: Resume): ConnectionImpl | undefined {
    const connection = this.tickets.find(token);
    if (!connection) return undefined;
    const reason = new ReplicationError('DISCONNECTION', 'The session was resumed on another connection.');
    // Until its token is confirmed, the other may be this very client's newer attempt, which must try again.
    this.lose(connection, reason, connection.ticket!.used ? undefined : closePacket(reason));
    // onDrop may have kicked it.
    return connection.dropped ? connection : undefined;
  }

  /** Has a claimed session go on over a port's transport. */
  resume(connection: ConnectionImpl, port: ConnectionImpl, resume: Resume): void {
    [port.state, port.heir, connection.port, connection.closeReason] = ['left', connection, port, undefined];
    this.tickets.redeem(connection, resume, this.core.tick);
    connection.link.attach(port.link.transport);
    connection.controls.restart(resume.tick);
    this.flow.restart(connection);
    try {
      this.tickets.welcome(connection);
    } catch (error) {
      // To the game it was never back.
      return this.hold(connection, unwritable(error));
    }
    this.onResume.emit(connection);
  }
}

export function unwritable(cause: unknown): ReplicationError {
  return new ReplicationError('DISCONNECTION', 'The connection could not be written to.', { cause });
}
