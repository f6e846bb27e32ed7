/** What a table knows about each row, and a column about each value. */

/** A field that moves by extrapolation was written. */
export const MOVED = 1;
/** Another field that every holder gets was written. */
export const CHANGED = 2;
/** It is new, or its parent, owner or container changed. */
export const LINKED = 4;
export const DEAD = 8;
/** Any of these means that the row is in its table's queue. */
export const QUEUED = MOVED | CHANGED | LINKED | DEAD;
/** A guarded field was written. Such rows queue apart, so that a secret cannot reorder what others get. */
export const GUARDED = 16;
/** The wire samples it every tick, so that it moved need not be noted. */
export const STEADY = 32;
export const PROXY = 64;
/** It enters a feed in this tick, and so travels whole. */
export const ENTERING = 128;
/** What a write to a field that is never sent sets: nothing. */
export const LOCAL = 0;

/** Marks of a value: assigned and edited in place; on a client, already in the journal and written by this frame. */
export const REPLACED = 1;
export const PATCHED = 2;
export const NOTED = 4;
export const INJECTED = 8;

/** An entity's life. It is announced between the first two, and its callbacks run during the third. */
export const BUILDING = 0;
export const ALIVE = 1;
export const DYING = 2;
export const GONE = 3;

/** A component's presence. */
export const ABSENT = 0;
export const ADDED = 1;
export const ANNOUNCED = 2;
