/** The one error type, and the codes that programs may match. */

export const SESSION_CODES = [
  'DISCONNECTION',
  'CONNECTION_FAILURE',
  'TIMEOUT',
  'FLOODED',
  'STALLED',
  'JIP_ERROR',
  'CREATION_FAILURE',
  'SERVICE_FAILURE',
  'SHUTDOWN',
  'SYSTEM_FAILURE',
] as const;

/** Why a session ended. */
export type SessionCode = (typeof SESSION_CODES)[number];

/** The `code` of a `ReplicationError`. Match on it, and not on the message. */
export type ErrorCode =
  | SessionCode
  | 'BAD_DEFINITION'
  | 'BAD_FILE'
  | 'BAD_ARGUMENT'
  | 'BAD_VALUE'
  | 'OUT_OF_RANGE'
  | 'LIMIT_EXCEEDED'
  | 'BAD_REFERENCE'
  | 'BAD_PARENT'
  | 'DEAD_HANDLE'
  | 'NODE_IS_FIXED'
  | 'NOT_AUTHORITY'
  | 'NOT_FOUND'
  | 'READ_ONLY'
  | 'HANDLER_FAILED'
  | 'CALL_DROPPED'
  | 'WAIT_EXPIRED'
  | 'BAD_SAVE'
  | 'SAVE_MISMATCH'
  | 'BAD_RECORDING'
  | 'RECORDING_MISMATCH'
  | 'LISTEN_FAILED';

/** Every error that the engine throws or reports. Its message names the cause, the place and the fix. */
export class ReplicationError extends Error {
  /** Always `'ReplicationError'`. */
  override readonly name = 'ReplicationError';

  /** Throw one with `CONNECTION_FAILURE` from `authenticate` or `onJoin` to tell a client why it is refused. */
  constructor(
    /** Which kind of error it is. */
    readonly code: ErrorCode,
    message: string,
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }
}

export function malformed(what: string): ReplicationError {
  return new ReplicationError('SYSTEM_FAILURE', `A packet does not parse: ${what}.`);
}

export function badArgument(message: string): ReplicationError {
  return new ReplicationError('BAD_ARGUMENT', message);
}

export function badDefinition(message: string): ReplicationError {
  return new ReplicationError('BAD_DEFINITION', message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : show(error);
}

/** Names a value in an error message, briefly. */
export function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'bigint') return `${value}n`;
  if (Array.isArray(value)) return 'an array';
  if (value instanceof Map || value instanceof Set) return value instanceof Map ? 'a Map' : 'a Set';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}
