/** Turns packets into the chunks of a file, and says when a key frame is due. It keeps at most a second of them. */
import type { ProtocolDef } from '../assets/protocol.js';
import { ReplicationError } from '../errors.js';
import type { Json } from '../schema/field-types.js';
import { WIRE_VERSION } from '../wire/packets.js';
import { END, type Header, HEADER, join, KEY, MAX_CHUNK_BYTES, PACKETS, sealChunk } from './format.js';
import { startOfFile, tickAfter } from './format.js';

const CHUNK_BYTES = 64 * 1024;
/** A key frame waits until the frames since the last are this share of its size, or a big, still world would be all keys. */
const FRAMES_PER_KEY = 1 / 4;

export class Writer {
  /** Both are undefined until there is a frame. */
  firstTick: number | undefined = undefined;
  tick: number | undefined = undefined;
  private waiting: Uint8Array[] = [];
  private waitingBytes = 0;
  private flushedTick = 0;
  private keyTick = 0;
  /** How many more bytes of frames it takes to be worth a key frame. */
  private owedBytes = 0;
  private chunks = 0;

  constructor(
    private readonly protocol: ProtocolDef,
    private readonly keyFrameMs: number,
    metadata: Json,
    private readonly emit: (bytes: Uint8Array) => void,
  ) {
    const { name, tickRate, manifest } = protocol;
    const header: Header = { wire: WIRE_VERSION, protocol: name, tickRate, definitions: [...manifest.parts], metadata };
    emit(startOfFile());
    this.put(HEADER, new TextEncoder().encode(JSON.stringify(header)));
  }

  get isKeyDue(): boolean {
    if (this.tick === undefined) return true;
    return this.owedBytes <= 0 && 1000 * (this.tick - this.keyTick) >= this.keyFrameMs * this.protocol.tickRate;
  }

  /** @param packet It must not change afterwards. */
  add(packet: Uint8Array): void {
    this.waiting.push(packet);
    this.waitingBytes += packet.length;
    this.owedBytes -= packet.length;
    const tick = tickAfter(packet, this.tick ?? 0);
    if (this.tick === undefined && tick > 0) this.noteKey(tick, packet.length);
    if (tick > 0) this.tick = tick;
    if (this.waitingBytes >= CHUNK_BYTES || tick - this.flushedTick >= this.protocol.tickRate) this.flush();
  }

  addKey(tick: number, key: Uint8Array): void {
    this.flush();
    this.put(KEY, key);
    this.noteKey(tick, key.length);
  }

  private noteKey(tick: number, size: number): void {
    this.firstTick ??= tick;
    this.tick = this.keyTick = this.flushedTick = tick;
    this.owedBytes = FRAMES_PER_KEY * size;
  }

  end(): void {
    this.flush();
    this.put(END, new Uint8Array(0));
  }

  private flush(): void {
    const { waiting } = this;
    [this.waiting, this.waitingBytes, this.flushedTick] = [[], 0, this.tick ?? 0];
    if (waiting.length > 0) this.put(PACKETS, join(waiting));
  }

  private put(kind: number, content: Uint8Array): void {
    if (content.length > MAX_CHUNK_BYTES) {
      const cause = `One tick takes ${content.length} bytes, and a recording holds ${MAX_CHUNK_BYTES} at most`;
      throw new ReplicationError('LIMIT_EXCEEDED', `${cause}. Record one player instead.`);
    }
    this.emit(sealChunk(kind, this.chunks++, content));
  }
}
