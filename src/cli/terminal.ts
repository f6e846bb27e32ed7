/** What a command writes to, and how it ends. */

/** Each call writes the text as it is, with no newline added. */
export interface Terminal {
  out(text: string): void;
  err(text: string): void;
}

export const EXIT = {
  ok: 0,
  /** The command ran, and its input has problems or it could not finish. */
  failed: 1,
  /** The command line itself is wrong. */
  usage: 2,
} as const;

/** Those on which a command winds down by itself. */
export const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
