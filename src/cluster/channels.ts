/** Messages from one server to another that arrive once and in order, for as long as both live. */
import type { Post } from './post.js';
import type { Roster } from './roster.js';

const RESEND_TICKS = 8;
/** The most messages in one packet. The rest follow when those are acknowledged. */
const WINDOW = 4096;
/** A server that is not in the roster and has never answered went before this one came. Letters to it wait this long. */
const STRANGER_TICKS = 120;

interface Letter {
  readonly tick: number;
  readonly kind: string;
  readonly body: unknown;
}

interface Packet {
  /** The number of the first letter, and how many the sender has had from the receiver. */
  readonly first: number;
  readonly letters: readonly Letter[];
  readonly received: number;
}

class Channel {
  /** Letters from number `acknowledged` on, of which the first `sent` are on their way. */
  outgoing: Letter[] = [];
  acknowledged = 0;
  sent = 0;
  sentTick = 0;
  incoming: Letter[] = [];
  received = 0;
  owesReceipt = false;
  strangerTicks = 0;
}

export class Channels {
  private readonly byMember = new Map<number, Channel>();
  private readonly handlers = new Map<string, (body: never, from: number) => void>();
  private tick = 0;

  constructor(
    private readonly post: Post,
    private readonly roster: Roster,
  ) {}

  open(): void {
    this.post.listen<Packet>(this.post.inboxOf(this.roster.self), (packet, from) => this.receive(packet, from));
  }

  /** Declares a kind of message. @returns The function that sends one, which may be to this server itself. */
  define<T>(kind: string, handler: (body: T, from: number) => void): (to: number, body: T) => void {
    this.handlers.set(kind, handler);
    return (to, body) => {
      if (this.roster.isSilenced(to)) return;
      const channel = this.of(to);
      (to === this.roster.self ? channel.incoming : channel.outgoing).push({ tick: this.tick, kind, body });
    };
  }

  get isIdle(): boolean {
    return [...this.byMember.values()].every(({ outgoing, incoming }) => outgoing.length + incoming.length === 0);
  }

  private of(member: number): Channel {
    if (!this.byMember.has(member)) this.byMember.set(member, new Channel());
    return this.byMember.get(member)!;
  }

  private receive({ first, letters, received }: Packet, from: number): void {
    if (this.roster.isSilenced(from)) return;
    const channel = this.of(from);
    const done = Math.max(0, received - channel.acknowledged);
    channel.outgoing.splice(0, done);
    channel.acknowledged += done;
    channel.sent = Math.max(0, channel.sent - done);
    channel.owesReceipt ||= letters.length > 0;
    for (let i = channel.received - first; i >= 0 && i < letters.length; i++, channel.received++)
      channel.incoming.push(letters[i]);
  }

  /** The start of a tick. What a server that is ahead has sent waits, or a hierarchy could run one tick twice. */
  deliver(tick: number): void {
    this.tick = tick;
    for (const [member, channel] of this.byMember) {
      const early = channel.incoming.findIndex((letter) => letter.tick >= tick);
      for (const { kind, body } of channel.incoming.splice(0, early < 0 ? Infinity : early)) {
        if (!this.roster.isSilenced(member)) this.handlers.get(kind)!(body as never, member);
      }
      const isStranger = !this.roster.known.has(member) && channel.received + channel.acknowledged === 0;
      if (this.roster.isSilenced(member) || (isStranger && ++channel.strangerTicks > STRANGER_TICKS))
        this.byMember.delete(member);
    }
  }

  flush(): void {
    for (const [member, channel] of this.byMember) {
      const { outgoing, acknowledged, received } = channel;
      if (channel.sent > 0 && this.tick - channel.sentTick >= RESEND_TICKS) channel.sent = 0;
      const letters = outgoing.slice(channel.sent, WINDOW);
      if (letters.length === 0 && !channel.owesReceipt) continue;
      this.post.send(this.post.inboxOf(member), {
        first: acknowledged + channel.sent,
        letters,
        received,
      } satisfies Packet);
      if (channel.sent === 0) channel.sentTick = this.tick;
      channel.sent += letters.length;
      channel.owesReceipt = false;
    }
  }
}
