/** A JSON peer on a plain WebSocket. */
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { type ClientOptions, WebSocket } from 'ws';
import { until } from '../hosts/loopback.js';
import { type Message, Model } from './model.js';

export class Peer {
  readonly socket: WebSocket;
  readonly model = new Model();
  readonly heard: Message[] = [];
  readonly closed: Promise<{ code: number; reason: string; last: Message | undefined }>;
  onTick = (_message: Message): void => {};

  constructor(url: string, query = '', options: ClientOptions = {}) {
    const socket = (this.socket = new WebSocket(`${url}/?format=json${query}`, options));
    socket.on('message', (data, isBinary) => {
      if (isBinary) throw new Error('A JSON peer got a binary message.');
      const message = JSON.parse(String(data));
      this.heard.push(message);
      if (message.type !== 'tick') return;
      this.model.apply(message);
      this.onTick(message);
    });
    this.closed = new Promise((resolve) =>
      socket.on('close', (code, reason) => resolve({ code, reason: String(reason), last: this.heard.at(-1) })),
    );
    onTestFinished(() => socket.on('error', () => {}).terminate());
  }

  get welcome(): Message {
    return this.heard[0];
  }

  async greet(hello: Message = {}): Promise<this> {
    await once(this.socket, 'open');
    this.send({ type: 'hello', version: 1, ...hello });
    return this;
  }

  send(message: Message): void {
    this.socket.send(JSON.stringify(message));
  }

  all(type: string): Message[] {
    return this.heard.filter((message) => message.type === type);
  }

  /** Every element so far of one list of the ticks. */
  listed(list: string) {
    return this.all('tick').flatMap((tick) => tick[list] ?? []);
  }

  /** Sends a message, and gives the error that answers it, if any. */
  async answer(message: Message): Promise<Message | undefined> {
    const id = this.heard.length;
    this.send(message);
    this.send({ type: 'ping', id });
    // A test's own earlier ping may have had the same id.
    const isAnswered = (): boolean => this.heard.slice(id).some((one) => one.type === 'pong' && one.id === id);
    await until(() => isAnswered() || this.all('close').length > 0);
    return this.heard.slice(id).find(({ type }) => type === 'error' || type === 'close');
  }

  async ticks(count: number): Promise<void> {
    const { tick } = this.model;
    await until(() => this.model.tick >= tick + count);
  }
}

export async function joinedPeer(url: string, hello: Message = {}, query = '', options?: ClientOptions): Promise<Peer> {
  const peer = await new Peer(url, query, options).greet(hello);
  await until(() => peer.heard.some(({ type }) => type === 'ready' || type === 'close'));
  const [refusal] = peer.all('close');
  if (refusal) throw new Error(`${refusal.code}: ${refusal.message}`);
  return peer;
}

/** @returns The last message of a peer that is not let in. */
export async function refusalOf(url: string, hello: Message = {}, query = ''): Promise<Message | undefined> {
  const peer = await new Peer(url, query).greet(hello);
  await peer.closed;
  if (peer.heard.length !== 1) throw new Error(`It was told ${peer.heard.map(({ type }) => type).join()}.`);
  return peer.heard[0];
}
