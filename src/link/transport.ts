/** What a host gives the engine for one connection, and what the engine says of it. */

/** A way to carry frames. */
export type Lane = 'stream' | 'datagrams';

/** Carries packets of up to 1,124 bytes, whole. It may lose, repeat and reorder them. */
export interface DatagramChannel {
  /** Sends one datagram, of up to 1,124 bytes. */
  send(bytes: Uint8Array): void;
}

/** Carries packets to the other side, whole, once and in order. A WebSocket does. */
export interface Transport {
  /**
   * Sends a packet. Its bytes never change afterwards, but they may be a view of a buffer that holds others' packets.
   */
  send(bytes: Uint8Array): void;
  /** Closes the connection, after what was sent. */
  close(): void;
  /** Bytes that were sent but have not left yet. */
  readonly queuedBytes?: number;
  /** While this is true it is given no frames or pings. It must still keep the few other packets that it gets. */
  readonly full?: boolean;
  /** The share of packets that had to be sent again, where that is known. */
  readonly loss?: number;
  /** Set while a channel is open, which may change at any time. What arrives on it goes to the same `receive`. */
  readonly datagrams?: DatagramChannel;
  /**
   * On a client: connects again after this transport was lost. The new one keeps packets until it is open, and from
   * then on the client hears only of it.
   */
  redial?(resumeToken: string): Transport;
}

/** Stands between a client and its connection, as `LinkConditioner` does. */
export interface Conditioner {
  /** Those in force. */
  readonly conditions: object;
  /** @internal Returns what to call in place of `deliver`. A call without bytes is the end of the stream. */
  carry(lane: Lane, to: 'server' | 'client', deliver: (bytes?: Uint8Array) => void): (bytes?: Uint8Array) => void;
}

/** The traffic of one connection, as this side sees it. */
export interface ConnectionStats {
  /** What frames and inputs travel by now. */
  readonly lane: Lane;
  /** Smoothed; 0 until the first ping has come back. */
  readonly roundTripMs: number;
  /** How far one round trip is from the smoothed one, on average. */
  readonly jitterMs: number;
  /** From 0 to 1: the share of the server's recent datagrams that were lost. A WebSocket hides its losses, and reads 0. */
  readonly loss: number;
  /** In all, without the transport's own headers. */
  readonly bytesSent: number;
  /** In all, without the transport's own headers. */
  readonly bytesReceived: number;
  /** In all, by both lanes. */
  readonly packetsSent: number;
  /** In all, by both lanes. */
  readonly packetsReceived: number;
  /** Sent, but still in the transport's buffer. */
  readonly queuedBytes: number;
  /** Calls and messages that were refused. */
  readonly droppedCalls: number;
}
