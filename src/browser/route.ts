/** Which address a client dials next: those that it was given in turn, or one that a server has sent it on to. */

/** Close codes by which a server of a cluster says "try another", and "try the one in the reason". */
export const [TRY_ANOTHER, SENT_ON] = [1013, 4307];
/** How often one attempt can be sent on. */
export const MOST_HOPS = 3;

export class Route {
  /** Whether the last one that was dialled has sent anything. */
  hasAnswered = false;
  private index = 0;
  private detour: URL | undefined = undefined;
  private hops = 0;
  private isSentOn = false;

  constructor(private readonly addresses: readonly URL[]) {}

  /** A copy, for the caller to add its query to. */
  dial(): URL {
    const given = this.addresses[this.index];
    const address = new URL(this.detour ?? given);
    address.search = given.search;
    if (this.hops > 0) address.searchParams.set('hops', `${this.hops}`);
    this.hasAnswered = this.isSentOn = false;
    return address;
  }

  /** A server must not talk a client out of TLS. */
  sendOn(text: string): void {
    const isSecure = (this.detour ?? this.addresses[this.index]).protocol === 'wss:';
    if (this.hops >= MOST_HOPS || !(isSecure ? /^wss:/ : /^wss?:/).test(text)) return;
    try {
      this.detour = new URL(text);
    } catch {
      return;
    }
    this.hops++;
    this.isSentOn = true;
  }

  /** After a first connection has failed. @returns Whether there is anything left to try. */
  failOver(): boolean {
    if (this.isSentOn) return true;
    // The server that sent it to one that is gone may have a room of its own.
    this.hops = this.detour ? MOST_HOPS : 0;
    if (!this.detour) this.index++;
    this.detour = undefined;
    return this.index < this.addresses.length;
  }

  /** Before each attempt to resume. A server that has answered gets the first. */
  turn(): void {
    if (this.isSentOn) return;
    this.hops = 0;
    if (this.hasAnswered) return;
    this.detour = undefined;
    this.index = (this.index + 1) % this.addresses.length;
  }
}
