/** Decides when a client's ticks are due, samples their inputs and sends them. */
import { BitSink } from '../bits/sink.js';
import { ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import type { Link } from '../link/link.js';
import type { Receipt } from '../motion/control-part.js';
import { InputClock } from '../motion/input-clock.js';
import type { InputLog } from '../motion/input-log.js';
import { type Watch, writeInputPacket } from '../motion/input-packet.js';
import { INPUT_AGE_MS, mostTicksAhead, ticksIn } from '../motion/inputs.js';
import type { OwnWrites } from '../motion/own-writes.js';
import type { Raw } from '../schema/values/type.js';
import { INPUT } from '../wire/packets.js';
import type { Core } from '../world/core.js';

/** After a longer pause, as in a hidden tab, the ticks that were missed get no inputs. */
const LONGEST_CATCH_UP_MS = 500;
/** Updates that come this often, in ticks, also look for a change of input between ticks. */
const QUICK_FRAME = 0.75;

export class InputSender {
  readonly clock: InputClock;
  private readonly tickMs: number;
  private readonly out = new BitSink();
  /** The newest packet that the server has, and the newest that it has or is certain to get. */
  private acknowledged = 0;
  private safe = 0;
  private frameArrivedMs = 0;

  constructor(
    private readonly core: Core,
    private readonly limits: Limits,
    private readonly link: Link,
    private readonly log: InputLog,
    private readonly writes: OwnWrites,
  ) {
    this.tickMs = 1000 / core.protocol.tickRate;
    this.clock = new InputClock(this.tickMs);
  }

  heardFrame(arrivedMs: number): void {
    this.frameArrivedMs = arrivedMs;
  }

  heard({ tick, eighths, newest }: Receipt): void {
    const sentMs = this.log.sentMsOf(tick);
    if (sentMs !== undefined) this.clock.heard(tick, sentMs, tick - this.core.tick + eighths / 8);
    this.acknowledged = Math.max(this.acknowledged, Math.min(newest, this.log.tick));
    this.safe = Math.max(this.safe, this.acknowledged);
  }

  restart(): void {
    this.safe = this.acknowledged;
    this.writes.restart();
  }

  /** Logs the inputs of the ticks that are due. @returns 'early' for one that was not due yet. */
  sample(nowMs: number, drawnTick: number): 'none' | 'due' | 'early' {
    const { core, clock, log, tickMs } = this;
    const roundTrip = this.link.stats.roundTripMs / tickMs;
    const guess = core.tick + (nowMs - this.frameArrivedMs) / tickMs + roundTrip;
    const reach = ticksIn(Math.min(this.limits.rollbackMs, INPUT_AGE_MS), core);
    // A round trip that was measured in an outage is far too long after it. One tick is left for an early start.
    const lead = Math.min(reach + roundTrip, mostTicksAhead(core, this.limits) - 1);
    clock.advance(nowMs, guess, core.tick, core.tick + lead);
    const due = Math.ceil(clock.position);
    const add = (tick: number, raws: readonly Raw[]): void =>
      log.add({ tick, raws, lag: Math.max(0, tick - drawnTick), sentMs: nowMs });
    if (log.tick < due) {
      const isBehind = log.tick === 0 || due - log.tick > ticksIn(LONGEST_CATCH_UP_MS, core);
      for (let tick = isBehind ? due : log.tick + 1; tick <= due; tick++) add(tick, log.sample());
      return 'due';
    }
    // A key that goes down between two ticks starts the next one early, so that it shows in this very frame.
    if (log.tick > due || clock.frameMs > QUICK_FRAME * tickMs || !log.isSteady) return 'none';
    const raws = log.sample();
    if (!log.differs(raws)) return 'none';
    add(due + 1, raws);
    return 'early';
  }

  send(watches: readonly Watch[]): void {
    const { out, core, log } = this;
    const { tick } = log;
    // A datagram may overtake the stream and be acknowledged, and what it passed then be lost with the connection.
    if (this.link.usesDatagrams) this.safe = this.acknowledged;
    out.reset();
    out.put(INPUT, 8);
    writeInputPacket(out, core, tick, log.after(this.safe), this.writes.gather(tick, this.safe), watches);
    const { messageBytes } = this.limits;
    if (out.byteLength > messageBytes) {
      const cause = `One tick's inputs and writes take ${out.byteLength} bytes, and a client may send ${messageBytes}`;
      core.reporter.report(
        new ReplicationError('LIMIT_EXCEEDED', `${cause}. Raise limits.messageBytes on both sides.`),
      );
      log.dropped++;
      this.writes.giveUp(this.safe);
      this.safe = this.acknowledged = tick;
    } else if (this.link.sendLoose(out.toBytes())) this.safe = tick;
    log.forget(Math.min(this.acknowledged, core.tick) - ticksIn(this.limits.inputRepeatMs, core));
  }
}
